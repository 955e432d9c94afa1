/** The message of anything thrown, less the package's name, which the command says once. */
export function messageOf(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/^resilient-fetch: /, '');
}
