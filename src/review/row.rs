//! One line of the table: a call's plan in words.

use super::{
    calls::{Basis, Call, Substitute},
    wording::{code, counted, duration, percent},
};
use crate::{
    model::options::Scope,
    policy::{
        evidence::SHORTEST_RUN,
        plan::{BreakerPlan, BulkheadPlan, Timeout},
    },
};
use serde::Serialize;

#[derive(Serialize)]
pub struct Row {
    pub call: String,
    pub basis: Basis,
    pub dependency: Option<String>,
    pub timeout: String,
    pub retry: String,
    pub idempotent: String,
    pub breaker: String,
    pub degradation: String,
}

impl Row {
    pub(super) fn new(call: &Call) -> Self {
        Self {
            call: call.label.clone(),
            basis: call.basis,
            dependency: call.dependency().map(str::to_owned),
            timeout: timeout(call),
            retry: retry(call),
            idempotent: idempotent(call),
            breaker: breaker(call),
            degradation: degradation(call),
        }
    }
}

fn timeout(call: &Call) -> String {
    let limit = |limit: Timeout, name: &str| {
        format!("{} {name}{}", duration(limit.length), if limit.is_default { " (default)" } else { "" })
    };
    let (total, attempt) = (call.plan.total, call.plan.attempt);
    // The limit on an attempt counts only if another can follow, or if there is no other limit.
    let is_only_limit = total.length.is_infinite() && !attempt.is_default;
    if attempt.length < total.length && (call.most_attempts() > 1 || is_only_limit) {
        format!("{}, {}", limit(total, "total"), limit(attempt, "per attempt"))
    } else {
        limit(total, "total")
    }
}

fn retry(call: &Call) -> String {
    let retry = &call.plan.retry;
    if retry.attempts == 1 {
        return "off".to_owned();
    }
    if !call.is_safe_to_repeat() {
        return "never: not safe to repeat".to_owned();
    }
    let backoff = format!("backoff from {} ±{}", duration(retry.base_delay), percent(retry.jitter));
    let mut parts = vec![counted(retry.attempts, "attempt"), backoff];
    parts.extend(retry.statuses.as_ref().map(|statuses| match &*statuses.0 {
        [] => "on no status".to_owned(),
        statuses => format!("on {}", statuses.iter().map(u16::to_string).collect::<Vec<_>>().join("/")),
    }));
    parts.extend(retry.when.as_ref().map(|_| "as `when` decides".to_owned()));
    parts.extend(call.plan.hedge.map(|_| "hedged".to_owned()));
    parts.join(", ")
}

fn idempotent(call: &Call) -> String {
    match &call.plan.key {
        Some(key) => format!("by {}", code(&key.header)),
        None if call.plan.is_read => "yes: a read".to_owned(),
        None if is_only_declared(call) => "declared, no key".to_owned(),
        None if call.plan.is_idempotent => "yes: by method".to_owned(),
        None => "no".to_owned(),
    }
}

/// A write that is repeated on the configuration's word alone: neither HTTP nor a key makes that safe.
pub(super) fn is_only_declared(call: &Call) -> bool {
    let is_safe_method = matches!(&*call.method, "GET" | "HEAD" | "OPTIONS" | "PUT" | "DELETE");
    call.plan.is_idempotent && !call.plan.is_read && call.plan.key.is_none() && !is_safe_method
}

fn breaker(call: &Call) -> String {
    let breaker = call.plan.breaker.map_or("off".to_owned(), |breaker| format!("opens {}", threshold(&breaker)));
    let bulkhead = match call.plan.bulkhead {
        None => "no bulkhead".to_owned(),
        Some(BulkheadPlan { limit: None, .. }) => "default bulkhead".to_owned(),
        Some(BulkheadPlan { limit: Some(limit), .. }) => format!("bulkhead of {}", counted(limit, "request")),
    };
    let mut parts = vec![breaker, bulkhead];
    parts.extend(call.plan.named_dependency.as_deref().map(|name| format!("as {}", code(name))));
    parts.extend(call.is_open_now.then(|| "not closed now".to_owned()));
    parts.join(", ")
}

/// Whichever of its two conditions an outage meets first.
pub(super) fn threshold(breaker: &BreakerPlan) -> String {
    match breaker.failures.unwrap_or(SHORTEST_RUN) {
        run if run <= breaker.min_calls => format!("after {}", counted(run, "failure")),
        _ => format!("at {} of {} failing", percent(breaker.failure_rate), counted(breaker.min_calls, "attempt")),
    }
}

fn degradation(call: &Call) -> String {
    let saved = call.plan.stale.map(|stale| {
        let whose = if stale.scope == Scope::User { "user's" } else { "public" };
        format!("{whose} copy ({})", duration(stale.max_age))
    });
    let fallbacks = call.substitutes.iter().map(|substitute| match substitute {
        Substitute::Url(url) => code(url),
        Substitute::Json => "fixed data".to_owned(),
        Substitute::Discard => "discarded".to_owned(),
        Substitute::Function => "a function".to_owned(),
    });
    let steps: Vec<_> = saved.into_iter().chain(fallbacks).collect();
    if steps.is_empty() { "none".to_owned() } else { steps.join(", then ") }
}
