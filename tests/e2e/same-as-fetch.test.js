import { isDeepStrictEqual } from 'node:util';
import { gzipSync } from 'node:zlib';
import { assert, has, scenario } from '../support/index.js';
import { CASES } from '../support/page/fetch-cases.js';

function scriptRoutes(server) {
  // Kept out of the HTTP cache, so that the second of two equal calls reaches the server too.
  const route = (path, step = {}, options = {}) =>
    server.route(path, { ...step, headers: { 'cache-control': 'no-store', ...step.headers } }, options);
  route('/echo', {}, { cors: true });
  route('/simple', { headers: { 'x-hidden': '1' } }, { cors: 'simple' });
  route('/gzip', { body: gzipSync('{"packed":true}'), headers: { 'content-encoding': 'gzip' } });
  route('/binary', { body: Buffer.from([0, 255, 254, 128]), headers: { 'content-type': 'Image/PNG; Q=A' } });
  route('/marked-json', { body: '\ufeff{"a":1}' });
  route('/fields', { body: 'a=1&b=%C3%A9', headers: { 'content-type': 'application/x-www-form-urlencoded' } });
  for (const status of [301, 302, 303, 307, 308]) route(`/redirect/${status}`, { status, redirect: '/echo' });
  for (const status of [201, 204, 205, 206, 304, 400, 401, 404, 418, 500]) route(`/status/${status}`, { status });
}

/** A request as the server saw it, less the boundary that each encoding of a form draws anew. */
function onTheWire({ method, origin, path, search, headers, body }) {
  const boundary = /boundary=(.+)/.exec(headers['content-type'])?.[1];
  const text = JSON.stringify({ method, url: origin + path + search, headers, body: body?.toString('latin1') });
  const request = JSON.parse(boundary ? text.replaceAll(boundary, 'BOUNDARY') : text);
  if (boundary)
    request.headers['content-length'] -= body.toString('latin1').split(boundary).slice(1).length * boundary.length;
  return request;
}

async function send({ server, tab }, sender, group, name) {
  const before = server.requests().length;
  const { code, ...seen } = await tab.run(
    async (sender, group, name, other) => {
      const [{ CASES }, { observe }] = await Promise.all([load('/page/fetch-cases.js'), load('/page/observe.js')]);
      return observe(globalThis[sender], CASES[group][name](other));
    },
    sender,
    group,
    name,
    server.otherOrigin,
  );
  if (group === 'bad arguments') seen.code = code;
  return { ...seen, requests: server.requests().slice(before).map(onTheWire) };
}

for (const [group, cases] of Object.entries(CASES)) {
  scenario(`${group}: the client sends and answers as fetch does`, async (stage) => {
    scriptRoutes(stage.server);
    stage.server.route('/sign-in', { headers: { 'set-cookie': 'session=abc' } });
    await stage.tab.run(async () => (await fetch('/sign-in')).status);
    const differences = [];
    for (const name of Object.keys(cases)) {
      const native = await send(stage, 'fetch', group, name);
      const client = await send(stage, 'resilientFetch', group, name);
      for (const field of Object.keys({ ...native, ...client })) {
        if (!isDeepStrictEqual(native[field], client[field])) {
          differences.push(
            `${name}, ${field}\nfetch:  ${JSON.stringify(native[field])}\nclient: ${JSON.stringify(client[field])}`,
          );
        }
      }
    }
    assert.equal(differences.length, 0, differences.join('\n'));
  });
}

// Not compared with fetch, since WebKit's ignores such a signal where the standard refuses it.
scenario('a signal that is none is refused, and nothing is sent', async ({ server, tab }) => {
  await tab.useClient();
  has(await tab.fetch('/api/ping', { signal: 'wrong' }), { rejected: { name: 'TypeError' } });
  assert.deepEqual(server.requests(), []);
});
