// The one policy that cannot wait for the core is how long to wait for it. This is only an estimate of
// `timeout.total`: the core applies the exact deadline, counted from when the call was made.
import type { ClientConfig, Policy } from '../generated/options.js';
import type { ResilientInit } from '../types.js';

const DEFAULT_TOTAL: number = 30_000;
/** A longer delay would fire at once. */
const LONGEST_DELAY: number = 0x7fff_ffff;
const UNITS: Record<string, number> = { '': 1, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** The call's own limit, else the shortest among the rules that fit it, else that of the defaults. */
export function longestWait(config?: ClientConfig, input: RequestInfo = '', init: ResilientInit = {}): number {
  const request: Partial<Request> = Object(input);
  const method: string = String(init.method ?? request.method ?? 'GET');
  const rules: (Policy | undefined)[] = Object.entries(config?.endpoints ?? {}).flatMap(
    ([key, rule]: [string, Policy | undefined]): (Policy | undefined)[] =>
      fits(key, method, request.url ?? String(input)) ? [rule] : [],
  );
  for (const policies of [[init.policy], rules, [config?.defaults]]) {
    const totals: number[] = policies.map(totalOf).filter((total: number): boolean => total > 0);
    if (totals.length > 0) return Math.min(...totals, LONGEST_DELAY);
  }
  return DEFAULT_TOTAL;
}

function fits(key: string, method: string, url: string): boolean {
  const [, methods, pattern = '']: (string | undefined)[] = key.trim().match(/^(?:([a-z| ]+)\s)?(.*?)\/?$/is) ?? [];
  const path: string = pattern
    .replace(/[.+?^${}()|[\]\\]/g, '\\$&')
    .replace(/\/:[^/]+/g, '/[^/]+')
    .replace(/\*/g, '.*');
  const fitsMethod: boolean = methods?.toUpperCase().split(/\W+/).includes(method.toUpperCase()) ?? true;
  return fitsMethod && new RegExp(`${path}/?$`).test(`/${url.replace(/[?#].*/s, '')}`);
}

/** NaN where the policy does not say. */
function totalOf(policy: Pick<Policy, 'timeout'> | undefined): number {
  const timeout: Policy['timeout'] = policy?.timeout;
  const total: unknown = typeof timeout === 'boolean' ? timeout : timeout?.total;
  if (total === false) return Infinity;
  const unit: string = String(total).match(/(ms|[smhd])\s*$/)?.[1] ?? '';
  return Number.parseFloat(String(total)) * (UNITS[unit] as number);
}
