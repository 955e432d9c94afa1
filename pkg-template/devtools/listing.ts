import { element, type Tone, write } from './dom.js';
import { splitName } from './names.js';

/** A line about one request. */
export interface Line {
  method: string;
  url: string;
  detail: string;
  tone: Tone;
  tag: string;
}

const MAX_LINES: number = 50;

/** A titled list of requests, which scrolls. */
export class Listing {
  readonly node: HTMLElement;
  readonly #list: HTMLElement = element('ul', '');
  readonly #remark: HTMLElement = element('p', 'remark');
  readonly #whenEmpty: string;
  #shown: string = '';

  constructor(title: string, whenEmpty: string, ...controls: HTMLElement[]) {
    const scroller: HTMLElement = element('div', 'scroller', this.#list, this.#remark);
    scroller.tabIndex = 0;
    scroller.setAttribute('role', 'group');
    scroller.setAttribute('aria-label', title);
    this.node = element('section', '', element('header', '', element('h3', '', title), ...controls), scroller);
    this.#whenEmpty = whenEmpty;
  }

  show<Item>(items: Item[], describe: (item: Item) => Line): void {
    const lines: Line[] = items.slice(0, MAX_LINES).map(describe);
    const shown: string = JSON.stringify(lines);
    if (shown !== this.#shown) this.#list.replaceChildren(...lines.map(draw));
    this.#shown = shown;
    const more: string = items.length > MAX_LINES ? `and ${items.length - MAX_LINES} more` : '';
    write(this.#remark, items.length === 0 ? this.#whenEmpty : more);
  }

  showFailure(error: unknown): void {
    this.#shown = '';
    this.#list.replaceChildren();
    write(this.#remark, `${error}`);
  }
}

function draw({ method, url, detail, tone, tag }: Line): HTMLElement {
  const [path, host]: [string, string] = splitName(url);
  const request: HTMLElement = element('code', '', `${method} ${path}`);
  request.title = host + path;
  return element('li', '', request, element('small', '', detail), element('span', `pill ${tone}`, tag));
}
