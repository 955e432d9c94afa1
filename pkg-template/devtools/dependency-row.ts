import type { DependencySnapshot } from '../events.js';
import type { Client } from '../types.js';
import { button, element, shape, type Tone, write } from './dom.js';
import { duration, roughly } from './format.js';
import type { Mark } from './history.js';
import { originOf, splitName } from './names.js';
import { drawTimeline } from './timeline.js';

type Figure = (state: DependencySnapshot) => number | string;

const FIGURES: Record<string, Figure> = {
  Calls: ({ calls }: DependencySnapshot): number => calls,
  Failed: ({ failures }: DependencySnapshot): number =>
    Object.values(failures).reduce((sum: number, count: number): number => sum + count, 0),
  Retries: ({ retries }: DependencySnapshot): number => retries,
  p50: ({ latency }: DependencySnapshot): string => (latency ? duration(latency.p50) : '–'),
  p95: ({ latency }: DependencySnapshot): string => (latency ? duration(latency.p95) : '–'),
};

/** One dependency: its breaker, timeline, figures and buttons. */
export class DependencyRow {
  readonly node: HTMLElement;
  readonly #isOrigin: boolean;
  readonly #breaker: HTMLElement = element('span', '');
  readonly #note: HTMLElement = element('small', 'note');
  readonly #timeline: SVGElement = shape('svg', { class: 'timeline', 'aria-hidden': 'true' });
  readonly #figures: Map<HTMLElement, Figure> = new Map();

  constructor(client: Client, name: string, redraw: () => void) {
    const figures: HTMLElement = element('dl', '');
    for (const [title, figure] of Object.entries(FIGURES)) {
      const value: HTMLElement = element('dd', '');
      this.#figures.set(value, figure);
      figures.append(element('div', '', element('dt', '', title), value));
    }
    const control = (text: string, action: 'isolate' | 'reset'): HTMLElement => {
      const press = (): void => {
        client.breaker(name)[action]();
        redraw();
      };
      return button(text, press, `${text} ${name}`);
    };
    const [path, host]: [string, string] = splitName(name);
    this.#isOrigin = originOf(name) === name;
    this.node = element(
      'li',
      'dependency',
      element('div', 'name', element('code', '', path), element('small', '', host)),
      element('div', 'breaker', this.#breaker, this.#note),
      this.#timeline,
      figures,
      element('small', 'guard', 'Guards every route of this origin'),
      element('div', 'controls', control('Isolate', 'isolate'), control('Reset', 'reset')),
    );
  }

  /** `origin` is the state of its origin's breaker, which refuses calls whatever this one says. */
  show(state: DependencySnapshot, marks: Mark[], origin: DependencySnapshot | undefined): void {
    const isCutOff: boolean = state.breaker === 'closed' && origin !== undefined && origin.breaker !== 'closed';
    const [tone, word]: [Tone, string] = describeBreaker(origin && isCutOff ? origin : state);
    this.#breaker.className = `pill ${tone}`;
    write(this.#breaker, isCutOff ? `origin ${word}` : word);
    write(this.#note, describeWaits(state));
    for (const [node, figure] of this.#figures) write(node, `${figure(state)}`);
    // An origin's calls are counted under their routes.
    this.node.classList.toggle('origin', this.#isOrigin && state.calls === 0);
    drawTimeline(this.#timeline, marks);
  }
}

function describeBreaker({ breaker, retryAfter }: DependencySnapshot): [Tone, string] {
  if (breaker === 'open') return ['bad', retryAfter === undefined ? 'isolated' : 'open'];
  return [breaker === 'closed' ? 'good' : 'warn', breaker];
}

function describeWaits({ breaker, retryAfter, pausedFor, inFlight, queued }: DependencySnapshot): string {
  return [
    breaker === 'open' && retryAfter && `probe in ${roughly(retryAfter)}`,
    pausedFor && `paused for ${roughly(pausedFor)}`,
    inFlight && `${inFlight} in flight`,
    queued && `${queued} queued`,
  ]
    .filter(Boolean)
    .join(', ');
}
