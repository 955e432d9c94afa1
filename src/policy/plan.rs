//! The policy of one call, with every default filled in.

use crate::model::{
    options::{Fallbacks, Limit, Mistake, Policy, Scope, StaleOptions, Statuses, StorageKind, Switch, Text},
    time::{DAY, Millis, SECOND},
    value::Value,
};

/// The call's own deadline may have passed, so each fallback has a time of its own.
pub const FALLBACK_TIME: Millis = 3.0 * SECOND;

pub struct Plan {
    pub route: String,
    pub named_dependency: Option<Text>,
    pub is_read: bool,
    /// Whether it is safe to repeat with no key.
    pub is_idempotent: bool,
    pub total: Timeout,
    pub attempt: Timeout,
    pub idle: Timeout,
    pub retry: RetryPlan,
    pub key: Option<KeyPlan>,
    pub breaker: Option<BreakerPlan>,
    pub bulkhead: Option<BulkheadPlan>,
    pub rate_limit: Option<RateLimitPlan>,
    pub hedge: Option<HedgePlan>,
    pub coalesce: bool,
    pub latest: bool,
    pub stale: Option<StalePlan>,
    pub fallbacks: Option<Fallbacks>,
    pub auth: bool,
}

#[derive(Clone, Copy)]
pub struct Timeout {
    pub length: Millis,
    /// A default is a guess, so it gives way where a limit that the user chose does not.
    pub is_default: bool,
}

pub struct RetryPlan {
    pub attempts: u32,
    pub base_delay: Millis,
    pub max_delay: Millis,
    pub jitter: f64,
    pub budget: bool,
    pub statuses: Option<Statuses>,
    pub when: Option<Value>,
}

pub struct KeyPlan {
    pub header: Text,
    pub quoted: bool,
    pub literal: Option<Text>,
}

#[derive(Clone, Copy)]
pub struct BreakerPlan {
    pub failures: Option<u32>,
    pub failure_rate: f64,
    pub min_calls: u32,
    pub window: Millis,
    pub cool_down: Millis,
    pub max_cool_down: Millis,
}

#[derive(Clone, Copy)]
pub struct BulkheadPlan {
    /// `None` leaves it to the protocol.
    pub limit: Option<u32>,
    pub queue: u32,
}

#[derive(Clone, Copy)]
pub struct RateLimitPlan {
    pub calls: u32,
    pub per: Millis,
}

#[derive(Clone, Copy)]
pub struct HedgePlan {
    pub after: Option<Millis>,
}

#[derive(Clone, Copy)]
pub struct StalePlan {
    pub scope: Scope,
    pub max_age: Millis,
    pub fresh_for: Millis,
    pub after: Millis,
    pub storage: StorageKind,
    pub ignore_no_store: bool,
}

impl BreakerPlan {
    pub const DEFAULT: Self = Self {
        failures: None,
        failure_rate: 0.8,
        min_calls: 20,
        window: 30.0 * SECOND,
        cool_down: SECOND,
        max_cool_down: 30.0 * SECOND,
    };
}

impl BulkheadPlan {
    pub const DEFAULT_LIMIT: u32 = 100;
    /// One short of the browser's six connections, so that another dependency always has one.
    pub const HTTP1_LIMIT: u32 = 5;
}

impl Plan {
    pub fn new(policy: Policy, method: &str, route: String, knows_user: bool) -> Result<Self, Mistake> {
        let is_read = policy.read.unwrap_or(matches!(method, "GET" | "HEAD"));
        let timeouts = on_by_default(policy.timeout);
        let timeout = |limit: Option<Option<Limit>>, default| match limit {
            None => Timeout { length: Millis::INFINITY, is_default: false },
            Some(limit) => Timeout { length: limit.map_or(default, |limit| limit.0), is_default: limit.is_none() },
        };
        let stale = off_by_default(policy.stale).map(|stale| StalePlan::new(&stale, knows_user)).transpose()?;
        let rate_limit = off_by_default(policy.rate_limit).map(|limit| match (limit.calls, limit.per) {
            (Some(calls), Some(per)) => Ok(RateLimitPlan { calls: calls.0, per: per.0 }),
            _ => Err(Mistake::new("needs both calls and per, as in { calls: 10, per: '1s' }").under("rateLimit")),
        });
        let retry = on_by_default(policy.retry);
        let attempts = retry.as_ref().map_or(1, |retry| retry.attempts.map_or(3, |attempts| attempts.0));
        let retry = retry.unwrap_or_default();
        Ok(Self {
            route,
            named_dependency: policy.dependency,
            is_read,
            is_idempotent: is_read || policy.idempotent.unwrap_or(matches!(method, "PUT" | "DELETE" | "OPTIONS")),
            total: timeout(timeouts.as_ref().map(|timeouts| timeouts.total), 30.0 * SECOND),
            attempt: timeout(timeouts.as_ref().map(|timeouts| timeouts.attempt), 10.0 * SECOND),
            idle: timeout(timeouts.as_ref().map(|timeouts| timeouts.idle), 10.0 * SECOND),
            retry: RetryPlan {
                attempts,
                base_delay: retry.base_delay.map_or(100.0, |delay| delay.0),
                max_delay: retry.max_delay.map_or(10.0 * SECOND, |delay| delay.0),
                jitter: retry.jitter.map_or(0.3, |jitter| jitter.0),
                budget: retry.budget != Some(false),
                statuses: retry.statuses,
                when: retry.when.map(|when| when.0),
            },
            key: policy.idempotency_key.filter(|key| key.switch.on && !is_read).map(|key| KeyPlan {
                header: key.switch.options.header.map_or_else(|| "Idempotency-Key".into(), |header| header.0),
                quoted: key.switch.options.quoted == Some(true),
                literal: key.literal,
            }),
            breaker: on_by_default(policy.breaker).map(|breaker| {
                let default = BreakerPlan::DEFAULT;
                let longest = breaker.max_cool_down.map(|longest| longest.0);
                let cool_down = breaker.cool_down.map_or(default.cool_down, |cool_down| cool_down.0);
                BreakerPlan {
                    failures: breaker.failures.map(|failures| failures.0),
                    failure_rate: breaker.failure_rate.map_or(default.failure_rate, |rate| rate.0),
                    min_calls: breaker.min_calls.map_or(default.min_calls, |calls| calls.0),
                    window: breaker.window.map_or(default.window, |window| window.0),
                    cool_down,
                    max_cool_down: longest.unwrap_or(default.max_cool_down.max(cool_down)),
                }
            }),
            bulkhead: on_by_default(policy.bulkhead).map(|bulkhead| BulkheadPlan {
                limit: bulkhead.limit.map(|limit| limit.0),
                queue: bulkhead.queue.map_or(10_000, |queue| queue.0),
            }),
            rate_limit: rate_limit.transpose()?,
            hedge: off_by_default(policy.hedge)
                .filter(|_| is_read)
                .map(|hedge| HedgePlan { after: hedge.after.map(|after| after.0) }),
            coalesce: is_read && policy.coalesce == Some(true),
            latest: policy.latest == Some(true),
            stale: stale.filter(|_| is_read),
            fallbacks: policy.fallback,
            auth: policy.auth != Some(false),
        })
    }

    /// The name of the unit that shares a breaker, a bulkhead, pauses and metrics.
    pub fn dependency(&self) -> &str {
        self.named_dependency.as_deref().unwrap_or(&self.route)
    }
}

impl StalePlan {
    fn new(options: &StaleOptions, knows_user: bool) -> Result<Self, Mistake> {
        let scope = match options.scope {
            None => Err("is required: 'public' if anyone may see these answers, else 'user'"),
            Some(Scope::User) if !knows_user => Err("is 'user', so the configuration needs a user function"),
            Some(scope) => Ok(scope),
        };
        Ok(Self {
            scope: scope.map_err(|problem| Mistake::new(problem).under("stale.scope"))?,
            max_age: options.max_age.map_or(DAY, |age| age.0),
            fresh_for: options.fresh_for.map_or(0.0, |age| age.0),
            after: options.after.map_or(3.0 * SECOND, |after| after.0),
            storage: options.storage.unwrap_or(StorageKind::IndexedDb),
            ignore_no_store: options.ignore_no_store == Some(true),
        })
    }
}

fn off_by_default<T>(switch: Option<Switch<T>>) -> Option<T> {
    switch.filter(|switch| switch.on).map(|switch| switch.options)
}

fn on_by_default<T: Default>(switch: Option<Switch<T>>) -> Option<T> {
    if switch.is_none() { Some(T::default()) } else { off_by_default(switch) }
}
