//! Can a write run twice, or pass for done when it is not?

use super::{Finding, Severity};
use crate::review::{
    calls::{Call, Substitute},
    row::is_only_declared,
};

pub fn retried_without_key(call: &Call) -> Option<Finding> {
    (is_only_declared(call) && call.most_attempts() > 1).then(|| Finding {
        severity: Severity::High,
        problem: "A write is retried with no idempotency key.".to_owned(),
        consequence: "When only the answer is lost, the server carries the write out again.",
        fix: "Use `idempotencyKey` in place of `idempotent`. If the call changes nothing, say `read: true`.",
    })
}

pub fn unkeyed(call: &Call) -> Option<Finding> {
    let is_expendable = matches!(call.substitutes.first(), Some(Substitute::Discard));
    (!call.is_safe_to_repeat() && !is_expendable).then(|| Finding {
        severity: Severity::Low,
        problem: "A write has no idempotency key, so it is never retried.".to_owned(),
        consequence: "After a timeout nobody knows whether it took effect, and the user or the browser may send it again.",
        fix: "Have the server deduplicate on a key, and set `idempotencyKey: true`.",
    })
}

pub fn masked(call: &Call) -> Option<Finding> {
    (!call.plan.is_read && call.has_stand_in_data()).then(|| Finding {
        severity: Severity::Medium,
        problem: "A write that fails is answered by a fallback.".to_owned(),
        consequence: "Code that does not look at `resilience.source` tells the user that it worked.",
        fix: "Remove the `fallback`, or queue the write in the outbox. If the call changes nothing, say `read: true`.",
    })
}
