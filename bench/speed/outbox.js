import { OURS } from '../clients.js';
import { median } from '../statistics.js';

const GROWTH = 10;

export const outbox = {
  title: 'The outbox',
  clients: [OURS, 'fetch'],
  baseline: 'fetch',
  parameters: { entries: 1000, samples: 3 },
  columns: {
    add: 'Add, one by one (ms)',
    send: 'Send (ms)',
    addMore: `Add ${GROWTH}× as many (ms)`,
    sendMore: `Send ${GROWTH}× as many (ms)`,
    rate: 'Sent per second',
  },
  async measure({ stage, clients, parameters: { entries, samples } }) {
    const { server, tabs } = await stage.openSite();
    async function time(client, count) {
      server.reset();
      const times = await tabs[0].run(client === OURS ? timeOutbox : timeFetch, count);
      if (server.charges().length !== count) throw new Error(`${count} writes made ${server.charges().length} charges`);
      return times;
    }
    const runs = clients.map(() => ({ few: [], many: [] }));
    for (const client of clients) await time(client, entries);
    // They take turns, so that drift in the machine's speed hits both.
    for (let sample = 0; sample < samples; sample += 1) {
      for (const [size, count] of Object.entries({ few: entries, many: entries * GROWTH })) {
        for (const [index, client] of clients.entries()) runs[index][size].push(await time(client, count));
      }
    }
    const typical = (times, phase) => median(times.map((each) => each[phase]));
    return runs.map(({ few, many }) => ({
      add: typical(few, 'add'),
      send: typical(few, 'send'),
      addMore: typical(many, 'add'),
      sendMore: typical(many, 'send'),
      rate: (entries * GROWTH * 1000) / typical(many, 'send'),
    }));
  },
  targets: (ours, [plain]) => [
    {
      text: `Times as long to add and send ${GROWTH}× as many`,
      value: (ours.addMore + ours.sendMore) / (ours.add + ours.send),
      atMost: GROWTH * 1.25,
    },
    { text: 'Entries sent per second: half of sequential `fetch`', value: ours.rate, atLeast: plain.rate / 2 },
  ],
};

async function timeOutbox(count) {
  const [{ createClient }, { createOutbox }] = await Promise.all([import('/dist/index.js'), import('/dist/outbox.js')]);
  const api = createClient({ name: crypto.randomUUID(), user: () => 'ann', defaults: { idempotencyKey: true } });
  const outbox = createOutbox(api, { baseDelay: '1h' });
  // Nothing leaves until all are added.
  api.breaker('/api/payments').isolate();
  const began = performance.now();
  for (let amount = 0; amount < count; amount += 1)
    await outbox.add('/api/payments', { method: 'POST', json: { amount } });
  const added = performance.now();
  api.breaker('/api/payments').reset();
  await outbox.flush();
  const sent = performance.now();
  outbox.close();
  api.close();
  return { add: added - began, send: sent - added };
}

async function timeFetch(count) {
  const began = performance.now();
  for (let amount = 0; amount < count; amount += 1) {
    const headers = { 'content-type': 'application/json', 'idempotency-key': crypto.randomUUID() };
    await (await fetch('/api/payments', { method: 'POST', headers, body: JSON.stringify({ amount }) })).json();
  }
  return { send: performance.now() - began };
}
