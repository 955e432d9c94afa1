import { assert, failsAs, has, scenario } from '../../support/index.js';
import { charged, KEYED, PATIENT, PAYMENTS, useOutbox } from '../../support/outbox.js';

scenario('a write stays queued and unsent while user, token or fetch fails', async ({ server, tab }) => {
  const outbox = await useOutbox(tab, { options: PATIENT });
  const breakCallback = (name) =>
    tab.run(
      (config, name) => {
        console.error = () => {};
        const unless = (own, sound) => (own === name ? () => Promise.reject('a bug') : sound);
        const auth = { token: unless('token', () => 'abc') };
        api.configure({ ...config, auth, user: unless('user', () => 'ann'), fetch: unless('fetch', undefined) });
      },
      KEYED,
      name,
    );
  await breakCallback('token');
  await outbox.add(1);
  has(await outbox.event('postponed'), { entry: { state: 'pending', outcome: 'not-sent' } });
  await breakCallback('fetch');
  assert.deepEqual(await outbox.flush(), { pending: 1 });
  await breakCallback('user');
  failsAs(await outbox.add(2), 'no-user');
  assert.deepEqual(server.requests(PAYMENTS), []);
  await breakCallback('none');
  assert.deepEqual(await outbox.flush(), { pending: 0 });
  assert.deepEqual(charged(server), [1]);
});

scenario('a listener that rejects is reported, and one that never settles holds nothing up', async ({ tab }) => {
  const outbox = await useOutbox(tab);
  await tab.run(() => {
    globalThis.causes = [];
    console.error = (_, cause) => causes.push(cause);
    outbox.on('added', () => Promise.reject('a bug'));
    outbox.on('*', () => new Promise(() => {}));
  });
  has(await outbox.delivered(await outbox.add(1)), { status: 201 });
  assert.deepEqual(await tab.run(() => causes), ['a bug']);
});
