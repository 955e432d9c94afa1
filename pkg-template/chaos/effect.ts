import { allowsBody, withIdentity } from '../rebuilt-response.js';

/** What the Rust side has decided for one request: `Effect` in src/chaos/effect.rs. */
export interface Effect {
  delay: number;
  losesReply: boolean;
  silence: 'network' | 'hang' | undefined;
  status: number | undefined;
  body: string | undefined;
  headers: [string, string][];
  damage: 'cut' | 'stall' | undefined;
}

type Signal = AbortSignal | undefined;
type Chunk = Uint8Array<ArrayBuffer>;

/** A timer that is set for longer fires at once. */
const LONGEST_TIMER: number = 2 ** 31 - 1;

export async function perform(effect: Effect, send: () => Promise<Response>, signal: Signal): Promise<Response> {
  if (effect.delay > 0) await wait(effect.delay, signal);
  if (effect.losesReply) discard((await send()).body);
  if (effect.silence) return breakOff(effect.silence === 'hang', signal);
  const response: Response = effect.status ? new Response(effect.body, { status: effect.status }) : await send();
  // An opaque response can be neither read nor rebuilt.
  if (response.status === 0 || (effect.headers.length === 0 && !effect.damage)) return response;
  // With no body to damage, the break comes before the response is whole.
  if (effect.damage && !allowsBody(response.status)) return breakOff(effect.damage === 'stall', signal);
  return altered(response, effect, signal);
}

function altered(response: Response, effect: Effect, signal: Signal): Response {
  const { status, statusText }: Response = response;
  const headers: Headers = new Headers(response.headers);
  for (const [name, value] of effect.headers) headers.set(name, value);
  const body: BodyInit | null = effect.damage
    ? damaged(response.body, effect.damage === 'stall', signal)
    : response.body;
  return withIdentity(new Response(allowsBody(status) ? body : null, { status, statusText, headers }), response);
}

/** Half of the first chunk, so that a body with no end can be damaged too. */
function damaged(body: ReadableStream<Chunk> | null, stalls: boolean, signal: Signal): ReadableStream<Chunk> {
  return new ReadableStream(
    {
      async start(sink: ReadableStreamDefaultController<Chunk>): Promise<void> {
        const reader: ReadableStreamDefaultReader<Chunk> | undefined = body?.getReader();
        const first: Chunk | undefined = (await reader?.read())?.value;
        discard(reader);
        if (first && first.length > 1) sink.enqueue(first.slice(0, first.length / 2));
      },
      pull: (): Promise<never> => breakOff(stalls, signal),
    },
    // Nothing is pulled ahead, or the error would overtake the chunk.
    { highWaterMark: 0 },
  );
}

async function breakOff(hangs: boolean, signal: Signal): Promise<never> {
  if (hangs) await wait(Infinity, signal);
  throw new TypeError('Failed to fetch (injected by chaos)');
}

/** Not awaited: cancelling one branch of a cloned body waits for the other. */
function discard(body: { cancel(): Promise<void> } | null | undefined): void {
  body?.cancel().catch((): void => {});
}

function wait(length: number, signal: Signal): Promise<void> {
  return new Promise((resolve: () => void, reject: (reason: unknown) => void): void => {
    signal?.throwIfAborted();
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    const timer: ReturnType<typeof setTimeout> | undefined =
      length > LONGEST_TIMER ? undefined : setTimeout(end, length);
    signal?.addEventListener('abort', end);
  });
}
