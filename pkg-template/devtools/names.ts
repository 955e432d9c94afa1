/** The query is left out, as it may hold a secret. */
const URL_PARTS: RegExp = /^(https?:\/\/([^/?#]+))([^?#]*)/;

/** Splits a URL or a dependency's name into its path and its host. */
export function splitName(name: string): [path: string, host: string] {
  const [, , host, path]: (string | undefined)[] = URL_PARTS.exec(name) ?? [];
  if (!host) return [name, ''];
  return path ? [path, host] : [host, 'whole origin'];
}

/** Empty for a name that is no URL. */
export function originOf(name: string): string {
  return URL_PARTS.exec(name)?.[1] ?? '';
}
