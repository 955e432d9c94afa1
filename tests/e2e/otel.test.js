import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { assert, QUICK, scenario } from '../support/index.js';

const checkout = join(import.meta.dirname, '../..');
const outdir = mkdtempSync(join(tmpdir(), 'otel-'));
process.on('exit', () => rmSync(outdir, { recursive: true }));
const adapter = join(process.env.RESILIENT_FETCH_PACKAGE ?? checkout, 'dist/otel.js');
const contents = [adapter, '@opentelemetry/api', '@opentelemetry/sdk-trace']
  .map((module) => `export * from ${JSON.stringify(module)};`)
  .join('\n');
const stdin = { contents, resolveDir: checkout };
await build({ stdin, outdir, bundle: true, format: 'esm', nodePaths: [join(checkout, 'node_modules')] });

const mounts = { '/otel/': outdir };

scenario("in a page, a call's attempts are traced under the span that made it", { mounts }, async ({ server, tab }) => {
  server.route('/api/ping', { status: 503, times: 1 });
  await tab.useClient({ defaults: QUICK });
  const links = await tab.run(async () => {
    const otel = await load('/otel/stdin.js');
    const exporter = new otel.InMemorySpanExporter();
    const tracerProvider = new otel.TracerProvider({ spanProcessors: [new otel.SimpleSpanProcessor({ exporter })] });
    otel.context.setGlobalContextManager(new otel.StackContextManager().enable());
    otel.instrument(api, { tracerProvider });
    await tracerProvider.getTracer('app').startActiveSpan('click', (span) => api('/api/ping').then(() => span.end()));
    const spans = exporter.getFinishedSpans();
    const nameOf = (context) => spans.find((span) => span.spanContext().spanId === context?.spanId)?.name ?? 'root';
    return spans.map((span) => `${nameOf(span.parentSpanContext)} > ${span.name}`);
  });
  const attempt = 'resilient-fetch call > GET';
  assert.deepEqual(links, [attempt, attempt, 'click > resilient-fetch call', 'root > click']);
});
