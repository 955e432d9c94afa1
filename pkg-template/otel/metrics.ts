import type { Attributes, Counter, Histogram, Meter, Observable, ObservableResult } from '@opentelemetry/api';
import type { ResilienceEvent } from '../events.js';
import type { Client } from '../types.js';
import type { Conventions } from './conventions.js';

/** The buckets that the semantic conventions advise, in seconds. */
const BUCKETS: number[] = [0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10];

/** For each type of event that is counted: the counter's name and description, and the fields that it is split by. */
const COUNTERS: [type: ResilienceEvent['type'], name: string, description: string, ...fields: string[]][] = [
  ['retry', 'retries', 'Retries that were scheduled.', 'code'],
  ['hedge', 'hedges', 'Second copies of slow reads.'],
  ['refused', 'refusals', 'Attempts refused before they were sent.', 'code'],
  ['pause', 'pauses', 'Pauses that a server asked for.'],
  ['breaker', 'breaker.changes', 'Changes of a circuit breaker, by the state entered.', 'state'],
  ['degraded', 'degraded', 'Calls answered with a substitute.', 'source', 'reason'],
  ['storage', 'storage.faults', 'Copies that were not saved, read or dropped.', 'reason'],
];

export function recordMetrics(client: Client, meter: Meter, conventions: Conventions): () => void {
  const histogram = (name: string, description: string, buckets: number[]): Histogram =>
    meter.createHistogram(name, { description, unit: 's', advice: { explicitBucketBoundaries: buckets } });
  const requests: Histogram = histogram('http.client.request.duration', 'Duration of HTTP client requests.', BUCKETS);
  const calls: Histogram = histogram('resilient_fetch.call.duration', 'How long callers waited.', [...BUCKETS, 30, 60]);

  const stops: (() => void)[] = [
    client.on('*', (event: ResilienceEvent): void => {
      if (event.type === 'attempt') requests.record(event.duration / 1000, conventions.attempt(event));
      if (event.type === 'call') calls.record(event.duration / 1000, conventions.call(event));
    }),
    observeBreakers(client, meter, conventions),
  ];
  for (const [type, name, description, ...fields] of COUNTERS) {
    const counter: Counter = meter.createCounter(`resilient_fetch.${name}`, { description, unit: '{event}' });
    const count = (event: ResilienceEvent): void => {
      const attributes: Attributes = conventions.dependency(event.dependency);
      for (const field of fields) attributes[`resilient_fetch.${field}`] = Reflect.get(event, field);
      counter.add(1, attributes);
    };
    stops.push(client.on(type, count));
  }
  return (): void => {
    for (const stop of stops) stop();
  };
}

/** A sum and not a gauge, so that adding it up over users says how many of them are cut off. */
function observeBreakers(client: Client, meter: Meter, conventions: Conventions): () => void {
  const open: Observable = meter.createObservableUpDownCounter('resilient_fetch.breaker.open', {
    description: '1 while a circuit breaker is open or half-open, else 0.',
    unit: '{breaker}',
  });
  const observe = (result: ObservableResult): void => {
    const states: [string, { breaker: string }][] = Object.entries(client.snapshot());
    // Of dependencies that are reported under one name the last counts, so those that are open go last.
    for (const isOpen of [false, true]) {
      for (const [name, { breaker }] of states) {
        if ((breaker !== 'closed') === isOpen) result.observe(Number(isOpen), conventions.dependency(name));
      }
    }
  };
  open.addCallback(observe);
  return (): void => open.removeCallback(observe);
}
