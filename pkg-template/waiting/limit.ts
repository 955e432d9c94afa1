// The one policy that cannot wait for the core is how long to wait for it. So `timeout.total` is worked out here too,
// and tests/e2e/waiting-limit.test.js holds this to what the core does.
import type { ClientConfig, Policy } from '../generated/options.js';
import type { ResilientInit } from '../types.js';

type Timed = Pick<Policy, 'timeout'> | undefined;
type Ranked = [rank: string, policy: Timed];

const DEFAULT_TOTAL: number = 30_000;
/** A longer delay would fire at once. */
const LONGEST_DELAY: number = 0x7fff_ffff;
const UNITS: Record<string, number> = { '': 1, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export function longestWait(config?: ClientConfig, input: RequestInfo = '', init: ResilientInit = {}): number {
  const request: Partial<Request> = Object(input);
  const method: string = String(init.method ?? request.method ?? 'GET').toUpperCase();
  const path: string[] = segmentsOf(request.url ?? String(input), config?.baseUrl);
  const rules: Timed[] = Object.entries(config?.endpoints ?? {})
    .map(([key, rule]: [string, Timed]): Ranked => [rankOf(key, method, path, config?.baseUrl), rule])
    .filter(([rank]: Ranked): string => rank)
    .sort(([one]: Ranked, [other]: Ranked): number => Number(one > other) - Number(one < other))
    .map(([, rule]: Ranked): Timed => rule);
  let isOn: boolean = true;
  let total: unknown;
  for (const policy of [config?.defaults, ...rules, init.policy]) {
    if (policy?.timeout !== undefined) isOn = policy.timeout !== false;
    total = Object(policy?.timeout).total ?? total;
  }
  if (!isOn || total === false) return LONGEST_DELAY;
  const unit: string = String(total).match(/(ms|[smhd])\s*$/)?.[1] ?? '';
  return Math.min(Number.parseFloat(String(total)) * (UNITS[unit] as number) || DEFAULT_TOTAL, LONGEST_DELAY);
}

/** Text that sorts later the more specific the key is, and is empty if the key does not match. */
function rankOf(key: string, method: string, path: string[], base: string | undefined): string {
  const [, names, pattern = '']: (string | undefined)[] = key.trim().match(/^(?:([a-z|\s]+)\s)?(.*)/is) ?? [];
  const methods: string[] | undefined = names?.toUpperCase().match(/\w+/g) ?? undefined;
  if (methods?.includes(method) === false) return '';
  const breadth: number = methods ? 99 - methods.length : 10;
  let rank: string = '';
  for (const segment of segmentsOf(pattern, base)) {
    const given: string | undefined = path[rank.length];
    if (segment === '*') return `${rank}0${breadth}`;
    if (!given || (segment[0] !== ':' && unescape(segment) !== unescape(given))) return '';
    rank += segment[0] === ':' ? 1 : 2;
  }
  return rank.length === path.length ? `${rank}1${breadth}` : '';
}

/** The scheme, the host and the path's segments, still percent-encoded. */
function segmentsOf(reference: string, base: string = ''): string[] {
  const text: string = reference.trim();
  const joined: string = /^([a-z][\w+.-]*:|\/\/)/i.test(text)
    ? text
    : `${String(base).trim().replace(/\/$/, '')}/${text.replace(/^\//, '')}`;
  try {
    const { protocol, host, pathname }: URL = new URL(joined, globalThis.location?.href ?? 'http://no-page.invalid');
    return `${protocol}/${host}${pathname}`.match(/[^/]+/g) ?? [];
  } catch {
    // The core will say what is wrong with it.
    return [text];
  }
}
