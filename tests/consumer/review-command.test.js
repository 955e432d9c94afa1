import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { marked } from 'marked';
import { assert, has } from '../support/index.js';
import { checkout, createApp, execute, fromTestScript, outcomeOf } from './app.js';

const app = await createApp();
const shop = join(import.meta.dirname, 'fixtures/shop.json');

function run(...args) {
  const command = [join(app, 'node_modules/.bin/resilient-fetch'), ...args];
  return outcomeOf(fromTestScript('RESILIENT_FETCH_NODE'), command, { cwd: app, timeout: 60_000 });
}

function reviewFile(name, content, ...flags) {
  writeFileSync(join(app, name), content);
  return run('review', name, ...flags);
}

const callsIn = ({ stdout }) => JSON.parse(stdout).rows.map(({ call }) => call);

test('npx finds the command, and --help explains it', async () => {
  const { stdout } = await execute('npx', ['--offline', 'resilient-fetch', 'review', '--help'], { cwd: app });
  assert.match(stdout, /^Usage: resilient-fetch review .*--fail-on.*--json/s);
});

test('a JSON file with a relative baseUrl gives the report that the manual shows', async () => {
  const { code, stdout } = await run('review', shop, '--budget', '5s');
  assert.equal(code, 0);
  assert.doesNotMatch(stdout, /invalid/);
  const [, excerpt] = readFileSync(join(checkout, 'docs/review.md'), 'utf8').match(/^```text\n(.*?)^```/ms);
  const lines = stdout.split('\n');
  for (const line of excerpt.split('\n').filter((line) => line !== '...')) assert.ok(lines.includes(line), line);
});

test('--fail-on exits with 1 only for gaps at or above that severity', async () => {
  has(await run('review', shop, '--fail-on', 'high'), { code: 1, stderr: 'resilient-fetch: 1 gap at or above high\n' });
  has(await run('review', shop, '--fail-on', 'high', '--ignore', 'retried-without-key'), { code: 0, stderr: '' });
  has(await run('review', shop, '--fail-on', 'medium', '--ignore', 'retried-without-key'), { code: 1 });
  has(await run('review', shop, '--fail-on', 'low', '--ignore', 'retried-without-key,no-degraded-mode'), { code: 0 });
});

test('a module may export a configuration with functions, and what it logs stays out of --json', async () => {
  const module = `console.log('loading');
    export default { user: () => 7, endpoints: { '/me': { stale: { scope: 'user' }, fallback: () => null } } };`;
  const { stdout, stderr } = await reviewFile('with functions #1.js', module, '--json');
  has(JSON.parse(stdout).rows[0], { call: 'GET /me', degradation: "user's copy (24 h), then a function" });
  assert.equal(stderr, 'loading\n');
});

test('a module may export a client with a relative baseUrl, and leave a timer running', async () => {
  const module = `import { createClient } from 'resilient-fetch';
    export const api = createClient({ baseUrl: '/v1', endpoints: { 'PUT /cart': {} } });
    setInterval(() => {}, 1000);`;
  const { code, stdout } = await reviewFile('client.js', module, '--json');
  const { rows, gaps } = JSON.parse(stdout);
  has({ code, ...rows[0] }, { code: 0, call: 'PUT /cart', dependency: '/v1/cart' });
  assert.ok(gaps.some(({ check }) => check === 'unheard-breaker'));
});

test('CommonJS, a chosen export and JSON with a byte order mark are read', async () => {
  const config = JSON.stringify({ endpoints: { '/a': {} } });
  const results = [
    await reviewFile('old.cjs', `module.exports = ${config}`, '--json'),
    await reviewFile('two.js', `export const other = {}, shop = ${config}`, '--json', '--export', 'shop'),
    await reviewFile('windows.json', `\ufeff${config}\r\n`, '--json'),
  ];
  for (const result of results) assert.equal(callsIn(result)[0], 'GET /a');
});

test('a report that outgrows the pipe arrives whole', async () => {
  const endpoints = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`/page-${index}`, {}]));
  assert.equal(callsIn(await reviewFile('many.json', JSON.stringify({ endpoints }), '--json')).length, 302);
});

test('names with pipes, markup or line breaks stay text when the Markdown is rendered', async () => {
  const name = 'a|b \\| `c` <img src=x> **d**\n# e [f](g)';
  const config = { name, defaults: { dependency: name }, endpoints: { 'GET|HEAD /x|y/_z_/*': {} } };
  const html = marked.parse((await reviewFile('markup.json', JSON.stringify(config))).stdout);
  assert.doesNotMatch(html, /<(img|a|h1|em)\b|<strong>d/);
  const cells = html.match(/<tr>.*?<\/tr>/gs).map((row) => row.match(/<t[dh]>.*?<\/t[dh]>/g));
  assert.deepEqual(cells.map((row) => row.at(-1)).slice(1), Array(4).fill('<td>none</td>'));
  assert.match(cells[1][4], /<code> ?a\|b .*`c` &lt;img src=x&gt; \*\*d\*\*\\n# e \[f\]\(g\) ?<\/code>/);
});

const BAD_FILES = [
  ['typo.json', '{ "endpoints": { "/a": { "retyr": false } } }', /endpoints\['\/a'\]\.retyr is not an option/],
  ['comma.json', '{\r\n  "name": "shop",\r\n}', /not valid JSON: .* at line 3\. For comments, trailing commas/],
  ['comment.json', '//\n{}', /not valid JSON: Unexpected token '\/'.*For comments/],
  ['unquoted.json', '{ "headers": { "x-key": SECRET } }', /not valid JSON: Unexpected token 'S'\. For comments/],
  ['empty.json', '', /not valid JSON/],
  ['list.json', '[]', /the configuration must be a plain object/],
  ['wide.json', Buffer.from('\ufeff{}', 'utf16le'), /not UTF-8/],
  ['throws.js', 'throw new Error("API_URL is not set")', /in Node, with no bundler, failed: API_URL is not set/],
  ['syntax.js', 'export default {', /in Node, with no bundler, failed: SyntaxError/],
  ['silent.js', 'const config = {};', /exports no configuration/],
  ['silent.cjs', 'const config = {};', /exports no configuration/],
  ['several.js', 'export const a = {}, b = {};', /pick one with --export: a, b/],
  ['factory.js', 'export default () => ({});', /the configuration must be a plain object/],
];

for (const [name, content, cause] of BAD_FILES) {
  test(`${name} is refused with its name and the cause`, async () => {
    const { code, stdout, stderr } = await reviewFile(name, content);
    assert.deepEqual({ code, stdout }, { code: 2, stdout: '' });
    assert.ok(stderr.startsWith(`resilient-fetch: ${name}: `), stderr);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /\n\s+at /);
  });
}

test('wrong arguments are refused with what is accepted', async () => {
  for (const [args, cause] of [
    [[], /the only command is "review"/],
    [['review'], /takes one file/],
    [['review', 'absent.json'], /absent\.json: there is no such file/],
    [['review', '.'], /is a folder/],
    [['review', shop, '--fail-on', 'grave'], /--fail-on must be one of: high, medium, low/],
    [['review', shop, '--budget', 'soon'], /--budget must be milliseconds/],
    [['review', shop, '--ignore', 'all'], /--ignore must be one of: retried-without-key/],
    [['review', shop, '--jsno'], /Unknown option '--jsno'/],
  ]) {
    const { code, stderr } = await run(...args);
    assert.equal(code, 2);
    assert.match(stderr, cause);
  }
});
