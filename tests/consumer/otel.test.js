import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { context, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import { startServer } from '../../www/server/index.js';
import { until } from '../support/page/until.js';
import { createApp, fromTestScript, lend, runInNode } from './app.js';

const app = await createApp(fromTestScript('RESILIENT_FETCH_TARBALL'));
lend(app, '@opentelemetry');
writeFileSync(join(app, 'both.js'), `export * from 'resilient-fetch'; export * from 'resilient-fetch/otel';`);
const { createClient, instrument } = await import(join(app, 'both.js'));
context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
const has = assert.partialDeepStrictEqual;

class OnDemandReader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

async function setUp(t, defaults = {}, options = {}) {
  const server = await startServer();
  const [exporter, reader] = [new InMemorySpanExporter(), new OnDemandReader()];
  const tracerProvider = new TracerProvider({ spanProcessors: [new SimpleSpanProcessor({ exporter })] });
  const api = createClient({
    name: t.name,
    baseUrl: server.origin,
    defaults: { retry: { baseDelay: 1 }, ...defaults },
  });
  const stop = instrument(api, { tracerProvider, meterProvider: new MeterProvider({ readers: [reader] }), ...options });
  t.after(() => {
    api.close();
    return server.close();
  });
  const spans = (kind) => exporter.getFinishedSpans().filter((span) => span.kind === kind);
  return {
    server,
    api,
    stop,
    tracerProvider,
    attempts: () => spans(SpanKind.CLIENT),
    calls: () => spans(SpanKind.INTERNAL).filter(({ name }) => name === 'resilient-fetch call'),
    async metric(name) {
      const { scopeMetrics } = (await reader.collect()).resourceMetrics;
      return scopeMetrics[0].metrics.find(({ descriptor }) => descriptor.name === name);
    },
  };
}

const parentOf = (span) => span.parentSpanContext?.spanId;
const idOf = (span) => span.spanContext().spanId;
const points = ({ dataPoints }) => dataPoints.map(({ attributes, value }) => ({ ...attributes, value }));

test('each attempt is an HTTP client span under its call, with no query in it', async (t) => {
  const { server, api, attempts, calls } = await setUp(t);
  server.route('/stats', [{ status: 503 }, { delay: 30 }]);
  await api.json('/stats?token=secret');
  const common = {
    'http.request.method': 'GET',
    'server.address': '127.0.0.1',
    'server.port': Number(new URL(server.origin).port),
    'url.full': `${server.origin}/stats`,
    'resilient_fetch.dependency': `${server.origin}/stats`,
  };
  const [call] = calls();
  assert.deepEqual(
    attempts().map((span) => [span.name, span.status.code, parentOf(span), span.attributes]),
    [
      ['GET', SpanStatusCode.ERROR, idOf(call), { ...common, 'http.response.status_code': 503, 'error.type': '503' }],
      [
        'GET',
        SpanStatusCode.UNSET,
        idOf(call),
        { ...common, 'http.response.status_code': 200, 'http.request.resend_count': 1 },
      ],
    ],
  );
  const [seconds, nanoseconds] = attempts()[1].duration;
  assert.ok(seconds * 1000 + nanoseconds / 1e6 >= 25);
  has(call.attributes, { 'resilient_fetch.attempts': 2, 'resilient_fetch.source': 'network' });
  assert.equal(call.status.code, SpanStatusCode.UNSET);
  has(call.events[0], { name: 'resilient_fetch.retry', attributes: { 'resilient_fetch.status': 503 } });
  assert.equal(server.requests('/stats')[0].headers.traceparent, undefined);
});

test("calls made at once each go under their own caller's span, refused ones too", async (t) => {
  const { api, calls, tracerProvider } = await setUp(t);
  api.breaker('/api/isolated').isolate();
  const paths = ['/api/ping', '/api/stats', '/api/isolated'];
  const callers = paths.map((path) => tracerProvider.getTracer('app').startSpan(path));
  const under = (span, path) => context.with(trace.setSpan(context.active(), span), () => api.json(path));
  await Promise.allSettled(paths.map((path, index) => under(callers[index], path)));
  const callTo = (path) => calls().find(({ attributes }) => attributes['url.full'].endsWith(path));
  assert.deepEqual(paths.map(callTo).map(parentOf), callers.map(idOf));
  has(callTo('/api/isolated'), {
    status: { code: SpanStatusCode.ERROR },
    attributes: { 'error.type': 'circuit-open' },
  });
});

for (const entry of ['resilient-fetch', 'resilient-fetch/slim']) {
  test(`without wasm, calls made while ${entry} loads each go under their own caller's span`, async (t) => {
    const server = await startServer();
    t.after(server.close);
    async function traceFirstCalls(entry, url) {
      const { context } = await import('@opentelemetry/api');
      const { AsyncLocalStorageContextManager } = await import('@opentelemetry/context-async-hooks');
      const { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } = await import('@opentelemetry/sdk-trace');
      const [{ createClient }, { instrument }] = [await import(entry), await import('resilient-fetch/otel')];
      context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
      const exporter = new InMemorySpanExporter();
      const tracerProvider = new TracerProvider({ spanProcessors: [new SimpleSpanProcessor({ exporter })] });
      // Node's own fetch needs all of WebAssembly at first, and the rest of it later.
      await fetch(url);
      delete WebAssembly.Module;
      delete WebAssembly.instantiateStreaming;
      console.warn = () => {};
      const api = createClient();
      instrument(api, { tracerProvider });
      const callAs = (name) =>
        tracerProvider.getTracer('app').startActiveSpan(name, (span) => api.json(url).then(() => span.end()));
      await Promise.all(['ann', 'bob'].map(callAs));
      const spans = exporter.getFinishedSpans();
      const parentOf = (child) => spans.find((span) => span.spanContext().spanId === child.parentSpanContext?.spanId);
      const lineage = (span) => (span ? [...lineage(parentOf(span)), span.name] : []);
      return spans.filter(({ name }) => name === 'GET').map(lineage);
    }
    assert.deepEqual((await runInNode(app, traceFirstCalls, entry, `${server.origin}/api/ping`)).sort(), [
      ['ann', 'resilient-fetch call', 'GET'],
      ['bob', 'resilient-fetch call', 'GET'],
    ]);
  });
}

test('a substitute fails the attempt and not the call, and is counted', async (t) => {
  const { server, api, attempts, calls, metric } = await setUp(t, { retry: false, fallback: { json: [] } });
  server.route('/search', { reset: 'before' });
  await api.json('/search');
  has(attempts()[0], { status: { code: SpanStatusCode.ERROR }, attributes: { 'error.type': 'network' } });
  has(calls()[0], { status: { code: SpanStatusCode.UNSET }, attributes: { 'resilient_fetch.source': 'fallback' } });
  has(points(await metric('resilient_fetch.degraded')), [{ 'resilient_fetch.reason': 'network', value: 1 }]);
});

test("a caller's abort is no error", async (t) => {
  const { server, api, attempts, calls } = await setUp(t);
  server.route('/slow', { hang: true });
  const controller = new AbortController();
  const call = api('/slow', { signal: controller.signal });
  await until(() => server.requests('/slow').length === 1);
  controller.abort();
  await assert.rejects(call);
  for (const span of [attempts()[0], calls()[0]]) {
    has(span, { status: { code: SpanStatusCode.UNSET }, attributes: { 'resilient_fetch.aborted': true } });
    assert.equal(span.attributes['error.type'], undefined);
  }
});

test('a request that outlives its call still goes under it', async (t) => {
  const { server, api, attempts, calls } = await setUp(t, { stale: { scope: 'public', after: 0, storage: 'memory' } });
  const { promise: hold, resolve: release } = Promise.withResolvers();
  server.route('/stats', [{}, { hold }]);
  await api.json('/stats');
  has(await api.json('/stats'), { source: 'cache' });
  release();
  await until(() => attempts().length === 2);
  assert.deepEqual(attempts().map(parentOf), calls().map(idOf));
});

test('a method that the conventions do not know is _OTHER, unless it is listed', async (t) => {
  const [plain, listed] = [await setUp(t), await setUp(t, {}, { knownMethods: ['PURGE'] })];
  for (const { api } of [plain, listed]) await api('/api/ping', { method: 'PURGE' });
  const attributes = { 'http.request.method': '_OTHER', 'http.request.method_original': 'PURGE' };
  has(plain.attempts()[0], { name: 'HTTP', attributes });
  has(listed.attempts()[0], { name: 'PURGE', attributes: { 'http.request.method': 'PURGE' } });
});

test('request durations are a histogram in seconds, with no URL among its attributes', async (t) => {
  const { server, api, metric } = await setUp(t);
  server.route('/stats', { delay: 30 });
  const heard = Promise.withResolvers();
  api.on('attempt', heard.resolve);
  await api.json('/stats');
  const { descriptor, dataPoints } = await metric('http.client.request.duration');
  const [{ attributes, value }] = dataPoints;
  assert.deepEqual([descriptor.unit, value.sum], ['s', (await heard.promise).duration / 1000]);
  assert.deepEqual([value.buckets.boundaries[0], value.buckets.boundaries.at(-1)], [0.005, 10]);
  const names = ['http.request.method', 'http.response.status_code', 'server.address', 'server.port'];
  assert.deepEqual(Object.keys(attributes).sort(), names);
});

test('a breaker that opens shows in the metrics until it closes, under the chosen name', async (t) => {
  const policy = { retry: false, breaker: { failures: 1, coolDown: '10m' } };
  const { server, api, metric } = await setUp(t, policy, { dependencyName: () => 'users' });
  server.route('/api/alice', { status: 500 });
  await api.json('/api/ping');
  await api('/api/alice');
  await assert.rejects(api('/api/alice'));
  const users = { 'resilient_fetch.dependency': 'users', value: 1 };
  assert.deepEqual(points(await metric('resilient_fetch.breaker.open')), [users]);
  assert.deepEqual(points(await metric('resilient_fetch.breaker.changes')), [
    { ...users, 'resilient_fetch.state': 'open' },
  ]);
  assert.deepEqual(points(await metric('resilient_fetch.refusals')), [
    { ...users, 'resilient_fetch.code': 'circuit-open' },
  ]);
  api.breaker('/api/alice').reset();
  assert.deepEqual(points(await metric('resilient_fetch.breaker.open')), [{ ...users, value: 0 }]);
});

test('stopping ends the spans of calls in flight, and records nothing more', async (t) => {
  const { api, stop, attempts, calls } = await setUp(t);
  const inFlight = api.json('/api/ping');
  stop();
  await inFlight;
  await api.json('/api/ping');
  assert.deepEqual([calls().length, attempts().length], [1, 0]);
});

test('with no providers given, the global tracer provider is used', async (t) => {
  const { api, stop, tracerProvider, attempts } = await setUp(t);
  stop();
  trace.setGlobalTracerProvider(tracerProvider);
  instrument(api);
  await api.json('/api/ping');
  assert.equal(attempts().length, 1);
});

test('a span processor that throws costs no request', async (t) => {
  const faulty = {
    onStart({ name }) {
      if (name === 'resilient-fetch call') throw new Error('A bug in a span processor');
    },
    onEnd() {},
  };
  const { api } = await setUp(t, {}, { tracerProvider: new TracerProvider({ spanProcessors: [faulty] }) });
  has(await api.json('/api/ping'), { data: { pong: true } });
});

test('anything but a client is refused', () => {
  assert.throws(() => instrument(fetch), /instrument\(\) takes a client/);
});
