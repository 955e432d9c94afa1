let isAsking: boolean = false;

/** Every method of an outbox asks `user()`, so one that `user()` calls would go round for ever. */
export function refuseWithinUser(): void {
  if (isAsking) throw new TypeError('resilient-fetch: user() must not call the outbox, which calls user()');
}

export function askUser<Answer>(ask: () => Answer): Answer {
  refuseWithinUser();
  isAsking = true;
  try {
    return ask();
  } finally {
    isAsking = false;
  }
}
