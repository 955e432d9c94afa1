/** Chromium gives even a 204 a stream, but no response can be built so. */
export function allowsBody(status: number): boolean {
  return status >= 200 && status < 600 && ![204, 205, 304].includes(status);
}

/** A rebuilt response forgets where it came from. */
export function withIdentity(rebuilt: Response, { url, redirected, type }: Response): Response {
  return Object.defineProperties(rebuilt, {
    url: { value: url },
    redirected: { value: redirected },
    type: { value: type },
  });
}
