/** Describes how a call ended, as plain data: `{ rejected }`, or the answer with its `resilience` fields. */
export async function settle(call) {
  try {
    const answer = await call;
    const fields =
      answer instanceof Response ? { ...answer.resilience, status: answer.status, text: await answer.text() } : answer;
    return { ...fields, headers: Object.fromEntries(answer.headers), error: describeError(fields.error) };
  } catch (error) {
    return { rejected: describeError(error) };
  }
}

export function describeError(error) {
  if (!(error instanceof Error)) return error;
  const { name, message } = error;
  if (!(error instanceof ResilienceError)) return { name, message };
  const { code, outcome, attempts, dependency, retryAfter, idempotencyKey, response } = error;
  return { name, message, code, outcome, attempts, dependency, retryAfter, idempotencyKey, status: response?.status };
}
