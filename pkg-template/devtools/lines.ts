import type { OutboxEntry } from '../outbox/types.js';
import type { CopyLabel } from './copies.js';
import { duration, roughly, size } from './format.js';
import type { Mark } from './history.js';
import type { Line } from './listing.js';

export function markLine({ event, tone, result }: Mark): Line {
  const line: Line = { method: event.method, url: event.url, detail: 'not sent', tone, tag: result };
  if (event.type === 'attempt') return { ...line, detail: `try ${event.attempt}, ${duration(event.duration)}` };
  return event.type === 'degraded' ? { ...line, detail: event.reason } : line;
}

export function copyLine({ method, resource, savedAt, size: bytes }: CopyLabel): Line {
  return { method, url: resource, detail: size(bytes), tone: 'idle', tag: `${roughly(Date.now() - savedAt)} old` };
}

export function entryLine({ method, url, state, status, problem, nextAttemptAt }: OutboxEntry): Line {
  const wait: number = state === 'pending' ? (nextAttemptAt ?? 0) - Date.now() : 0;
  const detail: string = [status ?? problem, wait > 0 && `next in ${roughly(wait)}`].filter(Boolean).join(', ');
  return { method, url, detail, tone: state === 'pending' ? 'warn' : 'bad', tag: state };
}
