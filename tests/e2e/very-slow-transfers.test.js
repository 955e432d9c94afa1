import { test } from 'node:test';
import { assert, has, onStage, sleep, until } from '../support/index.js';

const SIZE = 50_000_000;

/** Waits in Node, since a wait in the page would hold up the commands of every other test. */
async function transferred(server, length) {
  await sleep(length);
  await until(() => server.requests()[0]?.open === false, 30_000);
}

async function upload({ server, tab }) {
  server.route('/upload', { readRate: SIZE / 40 });
  await tab.useClient();
  await tab.run((size) => {
    startCall('fetch', '/upload', { method: 'PUT', body: new Blob([new Uint8Array(size)]) });
  }, SIZE);
  await transferred(server, 40_000);
  has(await tab.run(() => calls[0].result), { status: 200, attempts: 1 });
  assert.deepEqual(
    server.requests().map(({ body }) => body.length),
    [SIZE],
  );
}

async function quietStream({ server, tab }) {
  server.route('/events', { trickle: 11_000, body: 'ab' });
  await tab.run(async () => {
    const response = await resilientFetch('/events');
    globalThis.streamed = new Response(response.body).text().catch(describeError);
  });
  await transferred(server, 11_000);
  assert.equal(await tab.run(() => streamed), 'ab');
}

// These mostly wait, so they start as the file loads and run beside the other tests.
function inBackground(name, body) {
  const running = onStage(body);
  running.catch(() => {});
  test(name, () => running);
}

inBackground('a 50 MB upload that takes 40 s completes under the default policy', upload);
inBackground('a streamed body may stay silent for longer than the default idle limit', quietStream);
