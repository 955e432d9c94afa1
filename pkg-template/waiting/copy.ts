// The core reads what it is given at once. Until it is there, copies keep that from changing.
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

/** Copies plain data, and the platform's containers that can change. Anything else is shared. */
export function copyData<Data>(data: Data, seen: Map<unknown, unknown> = new Map()): Data {
  if (seen.has(data)) return seen.get(data) as Data;
  if (!Array.isArray(data) && !isPlain(data)) return copyContainer(data) as Data;
  const copy: object = Array.isArray(data) ? [] : {};
  seen.set(data, copy);
  for (const [name, value] of Object.entries(data as object)) {
    Object.defineProperty(copy, name, { value: copyData(value, seen), enumerable: true, writable: true });
  }
  return copy as Data;
}

function isPlain(value: unknown): boolean {
  return value instanceof Object && Object.getPrototypeOf(value) === Object.prototype;
}

function copyContainer(value: unknown): unknown {
  if (value instanceof Headers) return new Headers(value);
  if (value instanceof URL) return new URL(value);
  if (value instanceof URLSearchParams) return new URLSearchParams(value);
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength).slice();
  if (!(value instanceof FormData)) return value;
  const form: FormData = new FormData();
  for (const [name, part] of value) form.append(name, part);
  return form;
}
