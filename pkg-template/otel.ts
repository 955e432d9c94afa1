import { type MeterProvider, metrics, type TracerProvider, trace } from '@opentelemetry/api';
import { type Internals, internals } from './internals.js';
import { Conventions } from './otel/conventions.js';
import { recordMetrics } from './otel/metrics.js';
import { recordSpans } from './otel/spans.js';
import type { Client } from './types.js';

export interface InstrumentOptions {
  /** Default: the global one. */
  tracerProvider?: TracerProvider | undefined;
  /** Default: the global one, which must be registered first. */
  meterProvider?: MeterProvider | undefined;
  /**
   * Gives the name under which a dependency is reported. A route with no rule is named by its path, so use this
   * where paths hold names or slugs that would each make a series of their own.
   * @example (name) => name.replace(/\/users\/[^/]+/, '/users/:name')
   */
  dependencyName?: ((name: string) => string) | undefined;
  /** The methods to report by name; any other is `_OTHER`. Default: those of the HTTP semantic conventions. */
  knownMethods?: readonly string[] | undefined;
}

const SCOPE: string = 'resilient-fetch';

/**
 * Reports a client's calls as OpenTelemetry spans and metrics. Returns the function that stops it.
 * @example const stop = instrument(api);
 */
export function instrument(client: Client, options: InstrumentOptions = {}): () => void {
  const inside: Internals | undefined = Object(client)[internals];
  if (!inside) throw new TypeError('resilient-fetch: instrument() takes a client, such as createClient() makes');
  const conventions: Conventions = new Conventions(options.knownMethods, options.dependencyName);
  const stops: (() => void)[] = [
    recordSpans(client, inside, (options.tracerProvider ?? trace).getTracer(SCOPE), conventions),
    recordMetrics(client, (options.meterProvider ?? metrics).getMeter(SCOPE), conventions),
  ];
  return (): void => {
    for (const stop of stops) stop();
  };
}
