import { assert, has, scenario } from '../../support/index.js';
import { charged, KEYED, PAYMENTS, useOutbox } from '../../support/outbox.js';

scenario('a schema that throws, rejects or never settles gives a delivery with issues', async ({ tab }) => {
  await useOutbox(tab);
  const deliveries = await tab.run(async (path) => {
    const hang = () => {
      // The next timer is the schema's limit.
      const real = setTimeout;
      globalThis.setTimeout = (expire) => {
        globalThis.setTimeout = real;
        return real(expire);
      };
      return new Promise(() => {});
    };
    const deliveries = [];
    for (const validate of [() => JSON.parse('{'), () => Promise.reject(new RangeError()), hang]) {
      const { delivered } = await outbox.add(path, { method: 'POST', json: 1, schema: { '~standard': { validate } } });
      const { status, data, issues } = await delivered;
      deliveries.push([status, data === undefined, issues[0].name]);
    }
    return deliveries;
  }, PAYMENTS);
  const expected = ['SyntaxError', 'RangeError', 'TimeoutError'].map((name) => [201, true, name]);
  assert.deepEqual(deliveries, expected);
});

scenario('a user() that calls the outbox is told not to, and writes still go once', async ({ server, tab }) => {
  const outbox = await useOutbox(tab);
  await outbox.list();
  await tab.run((config) => {
    globalThis.errors = new Set();
    const user = () => {
      for (const method of ['list', 'flush', 'remove', 'retry', 'read']) {
        outbox[method]('none').catch(({ message }) => errors.add(message));
      }
      return 'ann';
    };
    api.configure({ ...config, user });
  }, KEYED);
  has(await outbox.delivered(await outbox.add(1)), { status: 201 });
  assert.deepEqual(charged(server), [1]);
  assert.match(await tab.run(() => [...errors].join()), /user\(\) must not call the outbox/);
});
