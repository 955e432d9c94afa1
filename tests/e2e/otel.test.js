import { join } from 'node:path';
import { bundle } from '../support/bundle.js';
import { assert, QUICK, scenario } from '../support/index.js';

const adapter = join(process.env.RESILIENT_FETCH_PACKAGE ?? join(import.meta.dirname, '../..'), 'dist/otel.js');
const mounts = { '/otel.js': await bundle(adapter, '@opentelemetry/api', '@opentelemetry/sdk-trace') };

const CLIENTS = {
  'the main entry point': () => {},
  slim: async () => void Object.assign(globalThis, await load('/dist/slim.js')),
  'no WebAssembly': () => delete globalThis.WebAssembly,
};

/** Makes two calls from within spans: one in the client's first tick, when its core may be loading, and one later. */
async function traceTwoCalls(defaults) {
  const otel = await load('/otel.js');
  const exporter = new otel.InMemorySpanExporter();
  const tracerProvider = new otel.TracerProvider({ spanProcessors: [new otel.SimpleSpanProcessor({ exporter })] });
  otel.context.setGlobalContextManager(new otel.StackContextManager().enable());
  const client = createClient({ defaults });
  otel.instrument(client, { tracerProvider });
  for (const [name, path] of Object.entries({ load: '/api/stats', click: '/api/ping' })) {
    await tracerProvider.getTracer('app').startActiveSpan(name, (span) => client(path).then(() => span.end()));
  }
  const spans = exporter.getFinishedSpans();
  const nameOf = (context) => spans.find((span) => span.spanContext().spanId === context?.spanId)?.name ?? 'root';
  return spans.map((span) => `${nameOf(span.parentSpanContext)} > ${span.name}`);
}

for (const [client, prepare] of Object.entries(CLIENTS)) {
  scenario(`with ${client}, attempts are traced under their call and its caller`, { mounts }, async (stage) => {
    stage.server.route('/api/ping', { status: 503, times: 1 });
    await stage.tab.run(prepare);
    const attempt = 'resilient-fetch call > GET';
    assert.deepEqual(await stage.tab.run(traceTwoCalls, QUICK), [
      attempt,
      'load > resilient-fetch call',
      'root > load',
      attempt,
      attempt,
      'click > resilient-fetch call',
      'root > click',
    ]);
  });
}
