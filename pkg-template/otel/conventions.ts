import type { Attributes } from '@opentelemetry/api';
import type { AttemptEvent, CallEvent } from '../events.js';

const KNOWN_METHODS: readonly string[] = 'CONNECT DELETE GET HEAD OPTIONS PATCH POST PUT QUERY TRACE'.split(' ');
const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443 };

/** Events as attributes, by the semantic conventions for HTTP clients. All of these suit metrics: none holds a URL. */
export class Conventions {
  readonly #knownMethods: readonly string[];
  readonly #rename: (name: string) => string;

  constructor(knownMethods: readonly string[] = KNOWN_METHODS, rename: (name: string) => string = String) {
    this.#knownMethods = knownMethods;
    this.#rename = rename;
  }

  dependency(name: string): Attributes {
    return { 'resilient_fetch.dependency': this.#rename(name) };
  }

  isKnown(method: string): boolean {
    return this.#knownMethods.includes(method);
  }

  attempt(event: AttemptEvent): Attributes {
    const { hostname, port, protocol }: URL = new URL(event.url);
    return defined({
      ...this.#method(event),
      'server.address': hostname.replace(/^\[|\]$/g, '') || undefined,
      'server.port': Number(port) || DEFAULT_PORTS[protocol],
      // An opaque response has the status 0, which no server sent.
      'http.response.status_code': event.status || undefined,
      'error.type': errorType(event),
    });
  }

  call(event: CallEvent): Attributes {
    const isSubstitute: boolean = event.source === 'cache' || event.source === 'fallback';
    return defined({
      ...this.#method(event),
      ...this.dependency(event.dependency),
      'resilient_fetch.source': event.source,
      // A call that got a substitute has not failed its caller.
      'error.type': isSubstitute ? undefined : errorType(event),
    });
  }

  #method({ method }: AttemptEvent | CallEvent): Attributes {
    return { 'http.request.method': this.isKnown(method) ? method : '_OTHER' };
  }
}

/** An abort has no code, and the conventions do not count it as an error either. */
function errorType({ code, status }: AttemptEvent | CallEvent): string | undefined {
  return code === 'http' ? String(status) : code;
}

export function defined(attributes: Attributes): Attributes {
  return Object.fromEntries(
    Object.entries(attributes).filter(([, value]: [string, unknown]): boolean => value !== undefined),
  );
}
