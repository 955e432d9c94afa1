import { assert, has, scenario } from '../../support/index.js';
import { PATIENT, useOutbox } from '../../support/outbox.js';

const html = (body) => ({ body, headers: { 'content-type': 'text/html; charset=utf-8' } });

scenario('a 200 sign-in page delivers nothing, and the write goes again with its key', async ({ server, tab }) => {
  server.route('/notes', [html('\n<!doctype html><form>'), { status: 201 }]);
  const outbox = await useOutbox(tab, { options: PATIENT });
  const receipt = await outbox.add(1, {}, '/notes');
  const entry = { state: 'pending', problem: 'html', status: 200, outcome: 'unknown' };
  has(await outbox.event('postponed'), { entry });
  assert.deepEqual(await outbox.flush(), { pending: 0 });
  has(await outbox.delivered(receipt), { status: 201 });
  has(server.requests('/notes'), Array(2).fill({ headers: { 'idempotency-key': receipt.idempotencyKey } }));
});

scenario('HTML that was asked for is a delivery, as is an answer only labelled HTML', async ({ server, tab }) => {
  const outbox = await useOutbox(tab, { options: PATIENT });
  for (const [body, headers] of [['<p>Saved', { accept: 'text/html' }], ['OK'], ['{"id":1}'], ['']]) {
    server.route('/notes', html(body));
    has(await outbox.delivered(await outbox.add(1, { headers }, '/notes')), { body });
  }
});
