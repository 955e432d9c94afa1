import { test } from 'node:test';
import { stopClock } from '../support/clock.js';
import { assert, assertRequests, has, sleep } from '../support/index.js';
import { setOffline } from '../support/offline.js';
import { OUTAGE } from '../support/saved-copies.js';
import { outcomeOf, tool } from './app.js';
import { app, recipe, recipeFiles } from './recipes.js';

const STATS = '/api/stats';
const SEVEN = { visitors: 7 };

test("the recipes pass the libraries' own types", async () => {
  const options = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'preserve', '--jsx', 'react-jsx'];
  const { code, stdout } = await outcomeOf(tool('tsc'), [...options, ...recipeFiles], { cwd: app });
  assert.equal(code, 0, stdout);
});

recipe('api', 'a recipe can reach no other origin', async ({ server, tab }) => {
  server.route('/elsewhere', {}, { cors: true });
  const url = `${server.otherOrigin}/elsewhere`;
  has(await tab.run((url) => settle(fetch(url)), url), { rejected: { name: 'TypeError' } });
  assert.deepEqual(await tab.run(() => until(() => blocked.length).then(() => blocked.splice(0))), [url]);
  assertRequests(server, '/elsewhere', 0);
});

/** Renders the recipe's app, and gives its text once it has loaded. */
const shown = (tab) =>
  tab.run(async () => {
    render(App);
    await until(() => !['', 'Loading'].includes(document.body.textContent.trim()));
    return document.body.textContent;
  });

for (const file of ['tanstack-query', 'swr']) {
  recipe(file, 'an outage costs three requests', async ({ server, tab }) => {
    server.route(STATS, OUTAGE);
    assert.equal(await shown(tab), 'Unavailable');
    await sleep(300);
    assertRequests(server, STATS, 3);
  });

  recipe(file, 'after a reload in an outage, the component shows the copy and its time', async (stage) => {
    const { server, tab } = stage;
    server.route(STATS, [{ json: SEVEN }, OUTAGE]);
    assert.equal(await shown(tab), '7 visitors');
    await tab.stored('visitors');
    await tab.reload();
    await stage.open();
    // Time passes only between attempts, so a slow first read of storage is no miss.
    await stopClock(tab);
    await tab.run(() => void api.on('retry', ({ delay }) => setTimeout(passTime, 0, Math.ceil(delay))));
    const text = await shown(tab);
    const savedAt = await tab.run(async () => new Date((await api.json('/api/stats')).updatedAt).toLocaleString());
    assert.equal(text, `7 visitors as of ${savedAt}`);
  });
}

recipe('tanstack-query', 'offline it shows the copy as stale, and back online the live answer', async (stage) => {
  const { server, tab } = stage;
  const comesToShow = (pattern) => tab.run((pattern) => until(() => document.body.textContent.match(pattern)), pattern);
  server.route(STATS, [{ json: SEVEN }, { json: { visitors: 8 } }]);
  await shown(tab);
  await tab.stored('visitors');
  await setOffline(tab, true);
  await tab.run(() => dispatchEvent(new Event('visibilitychange')));
  await comesToShow('^7 visitors as of');
  await setOffline(tab, false);
  await comesToShow('^8 visitors$');
});

/** `read` and `write` run in the page, and give the data or the failure's status in each library's own way. */
const LIBRARIES = {
  ky: {
    read: () =>
      http('/api/stats')
        .json()
        .catch((error) => error.response.status),
    write: () => http.post('/api/stats', { json: { item: 'tea' } }).catch((error) => error.response.status),
  },
  axios: {
    read: () =>
      http.get('/api/stats').then(
        ({ data }) => data,
        ({ status }) => status,
      ),
    write: () => http.post('/api/stats', { item: 'tea' }).catch(({ status }) => status),
  },
  'openapi-fetch': {
    read: () => http.GET('/stats').then(({ data, response }) => data ?? response.status),
    write: () => http.POST('/stats', { body: { item: 'tea' } }).then(({ response }) => response.status),
  },
  urql: {
    path: '/graphql',
    answer: { data: SEVEN },
    read: () =>
      graphql
        .query('{ visitors }', {}, { preferGetMethod: false, requestPolicy: 'network-only' })
        .then(({ data, error }) => data ?? error.response.status),
    write: () => graphql.mutation('mutation { order(item: "tea") }').then(({ error }) => error.response.status),
  },
  supabase: {
    path: '/rest/v1/stats',
    read: () =>
      supabase
        .from('stats')
        .select()
        .single()
        .then(({ data, status }) => data ?? status),
    write: () =>
      supabase
        .from('stats')
        .insert({ item: 'tea' })
        .then(({ status }) => status),
  },
  octokit: {
    read: () =>
      octokit.request('GET /api/stats').then(
        ({ data }) => data,
        ({ status }) => status,
      ),
    write: () => octokit.request('POST /api/stats', { item: 'tea' }).catch(({ status }) => status),
  },
};

for (const [file, { path = STATS, answer = SEVEN, read, write }] of Object.entries(LIBRARIES)) {
  recipe(file, 'a read outlasts a reset and a 503', async ({ server, tab }) => {
    server.route(path, [{ reset: 'before' }, OUTAGE, { json: answer }]);
    assert.deepEqual(await tab.run(read), SEVEN);
  });

  recipe(file, 'in an outage a read is sent three times, and a write once', async ({ server, tab }) => {
    server.route(path, OUTAGE);
    assert.equal(await tab.run(read), 503);
    assertRequests(server, path, 3);
    assert.equal(await tab.run(write), 503);
    assertRequests(server, path, 4);
    assert.match(`${server.requests(path)[3].body}`, /tea/);
  });

  // Its recipe has a client of its own.
  if (file === 'octokit') continue;
  recipe(file, 'a saved copy answers in an outage', async ({ server, tab }) => {
    await tab.run(() => api.configure({ defaults: { stale: { scope: 'public' } } }));
    server.route(path, [{ json: answer }, OUTAGE]);
    await tab.run(read);
    await tab.stored('visitors');
    assert.deepEqual(await tab.run(read), SEVEN);
    assertRequests(server, path, 4);
  });
}

recipe('axios', "the cause of its error is the client's", async ({ server, tab }) => {
  server.route(STATS, { reset: 'before' });
  const cause = await tab.run(() => http.post('/api/stats').catch(({ cause }) => [cause.code, cause.outcome]));
  assert.deepEqual(cause, ['network', 'unknown']);
});

recipe('octokit', 'a spent rate limit pauses its other routes', async ({ server, tab }) => {
  const reset = Math.ceil(Date.now() / 1000) + 120;
  server.route('/user', {
    headers: { 'cache-control': 'private, max-age=60', 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': `${reset}` },
  });
  server.route('/emojis');
  await tab.run(() => octokit.request('GET /user'));
  assert.equal(await tab.run(() => octokit.request('GET /emojis').catch(({ cause }) => cause.code)), 'rate-limited');
  assertRequests(server, '/emojis', 0);
});

recipe('msw', 'mocks that start after the client see each attempt', async ({ server, tab }) => {
  has(await tab.json('/api/ping'), { data: { pong: true } });
  await tab.run(() => worker.start({ quiet: true }).then(() => {}));
  has(await tab.json(STATS), { data: SEVEN, attempts: 2 });
  assertRequests(server, STATS, 0);
});
