import { createClient } from '/dist/index.js';
import { createOutbox } from '/dist/outbox.js';

self.addEventListener('sync', (event) => {
  if (event.tag === 'outbox') event.waitUntil(drain());
});

async function drain() {
  // The server knows whose cookies these are.
  const { id } = await (await fetch('/api/me', { cache: 'no-store' })).json();
  const api = createClient({ user: () => id });
  const outbox = createOutbox(api);
  try {
    const { pending } = await outbox.flush();
    // A rejection asks the browser for another sync.
    if (pending > 0) throw new Error(`${pending} writes are still pending`);
  } finally {
    outbox.close();
    api.close();
  }
}
