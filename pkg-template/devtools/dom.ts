// Text reaches the page only as text nodes, and looks only through classes, so a strict CSP has nothing to refuse.

export type Tone = 'good' | 'warn' | 'bad' | 'idle';

export function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made: HTMLElement = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function shape(tag: 'svg' | 'rect', attributes: Record<string, string>): SVGElement {
  const made: SVGElement = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

/** `label` is its name for a screen reader, where the text alone would not say what it acts on. */
export function button(text: string, press: () => unknown, label: string = text): HTMLElement {
  const made: HTMLElement = element('button', '', text);
  made.setAttribute('aria-label', label);
  made.addEventListener('click', (): Promise<unknown> => Promise.resolve(press()).catch(console.error));
  return made;
}

/** Leaves equal text alone, so that a selection in it survives. */
export function write(node: Node, text: string): void {
  if (node.textContent !== text) node.textContent = text;
}

/** Moves no child that is already in order, since moving one takes the focus from it. */
export function arrange(parent: Element, children: Element[]): void {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  for (const [index, child] of children.entries()) {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  }
}
