import type { DependencySnapshot } from '../events.js';
import type { Client } from '../types.js';
import { DependencyRow } from './dependency-row.js';
import { arrange, element, write } from './dom.js';
import type { Mark } from './history.js';
import { originOf } from './names.js';

type Named = [name: string, state: DependencySnapshot];

const MAX_ROWS: number = 50;

/** The dependencies by name. Of too many, those whose breaker is not closed come first, then the busiest. */
export class Dependencies {
  readonly #list: HTMLElement = element('ul', '');
  readonly #remark: HTMLElement = element('p', 'remark');
  readonly node: HTMLElement = element('div', 'dependencies', this.#list, this.#remark);
  readonly #makeRow: (name: string) => DependencyRow;
  #rows: Map<string, DependencyRow> = new Map();

  constructor(client: Client, redraw: () => void) {
    this.#makeRow = (name: string): DependencyRow => new DependencyRow(client, name, redraw);
    this.#list.setAttribute('aria-label', 'Dependencies');
  }

  show(snapshot: Record<string, DependencySnapshot>, marks: Mark[]): void {
    const all: Named[] = Object.entries(snapshot);
    const rows: Map<string, DependencyRow> = new Map();
    for (const [name, state] of all.sort(byUrgency).slice(0, MAX_ROWS).sort(byName)) {
      const row: DependencyRow = this.#rows.get(name) ?? this.#makeRow(name);
      const own: Mark[] = marks.filter(
        ({ event, origin }: Mark): boolean => event.dependency === name || origin === name,
      );
      row.show(state, own, snapshot[own.at(-1)?.origin ?? originOf(name)]);
      rows.set(name, row);
    }
    this.#rows = rows;
    arrange(
      this.#list,
      [...rows.values()].map(({ node }: DependencyRow): HTMLElement => node),
    );
    const more: string = all.length > MAX_ROWS ? `and ${all.length - MAX_ROWS} more` : '';
    write(this.#remark, all.length === 0 ? 'No calls yet.' : more);
  }
}

function byUrgency([, a]: Named, [, b]: Named): number {
  return Number(a.breaker === 'closed') - Number(b.breaker === 'closed') || b.calls - a.calls;
}

function byName([a]: Named, [b]: Named): number {
  return a < b ? -1 : 1;
}
