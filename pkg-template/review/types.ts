export type Severity = 'high' | 'medium' | 'low';

/** How one kind of call is protected. The five columns are words, with names as Markdown code spans. */
export interface ReviewRow {
  /** The method and the pattern, such as `GET /stats/:repo`, or `any other GET`. */
  call: string;
  /** An endpoint rule names it, the client has been seen to make it, or it stands for all that `defaults` covers. */
  basis: 'rule' | 'seen' | 'defaults';
  /** Absent where each of its routes is a dependency of its own. */
  dependency: string | undefined;
  timeout: string;
  retry: string;
  idempotent: string;
  breaker: string;
  degradation: string;
}

/** Something that the checklist asks for and the configuration lacks. */
export interface Gap {
  /** The name of the check, as the `ignore` option takes it. */
  check: string;
  severity: Severity;
  /** The `call` of each row that it concerns. Empty if it is about the client as a whole. */
  calls: string[];
  problem: string;
  consequence: string;
  fix: string;
}

/** What follows if a dependency takes requests and never answers. */
export interface Cascade {
  /** Absent where each route of `calls` is a dependency of its own. */
  dependency: string | undefined;
  calls: string[];
  /** Milliseconds, fallbacks included. `Infinity` if there is no limit. */
  longestWait: number;
  /** How many requests one call sends, a hedge included, unless the breaker or the retry budget stops it sooner. */
  requestsPerCall: number;
  /** How long callers wait. */
  wait: string;
  /** How many connections it holds. */
  connections: string;
  /** What else suffers. */
  spread: string;
  userSees: string;
}

export interface Review {
  name: string;
  rows: ReviewRow[];
  /** The most severe first. */
  gaps: Gap[];
  cascade: Cascade[];
  /** What could not be judged from what was given. */
  unchecked: string[];
  /** All of the above as one document. */
  markdown: string;
}
