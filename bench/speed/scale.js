import { OURS } from '../clients.js';
import { median } from '../statistics.js';

const GROWTH = 10;
const OPERATIONS = {
  configure: 'Reading a rule',
  route: 'A call, among rules',
  queue: 'A queued call',
  save: 'Saving a copy',
  read: 'Reading a copy',
};

export const scale = {
  title: `Cost per operation at ${GROWTH} times the size`,
  clients: [OURS],
  parameters: { rules: 1000, queued: 10_000, copies: 10_000, samples: 3 },
  columns: OPERATIONS,
  async measure({ stage, parameters: { samples, ...large } }) {
    const { tabs } = await stage.openSite();
    const small = Object.fromEntries(Object.entries(large).map(([name, size]) => [name, Math.ceil(size / GROWTH)]));
    await tabs[0].run(timeOperations, small);
    const runs = [];
    while (runs.length < samples) {
      runs.push([await tabs[0].run(timeOperations, small), await tabs[0].run(timeOperations, large)]);
    }
    const growth = (name) => [name, median(runs.map(([few, many]) => many[name] / few[name]))];
    return [Object.fromEntries(Object.keys(OPERATIONS).map(growth))];
  },
  targets: (ours) => [
    {
      text: `Cost per operation at ${GROWTH}× the size, at worst`,
      value: Math.max(...Object.keys(OPERATIONS).map((name) => ours[name])),
      atMost: 2,
    },
  ],
};

async function timeOperations({ rules, queued, copies }) {
  const { createClient } = await import('/dist/index.js');
  globalThis.fetch = async () => new Response('{"ok":true}');
  const range = (length) => Array.from({ length }, (_, index) => index);
  async function each(count, action) {
    const began = performance.now();
    await action();
    return (performance.now() - began) / count;
  }
  const inTurn = (count, action) =>
    each(count, async () => {
      for (const index of range(count)) await action(index);
    });

  const name = crypto.randomUUID();
  const api = createClient({ name });
  const endpoints = Object.fromEntries(range(rules).map((rule) => [`GET /list-${rule}/:id`, { retry: false }]));
  const configure = (await inTurn(Math.ceil(10_000 / rules), () => api.configure({ name, endpoints }))) / rules;
  const route = await inTurn(5000, (call) => api(`/list-${call % rules}/${call}`));
  const queue = await each(queued, () => Promise.all(range(queued).map((call) => api(`/queue/${call}`))));

  const config = { name, defaults: { stale: { scope: 'public', freshFor: '1h' } } };
  api.configure(config);
  const save = await each(copies, async () => {
    for (const copy of range(copies)) {
      await api.json(`/copy/${copy}`);
      // This waits for the writes ahead of it.
      if (copy % 100 === 99 || copy === copies - 1) await api.invalidate('/nothing');
    }
  });
  api.close();
  const reloaded = createClient(config);
  const read = await inTurn(copies, async (copy) => {
    if ((await reloaded.json(`/copy/${copy}`)).source !== 'cache') throw new Error(`Copy ${copy} was not saved`);
  });
  reloaded.close();
  return { configure, route, queue, save, read };
}
