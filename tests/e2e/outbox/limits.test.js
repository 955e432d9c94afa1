import { stopClock } from '../../support/clock.js';
import { assert, failsAs, has, scenario } from '../../support/index.js';
import { useOutbox } from '../../support/outbox.js';

const MIB = 2 ** 20;

scenario("a lane's name may have 200 bytes", async ({ tab }) => {
  const outbox = await useOutbox(tab);
  has(await outbox.delivered(await outbox.add(1, { lane: 'é'.repeat(100) })), { status: 201 });
  assert.match((await outbox.add(2, { lane: `${'é'.repeat(100)}e` })).rejected.message, /lane .* 200 bytes/);
});

scenario("an answer's body is left out past 1 MiB, and a refusal's is cut at 64 KiB", async ({ server, tab }) => {
  const long = (length) => ({ body: 'x'.repeat(length) });
  server.route('/notes', [long(MIB), long(MIB + 1), { status: 422, ...long(MIB) }]);
  const outbox = await useOutbox(tab);
  const lengths = await tab.run(async () => {
    const send = async () => (await outbox.add('/notes', { method: 'POST' })).delivered;
    return [await send(), await send()].map(({ status, body }) => [status, body?.length ?? null]);
  });
  assert.deepEqual(lengths, [
    [200, MIB],
    [200, null],
  ]);
  failsAs(await outbox.delivered(await outbox.add(1, {}, '/notes')), 'rejected');
  assert.equal((await outbox.list())[0].body.length, 64 * 1024);
});

scenario("an answer's body is left out after 10 s", async ({ server, tab }) => {
  server.route('/notes', { stall: true });
  await stopClock(tab);
  await useOutbox(tab);
  const answer = await tab.run(async () => {
    api.on('call', () => setTimeout(passTime, 0, 10_000));
    return (await outbox.add('/notes', { method: 'POST' })).delivered;
  });
  assert.deepEqual([answer.status, answer.body ?? null, server.requests('/notes').length], [200, null, 1]);
});
