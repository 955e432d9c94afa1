import { BodyGuard, type Bytes, type ReadBody } from './body-guard.js';
import type { Outcome } from './error.js';
import { allowsBody, withIdentity } from './rebuilt-response.js';
import type { Resilience } from './types.js';

type WholeRead = 'arrayBuffer' | 'blob' | 'bytes' | 'formData' | 'json' | 'text';

const guards: WeakMap<Response, BodyGuard> = /* @__PURE__ */ new WeakMap();
/** By the prototype that it extends, since a response may come from another realm or be a test double. */
const prototypes: WeakMap<object, object> = /* @__PURE__ */ new WeakMap();
const decoder: TextDecoder = /* @__PURE__ */ new TextDecoder();

/** Gives the app a response. It stays the native one unless its stream has to be guarded. */
export function handOver(
  read: ReadBody,
  response: Response,
  resilience: Resilience,
  outcome: Outcome,
  controller: AbortController | undefined,
  signal: AbortSignal | undefined,
  idle: number,
  limitsSilence: boolean,
  isBeingSaved: boolean,
): Response {
  const guard: BodyGuard = new BodyGuard(
    response,
    resilience,
    outcome,
    read,
    idle,
    controller ?? new AbortController(),
    signal,
  );
  const needsOwnStream: boolean = limitsSilence || isBeingSaved || (signal !== undefined && controller === undefined);
  if (!needsOwnStream || !response.body || !allowsBody(response.status)) return adopt(response, guard);
  return adopt(withIdentity(new Response(guard.restream(response.body, limitsSilence), response), response), guard);
}

function adopt(response: Response, guard: BodyGuard): Response {
  guards.set(response, guard);
  guard.add(response);
  return Object.setPrototypeOf(response, guardedPrototype(Object.getPrototypeOf(response)));
}

function guardedPrototype(native: Response): object {
  const known: object | undefined = prototypes.get(native);
  if (known) return known;
  const prototype: object = {
    __proto__: native,
    get resilience(): Resilience | undefined {
      return guards.get(this as unknown as Response)?.resilience;
    },
    clone(this: Response): Response {
      const twin: Response = native.clone.call(this);
      const guard: BodyGuard = guards.get(this) as BodyGuard;
      guard.stayWith(this);
      return adopt(Object.hasOwn(this, 'url') ? withIdentity(twin, this) : twin, guard);
    },
  };
  for (const method of ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text'] as const) {
    if (method in native) Object.assign(prototype, { [method]: guardedRead(native, method) });
  }
  prototypes.set(native, prototype).set(prototype, prototype);
  return prototype;
}

function guardedRead(native: Response, method: WholeRead): (this: Response) => Promise<unknown> {
  return async function (this: Response): Promise<unknown> {
    const guard: BodyGuard | undefined = guards.get(this);
    const { body }: Response = this;
    // With nothing to read, the native method gives the right value or the right error.
    if (!guard || !body || body.locked || this.bodyUsed) return (native[method] as () => Promise<unknown>).call(this);
    const bytes: Bytes = await guard.readWhole(body);
    if (method === 'text') return decoder.decode(bytes);
    if (method === 'json') return JSON.parse(decoder.decode(bytes));
    return new Response(bytes, { headers: this.headers })[method]();
  };
}
