import { resultAfter, stopClock } from '../support/clock.js';
import { arrived, assert, assertRequests, failsAs, has, held, hungUp, scenario, until } from '../support/index.js';

scenario('an attempt that times out is aborted, and the next has a fresh signal', async (stage) => {
  const { server, tab } = stage;
  server.route('/slow', [{ hang: true }, {}]);
  await tab.useClient({ defaults: { retry: { baseDelay: 0 }, timeout: { attempt: 400 } } });
  has(await resultAfter(400, stage, tab.startFetch, '/slow'), { status: 200, attempts: 2 });
  await hungUp(server, '/slow');
});

scenario('the total timeout ends a hanging call, and its message names the option', async (stage) => {
  const { server, tab } = stage;
  server.route('/slow', { hang: true });
  await tab.useClient({ defaults: { timeout: { total: '0.4s' } } });
  const result = await resultAfter(400, stage, tab.startFetch, '/slow');
  failsAs(result, 'timeout', { attempts: 1, dependency: `${server.origin}/slow` });
  assert.match(result.rejected.message, /timeout\.total/);
  await hungUp(server, '/slow');
});

scenario('a limit passes on the real clock, and no sooner than it says', async ({ server, tab }) => {
  server.route('/slow', { hang: true });
  await tab.useClient({ defaults: { timeout: { total: 200 } } });
  const startedAt = Date.now();
  failsAs(await tab.fetch('/slow'), 'timeout');
  assert.ok(Date.now() - startedAt >= 195);
});

scenario('the last attempt gets all the time that is left', async ({ server, tab }) => {
  const passTime = await stopClock(tab);
  await tab.useClient({ defaults: { retry: { attempts: 2, baseDelay: 0 }, timeout: { attempt: 50 } } });
  for (const [method, attempts] of Object.entries({ GET: 2, POST: 1 })) {
    const answer = held();
    server.reset();
    server.route('/slow', answer.step);
    const call = await tab.startFetch('/slow', { method });
    for (let attempt = 1; attempt <= attempts; attempt += 1) {
      await arrived(server, '/slow', attempt);
      await passTime(300);
    }
    answer.release();
    has(await call.result(), { status: 200, attempts });
  }
});

scenario('false, and a limit too long for a timer, do not fire at once', async ({ server, tab }) => {
  server.route('/slow', { delay: 50 });
  await tab.useClient();
  for (const limit of [false, '30d', 2 ** 31]) {
    const policy = { timeout: { total: limit, attempt: limit, idle: limit } };
    has(await tab.json('/slow', { policy }), { status: 200, attempts: 1 });
  }
});

scenario('every whole-body reader of a stalled body gets timeout', async ({ server, tab }) => {
  server.route('/stall', {
    stall: true,
    body: 'a=1&b=2',
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
  });
  await tab.useClient({ defaults: { timeout: { idle: 100 } } });
  const readers = ['text', 'json', 'blob', 'arrayBuffer', 'bytes', 'formData'];
  for (const [index, reader] of readers.entries()) {
    const error = await tab.run(async (reader) => (await api('/stall'))[reader]().catch(describeError), reader);
    has({ reader, ...error }, { reader, code: 'timeout' });
    assert.match(error.message, /timeout\.idle/);
    await hungUp(server, '/stall', index);
  }
});

scenario('a reader of a cut body gets network', async ({ server, tab }) => {
  server.route('/cut', { cut: true });
  await tab.useClient();
  failsAs(await tab.fetch('/cut'), 'network');
  assertRequests(server, '/cut', 1);
});

scenario('a body that keeps coming outlasts every limit once the Response is handed over', async ({ server, tab }) => {
  const body = 'x'.repeat(8);
  server.route('/drip', { trickle: 25, body });
  await stopClock(tab);
  await tab.useClient(() => {
    // By the page's clock each byte takes 400 ms, however the network bunches or delays them.
    async function transform(bytes, stream) {
      for (const byte of bytes) {
        await sleep(0);
        passTime(400);
        stream.enqueue(Uint8Array.of(byte));
      }
    }
    return {
      fetch: async (...args) =>
        new Response((await fetch(...args)).body.pipeThrough(new TransformStream({ transform }))),
      defaults: { timeout: { total: '1s', attempt: '1s', idle: '1s' } },
    };
  });
  has(await tab.fetch('/drip'), { text: body, attempts: 1 });
});

scenario('the total timeout does cover the body under json()', async ({ server, tab }) => {
  server.route('/drip', { endless: 20, body: ' ' });
  const passTime = await stopClock(tab);
  await tab.useClient(() => ({
    fetch: (...args) => (globalThis.head = fetch(...args)),
    defaults: { timeout: { total: 400 } },
  }));
  const call = await tab.startJson('/drip');
  await tab.run(async () => void (await until(() => globalThis.head)));
  await passTime(400);
  failsAs(await call.result(), 'timeout');
  await hungUp(server, '/drip');
});

scenario('idle counts only while the body is being read', async ({ tab }) => {
  await stopClock(tab);
  await tab.useClient(() => {
    const start = (stream) => {
      globalThis.sender = stream;
    };
    return { fetch: () => new Response(new ReadableStream({ start })), defaults: { timeout: { idle: 300 } } };
  });
  const data = await tab.run(async () => {
    const response = await api('/late');
    await sleep(0);
    passTime(400);
    await sleep(0);
    sender.enqueue(new TextEncoder().encode('{"pong":true}'));
    sender.close();
    return response.json();
  });
  assert.deepEqual(data, { pong: true });
});

scenario('a streamed body is guarded when the caller sets idle', async ({ server, tab }) => {
  server.route('/stall', { stall: true });
  await tab.useClient({ defaults: { timeout: { idle: 100 } } });
  const error = await tab.run(async () => (await api('/stall')).body.pipeTo(new WritableStream()).catch(describeError));
  has(error, { code: 'timeout' });
  await hungUp(server, '/stall');
});

scenario(
  'a callback that blocks, as prompt() does, takes nothing from the attempt after it',
  async ({ server, tab }) => {
    server.route('/slow', [{ hang: true }, {}]);
    const attemptLasted = await tab.run(async () => {
      let blockedUntil;
      function token() {
        blockedUntil ??= performance.now() + 300;
        while (performance.now() < blockedUntil);
        return 'token';
      }
      const client = createClient({ auth: { token }, defaults: { timeout: { attempt: 400 } } });
      const ended = new Promise((resolve) => client.on('attempt', () => resolve(performance.now())));
      await client('/slow');
      return (await ended) - blockedUntil;
    });
    assert.ok(attemptLasted >= 390, `${attemptLasted} ms`);
  },
);

for (const limit of ['total', 'attempt']) {
  scenario(`timeout.${limit} that passes in a blocked page waits a second more for the answer`, async (stage) => {
    const { server, tab } = stage;
    const answer = held({ json: 'in time' });
    server.route('/answered', answer.step);
    server.route('/silent', { hang: true });
    server.route('/block', () => {
      answer.release();
      return { hold: until(() => !server.requests('/answered')[0].open) };
    });
    const passTime = await stopClock(tab);
    await tab.useClient({ defaults: { retry: false, timeout: { total: false, attempt: false, [limit]: '2s' } } });
    const [answered, silent] = [await tab.startJson('/answered'), await tab.startJson('/silent')];
    await arrived(server, '/answered');
    await tab.run(() => {
      // A synchronous request blocks the page until the server has sent the answer.
      const request = new XMLHttpRequest();
      request.open('GET', '/block', false);
      request.send();
      passTime(5000);
    });
    has(await answered.result(), { data: 'in time' });
    await passTime(999);
    assert.ok(await silent.isPending());
    await passTime(1);
    failsAs(await silent.result(), 'timeout');
  });
}
