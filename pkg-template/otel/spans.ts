import {
  type Attributes,
  type Context,
  context,
  diag,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api';
import type { AttemptEvent, CallEvent, ResilienceEvent } from '../events.js';
import type { CallWatcher, Internals } from '../internals.js';
import type { Client } from '../types.js';
import { type Conventions, defined } from './conventions.js';

interface Traced {
  span: Span;
  parent: Context;
  startTime: number;
}

/** A request can outlive its call, when a saved copy answered that. So many ended calls are kept for its sake. */
const MOST_ENDED: number = 100;

/** One internal span for each call, and under it one HTTP client span for each attempt. */
export function recordSpans(client: Client, inside: Internals, tracer: Tracer, conventions: Conventions): () => void {
  const running: Map<number, Traced> = new Map();
  const ended: Map<number, Traced> = new Map();

  // In a browser the context does not follow promises, so only now is the active one the caller's.
  function start(call: number): void {
    const startTime: number = Date.now();
    try {
      const span: Span = tracer.startSpan('resilient-fetch call', { startTime });
      running.set(call, { span, parent: trace.setSpan(context.active(), span), startTime });
    } catch (error: unknown) {
      // A faulty sampler or span processor must not cost the request.
      diag.error('resilient-fetch: starting a span failed', error);
    }
  }

  function recordAttempt(event: AttemptEvent): void {
    const traced: Traced | undefined = running.get(event.call) ?? ended.get(event.call);
    const isKnown: boolean = conventions.isKnown(event.method);
    const attributes: Attributes = defined({
      ...conventions.attempt(event),
      ...conventions.dependency(event.dependency),
      'url.full': event.url,
      'http.request.method_original': isKnown ? undefined : event.method,
      'http.request.resend_count': event.attempt - 1 || undefined,
      'resilient_fetch.aborted': event.aborted || undefined,
    });
    const startTime: number = Math.max(Date.now() - event.duration, traced?.startTime ?? 0);
    const name: string = isKnown ? event.method : 'HTTP';
    const parent: Context = traced?.parent ?? ROOT_CONTEXT;
    end(tracer.startSpan(name, { kind: SpanKind.CLIENT, startTime, attributes }, parent), attributes);
  }

  function endCall(event: CallEvent): void {
    const traced: Traced | undefined = running.get(event.call);
    if (!traced) return;
    running.delete(event.call);
    ended.set(event.call, traced);
    if (ended.size > MOST_ENDED) ended.delete(ended.keys().next().value as number);
    const attributes: Attributes = defined({
      ...conventions.call(event),
      'url.full': event.url,
      'resilient_fetch.attempts': event.attempts,
      'resilient_fetch.outcome': event.outcome,
      'resilient_fetch.aborted': event.aborted || undefined,
    });
    end(traced.span.setAttributes(attributes), attributes);
  }

  const unsubscribe: () => void = client.on('*', (event: ResilienceEvent): void => {
    if (event.type === 'attempt') recordAttempt(event);
    else if (event.type === 'call') endCall(event);
    else if ('call' in event && event.call !== undefined) {
      running.get(event.call)?.span.addEvent(`resilient_fetch.${event.type}`, detailsOf(event), Date.now());
    }
  });
  const watcher: CallWatcher = { start, bind: <Work>(work: Work): Work => context.bind(context.active(), work) };
  inside.callWatchers.add(watcher);

  return (): void => {
    unsubscribe();
    inside.callWatchers.delete(watcher);
    for (const { span } of running.values()) span.end(Date.now());
    running.clear();
    ended.clear();
  };
}

function end(span: Span, attributes: Attributes): void {
  if ('error.type' in attributes) span.setStatus({ code: SpanStatusCode.ERROR });
  span.end(Date.now());
}

/** An event's own fields, less those that its span already has. */
function detailsOf(event: ResilienceEvent): Attributes {
  const details: Attributes = {};
  for (const [field, value] of Object.entries(event)) {
    const name: string = field.replace(/[A-Z]/g, '_$&').toLowerCase();
    if (!['type', 'dependency', 'call', 'method', 'url'].includes(field)) details[`resilient_fetch.${name}`] = value;
  }
  return defined(details);
}
