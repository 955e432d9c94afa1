// The widgets that call by themselves, over and over.
import { every } from '../repeat.js';
import { createCell, element } from './cell.js';

export function mountReads(side) {
  const query = document.getElementById('query');
  const track = { method: 'POST', json: { event: 'heartbeat' } };

  poll(createCell('stats', side), () => side.json('/api/stats'), stats);
  poll(createCell('for-you', side), () => side.json('/api/for-you'), recommendations);
  poll(createCell('analytics', side), () => side.json('/api/track', track), analytics);
  const ask = () => side.json(`/api/search?${new URLSearchParams({ q: query.value })}`);
  query.addEventListener('input', poll(createCell('search', side), ask, search));
}

function stats({ data, source, updatedAt }) {
  const figure = (name, value) => element('div', '', element('dt', '', name), element('dd', '', value));
  const figures = element(
    'dl',
    'figures',
    figure('Visitors', data.visitors.toLocaleString('en')),
    figure('Orders', data.orders.toLocaleString('en')),
    figure('Revenue', `$${data.revenue.toLocaleString('en')}`),
  );
  if (source === 'cache') return ['warn', `Last updated ${new Date(updatedAt).toLocaleTimeString('en-GB')}`, figures];
  return source === 'fallback' ? ['warn', 'Static snapshot', figures] : ['good', 'Live', figures];
}

function search({ data, source }) {
  if (source === 'fallback') return ['warn', 'Unavailable', 'Search is unavailable. Try again shortly.'];
  return ['good', 'Live', data.hits.length > 0 ? products(data.hits) : 'Nothing matches.'];
}

function recommendations({ data, source }) {
  return source === 'fallback'
    ? ['warn', 'Recently viewed', products(data.items)]
    : ['good', 'Live', products(data.items)];
}

function analytics({ source }) {
  return source === 'fallback'
    ? ['idle', 'Dropped', 'Skipped, with no error shown.']
    : ['good', 'Sent', 'Event recorded.'];
}

function products(names) {
  return element('ul', 'products', ...names.map((name) => element('li', '', name)));
}

/** Keeps a cell showing `view` of what `ask` gives. Returns the function that asks at once. */
function poll(cell, ask, view) {
  let newest;

  async function refresh() {
    const call = ask();
    newest = call;
    let seconds = 0;
    const waiting = setInterval(() => call === newest && cell.flag('waiting', `Waiting ${++seconds} s`), 1000);
    const shown = await call.then(view).catch((error) => ['bad', 'Error', `Something went wrong: ${error.message}`]);
    clearInterval(waiting);
    if (call === newest) cell.show(...shown);
  }

  cell.flag('waiting', 'Loading');
  every(1000, refresh);
  return refresh;
}
