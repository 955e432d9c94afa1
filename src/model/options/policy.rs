//! The options of a call. The doc comments here are the hover docs that users see.

use super::{
    Callback, Count, Duration, Fallbacks, Fraction, HeaderName, IdempotencyKey, Limit, Period, Positive, Rate, Scope,
    Statuses, StorageKind, Switch, Text,
};

options! {
    /// How calls are made. Policies merge field by field: built-in, `defaults`, endpoint rules, `init.policy`.
    Policy {
        /// Calls with the same name share a breaker, a bulkhead, pauses and metrics. Default: one per route.
        "dependency" dependency: Text,
        /// How long to wait. `false` turns all three limits off.
        /// @example { total: '5s', attempt: 1500 }
        "timeout" timeout: Switch<TimeoutOptions>,
        /// Repeats a call that failed in a passing way, if it is safe to repeat. On by default.
        "retry" retry: Switch<RetryOptions>,
        /// Whether the call changes nothing, as with a GraphQL query sent by POST. Default: true for GET and HEAD.
        "read" read: bool,
        /// Whether a write is safe to repeat with no key. Default: true for PUT, DELETE and OPTIONS.
        "idempotent" idempotent: bool,
        /// Sends one UUID with every attempt of a write, and so makes it safe to retry.
        /// Set it only where the server deduplicates on that key.
        "idempotencyKey" idempotency_key: IdempotencyKey,
        /// Refuses calls for a while once a dependency keeps failing. On by default.
        "breaker" breaker: Switch<BreakerOptions>,
        /// Limits the requests in flight to a dependency, and queues the rest. On by default.
        "bulkhead" bulkhead: Switch<BulkheadOptions>,
        /// Limits how often this client sends to a dependency.
        /// @example { calls: 10, per: '1s' }
        "rateLimit" rate_limit: Switch<RateLimitOptions> as "RateLimitOptions | false",
        /// Sends a second copy of a slow read and takes the first good answer, for at most a tenth more load.
        "hedge" hedge: Switch<HedgeOptions>,
        /// Identical reads in flight share one request.
        "coalesce" coalesce: bool,
        /// A new call to this endpoint aborts the older one. A write gets this only from a rule that names its
        /// method, or from `init.policy`.
        "latest" latest: bool,
        /// Saves the last good answer to a read, and serves it, marked stale, when the call fails or is slow.
        /// @example { scope: 'public', maxAge: '24h' }
        "stale" stale: Switch<StaleOptions> as "StaleOptions | false",
        /// What to answer when the call fails and there is no saved copy. A list is tried in order.
        /// A write gets this only from a rule that names its method, or from `init.policy`.
        "fallback" fallback: Fallbacks,
        /// `false` sends no token, and lets a 401 through with no refresh.
        "auth" auth: bool,
    }
}

options! {
    /// Time limits. The defaults stretch with the size of an upload.
    TimeoutOptions {
        /// For everything until the promise settles: queueing, attempts and waits. Default: 30 s.
        "total" total: Limit,
        /// From sending to the response headers, after which the next attempt starts.
        /// An attempt that no other can follow gets all that is left of `total`. Default: 10 s.
        "attempt" attempt: Limit,
        /// The longest silence while a whole body is read. Set it to guard `response.body` too. Default: 10 s.
        "idle" idle: Limit,
    }
}

options! {
    /// When and how often to try again.
    RetryOptions {
        /// Attempts in all, the first included. Default: 3.
        "attempts" attempts: Positive,
        /// The wait before the first retry. It doubles each time. Default: 100 ms.
        "baseDelay" base_delay: Duration,
        /// The longest backoff. It never shortens a `Retry-After`. Default: 10 s.
        "maxDelay" max_delay: Duration,
        /// How far each wait may stray either way, as a share of it. Default: 0.3.
        "jitter" jitter: Fraction,
        /// Stop retrying on an origin where retries keep failing. Default: true.
        "budget" budget: bool,
        /// The statuses to retry. Default: 408, 429, 500, 502, 503 and 504.
        "statuses" statuses: Statuses,
        /// Overrules which failures are retried. It cannot make a write safe to repeat.
        "when" when: Callback as "RetryCondition",
    }
}

options! {
    /// How the idempotency key is sent.
    IdempotencyKeyOptions {
        /// Default: `Idempotency-Key`.
        "header" header: HeaderName,
        /// Put the key in double quotes, as the IETF draft does. Default: false.
        "quoted" quoted: bool,
    }
}

options! {
    /// When the circuit opens, and for how long.
    BreakerOptions {
        /// Failed attempts in a row that open it. Default: 5, or more on a server where 5 would be mere chance.
        "failures" failures: Positive,
        /// The share of failed attempts within `window` that opens it. Default: 0.8.
        "failureRate" failure_rate: Rate,
        /// Attempts needed within `window` before `failureRate` counts. Default: 20.
        "minCalls" min_calls: Positive,
        /// Default: 30 s.
        "window" window: Period,
        /// The wait before the first probe. It grows to a quarter of the outage so far. Default: 1 s.
        "coolDown" cool_down: Period,
        /// The longest wait between probes. Default: 30 s.
        "maxCoolDown" max_cool_down: Period,
    }
}

options! {
    /// How many calls a dependency may hold.
    BulkheadOptions {
        /// Requests in flight. Default: 100, or 5 on HTTP/1.1.
        "limit" limit: Positive,
        /// Calls that may wait. With 0, a call that finds no free slot is refused at once. Default: 10,000.
        "queue" queue: Count,
    }
}

options! {
    /// At most `calls` requests in any span of `per`. Both are required.
    RateLimitOptions {
        /// How many requests, retries included.
        "calls" calls: Positive,
        /// The length of the span.
        "per" per: Period,
    }
}

options! {
    /// When the second request is sent.
    HedgeOptions {
        /// Default: learned from recent latency.
        "after" after: Duration,
    }
}

options! {
    /// How answers are saved and when they are served.
    StaleOptions {
        /// Required, here or in a less specific policy. `'public'` copies go to any call with the same token and headers.
        /// `'user'` copies go only to the user who fetched them, and need `user` in the configuration.
        "scope" scope: Scope,
        /// An older copy is never served. Default: 24 h.
        "maxAge" max_age: Duration,
        /// A younger copy is served with no request. Default: 0.
        "freshFor" fresh_for: Duration,
        /// Serve the copy once the call has taken this long, and finish the request in the background.
        /// 0 is stale-while-revalidate. Default: 3 s.
        "after" after: Duration,
        /// Default: `'indexeddb'`.
        "storage" storage: StorageKind,
        /// Save even answers marked `Cache-Control: no-store`. Default: false.
        "ignoreNoStore" ignore_no_store: bool,
    }
}
