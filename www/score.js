import { element } from './widgets/cell.js';

const TICKS = 40;

/** Wraps a side's `json`, to show how its latest calls have ended. */
export function keepScore(name, json) {
  const board = document.querySelector(`#score .${name}`);
  const strip = board.querySelector('.strip');

  function count() {
    for (const figure of board.querySelectorAll('[data-count]')) {
      figure.textContent = strip.getElementsByClassName(figure.dataset.count).length;
    }
  }

  document.forms.switches.addEventListener('switched', () => {
    strip.replaceChildren();
    count();
  });

  return async (path, init) => {
    const tick = Object.assign(element('i', 'idle'), { startedAt: Date.now() });
    strip.append(tick);
    if (strip.children.length > TICKS) strip.firstChild.remove();
    try {
      const answer = await json(path, init);
      tick.className = answer.source === 'network' ? 'good' : 'warn';
      return answer;
    } catch (error) {
      if (error.name === 'AbortError') tick.remove();
      else tick.className = 'bad';
      throw error;
    } finally {
      tick.endedAt = Date.now();
      count();
    }
  };
}

/** Returns the function that shows what a side's latest calls cost its user in time, and its server in requests. */
export function mountCosts({ name }) {
  const board = document.querySelector(`#score .${name}`);
  return ({ requests }) => {
    const waits = [...board.querySelector('.strip').children].map(
      (tick) => (tick.endedAt ?? Date.now()) - tick.startedAt,
    );
    board.querySelector('.wait b').textContent = `${(Math.max(0, ...waits) / 1000).toFixed(1)} s`;
    board.querySelector('.load b').textContent = requests.toLocaleString('en');
  };
}
