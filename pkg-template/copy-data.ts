/** Copies plain data, and the platform's containers that can change. Anything else is shared. */
export function copyData<Data>(data: Data, seen: Map<unknown, unknown> = new Map()): Data {
  if (typeof data !== 'object' || data === null) return data;
  if (seen.has(data)) return seen.get(data) as Data;
  if (!Array.isArray(data) && !isPlain(data)) return copyContainer(data) as Data;
  const copy: object = Array.isArray(data) ? [] : {};
  seen.set(data, copy);
  for (const [name, value] of Object.entries(data as object)) {
    Object.defineProperty(copy, name, { value: copyData(value, seen), enumerable: true, writable: true });
  }
  return copy as Data;
}

function isPlain(value: object): boolean {
  return [Object.prototype, null].includes(Object.getPrototypeOf(value));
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
