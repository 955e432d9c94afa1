import { shape } from './dom.js';
import type { Mark } from './history.js';

export const SPAN: number = 30_000;
/** In percent of the timeline, so that a quick attempt can still be seen. */
const LEAST_WIDTH: number = 0.8;

/** Attempts are bars as long as they took. Substitutes are dots beneath them. */
export function drawTimeline(timeline: SVGElement, marks: Mark[]): void {
  const now: number = performance.now();
  const recent: Mark[] = marks.filter(({ endedAt }: Mark): boolean => now - endedAt < SPAN);
  timeline.replaceChildren(...recent.map((mark: Mark): SVGElement => draw(mark, now)));
}

function draw({ event, endedAt, duration, tone }: Mark, now: number): SVGElement {
  const end: number = 100 - ((now - endedAt) / SPAN) * 100;
  const width: number = Math.max(LEAST_WIDTH, (duration / SPAN) * 100);
  const [y, height]: [string, string] = event.type === 'degraded' ? ['21', '4'] : ['4', '15'];
  return shape('rect', { class: tone, x: `${end - width}%`, width: `${width}%`, y, height, rx: '1' });
}
