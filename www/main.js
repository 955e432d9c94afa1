import { createClient } from '/dist/index.js';
import { connectOutageSwitch } from './outage.js';
import { showBreaker, showFailure, showStats } from './view.js';

const api = createClient({
  endpoints: {
    'GET /api/stats': {
      timeout: { total: '2s' },
      breaker: { coolDown: '3s', maxCoolDown: '4s' },
      stale: { scope: 'public' },
    },
  },
});

api.on('breaker', ({ state }) => showBreaker(state));

// After a reload, the client starts with the state that the page had before.
const remembered = api.snapshot()[`${location.origin}/api/stats`];
if (remembered) showBreaker(remembered.breaker);

async function poll() {
  await api.json('/api/stats').then(showStats, showFailure);
  setTimeout(poll, 1000);
}

await connectOutageSwitch(document.getElementById('outage')).catch(showFailure);
poll();
