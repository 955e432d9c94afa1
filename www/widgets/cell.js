/** Strings among the children become text, never markup. */
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** One side's half of a row: a badge, and some content. */
export function createCell(row, side) {
  const badge = element('span', 'badge');
  const content = element('div', 'content');
  const cell = element('div', `cell ${side.name}`, element('span', 'unseen', `${side.name}: `), content, badge);
  document.getElementById(row).append(cell);

  function flag(tone, text) {
    cell.dataset.tone = tone;
    badge.textContent = text;
  }

  return {
    flag,
    show(tone, text, ...children) {
      flag(tone, text);
      content.replaceChildren(...children);
    },
  };
}
