const LOG_LENGTH = 8;

const element = (id) => document.getElementById(id);
const clock = (time) => new Date(time).toLocaleTimeString();

export function showStats({ data, stale, updatedAt, attempts, error }) {
  element('visitors').textContent = data.visitors.toLocaleString();
  element('orders').textContent = data.orders.toLocaleString();
  element('revenue').textContent = data.revenue.toLocaleString(undefined, {
    style: 'currency',
    currency: 'EUR',
    maximumFractionDigits: 0,
  });
  showState(stale ? 'Stale' : 'Live', `Last updated at ${clock(updatedAt)}`);
  if (!stale) log('Fresh answer from the server');
  else if (error?.code === 'circuit-open' && attempts === 0) log('Saved copy, with no request: the breaker is open');
  else log(`Saved copy, after ${attempts} failed ${attempts === 1 ? 'attempt' : 'attempts'}`);
}

export function showFailure(error) {
  showState('Unavailable', error.message);
  log('No answer, and no saved copy');
}

export function showBreaker(state) {
  element('breaker').textContent = state;
  log(`The breaker is now ${state}`);
}

function showState(state, detail) {
  element('state').dataset.state = state.toLowerCase();
  // Rewriting the same text would make a screen reader repeat it every second.
  if (element('state').textContent !== state) element('state').textContent = state;
  element('detail').textContent = detail;
}

function log(text) {
  const time = document.createElement('time');
  time.textContent = clock(Date.now());
  const line = document.createElement('li');
  line.append(time, text);
  element('log').prepend(line);
  element('log').children[LOG_LENGTH]?.remove();
}
