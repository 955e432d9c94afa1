//! Does a failure stay where it is, and does anyone hear of it?

use super::{Finding, Severity};
use crate::review::{
    calls::{Basis, Call, Live},
    wording::code,
};

pub fn no_breaker(call: &Call) -> Option<Finding> {
    call.plan.breaker.is_none().then(|| Finding {
        severity: Severity::High,
        problem: "The breaker is off.".to_owned(),
        consequence: "Throughout an outage every caller waits for its own failure, and the server gets no relief.",
        fix: "Remove `breaker: false`. If it opened too readily, raise `breaker.failures`.",
    })
}

pub fn no_bulkhead(call: &Call) -> Option<Finding> {
    call.plan.bulkhead.is_none_or(|bulkhead| bulkhead.limit == Some(u32::MAX)).then(|| Finding {
        severity: Severity::Medium,
        problem: "There is no limit on requests in flight.".to_owned(),
        consequence: "Requests that hang pile up, and on HTTP/1.1 they take every connection to the origin.",
        fix: "Leave `bulkhead` at its default, or give it a `limit`.",
    })
}

pub fn shared_breaker(group: &[&Call]) -> Option<Finding> {
    let first = group.first()?;
    let name = first.plan.named_dependency.as_deref()?;
    // A name in `defaults` takes in every call that has no other.
    let takes_all = group.iter().any(|call| call.basis == Basis::Defaults);
    let is_mixed = takes_all || group.iter().any(|call| topic(call) != topic(first));
    let has_write = group.iter().any(|call| !call.plan.is_read);
    let has_read = group.iter().any(|call| call.plan.is_read);
    (is_mixed && group.iter().any(|call| call.plan.breaker.is_some())).then(|| Finding {
        severity: if has_read && has_write { Severity::High } else { Severity::Medium },
        problem: format!("Unrelated endpoints share the breaker and bulkhead of {}.", code(name)),
        consequence: "When one of them fails, the others are refused although they work.",
        fix: "Give the same `dependency` only to endpoints that fail together. With none, each route has its own.",
    })
}

/// The origin and the first segment that says what a path is about: `orders` in `/api/v2/orders/:id`.
fn topic(call: &Call) -> (&str, Option<&str>) {
    let is_version = |segment: &str| segment.strip_prefix('v').is_some_and(|rest| rest.parse::<u32>().is_ok());
    let path = call.label.rsplit(' ').next().filter(|path| path.starts_with('/')).unwrap_or(call.url.path());
    let says_nothing =
        |segment: &&str| matches!(*segment, "" | "api") || is_version(segment) || segment.starts_with(':');
    (call.url.origin(), path.split('/').find(|segment| !says_nothing(segment)))
}

pub fn unheard_breaker(live: &Live) -> Option<Finding> {
    (!live.hears_breaker).then(|| Finding {
        severity: Severity::Medium,
        problem: "Nobody listens to breaker changes.".to_owned(),
        consequence: "An outage shows only in users' consoles, while substitutes hide it from the team.",
        fix: "Report `client.on('breaker', ...)`, or use `resilient-fetch/otel`.",
    })
}
