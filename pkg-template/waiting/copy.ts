// The core reads what it is given at once. Until it is there, copies keep that from changing.
import { copyData } from '../copy-data.js';
import type { JsonInit } from '../types.js';

type Members = Record<string, unknown>;

/** `fetch` reads these even when they are inherited, as when `init` is itself a Request. */
const INIT_MEMBERS: string =
  'body cache credentials duplex headers integrity keepalive method mode policy priority redirect referrer referrerPolicy signal';

export function copyArguments(
  input: RequestInfo | URL,
  init: JsonInit | undefined,
  baseUrl: unknown,
): [RequestInfo, JsonInit] {
  if (init != null && Object(init) !== init) throw new TypeError('resilient-fetch: init must be an object');
  const kept: JsonInit & Members = { ...init };
  for (const name of INIT_MEMBERS.split(' ')) {
    const value: unknown = (init as Members | undefined)?.[name];
    if (value !== undefined) kept[name] = copyData(value);
  }
  const json: string | undefined = JSON.stringify(kept.json);
  if (json !== undefined) kept.json = JSON.parse(json);
  if (input instanceof Request) {
    if (kept.signal === undefined) kept.signal = input.signal;
    return [input.bodyUsed ? input : new Request(input), kept];
  }
  // The page may navigate meanwhile.
  const page: string | undefined = globalThis.document?.baseURI;
  return [baseUrl === undefined && page ? new URL(input, page).href : String(input), kept];
}
