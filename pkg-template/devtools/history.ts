import type { AttemptEvent, DegradedEvent, RefusedEvent } from '../events.js';
import type { Client } from '../types.js';
import type { Tone } from './dom.js';
import { originOf } from './names.js';

type Heard = AttemptEvent | RefusedEvent | DegradedEvent;

/** An attempt, a refusal or a substitute. */
export interface Mark {
  event: Heard;
  origin: string;
  /** On the clock of `performance.now()`. */
  endedAt: number;
  duration: number;
  tone: Tone;
  result: string;
}

const MAX_MARKS: number = 1000;

/** A client's latest marks, oldest first. */
export class History {
  readonly marks: Mark[] = [];
  readonly #stops: (() => void)[];

  constructor(client: Client) {
    // Not '*': a listener for `breaker` would silence the console's warning and hide a gap from the review.
    this.#stops = (['attempt', 'refused', 'degraded'] as const).map((type: Heard['type']): (() => void) =>
      client.on(type, (event: Heard): void => this.#add(event)),
    );
  }

  close(): void {
    for (const stop of this.#stops) stop();
  }

  #add(event: Heard): void {
    const [tone, result]: [Tone, string] = judge(event);
    const duration: number = event.type === 'attempt' ? event.duration : 0;
    const mark: Mark = { event, origin: originOf(event.url), endedAt: performance.now(), duration, tone, result };
    if (this.marks.push(mark) > MAX_MARKS) this.marks.shift();
  }
}

function judge(event: Heard): [Tone, string] {
  if (event.type === 'refused') return ['idle', event.code];
  if (event.type === 'degraded') return ['warn', event.source === 'cache' ? 'saved copy' : 'fallback'];
  if (event.aborted) return ['idle', 'aborted'];
  return [event.code ? 'bad' : 'good', event.code && event.code !== 'http' ? event.code : `${event.status}`];
}
