//! Is there something to show when a read fails?

use super::{Finding, Severity};
use crate::review::calls::Call;

pub fn missing(call: &Call) -> Option<Finding> {
    (call.plan.is_read && call.substitutes.is_empty()).then(|| match call.plan.stale {
        None => Finding {
            severity: Severity::Medium,
            problem: "A read has no degraded mode.".to_owned(),
            consequence: "Every failure reaches the page as an error.",
            fix: "Add `stale` to serve the last good answer, or a `fallback`.",
        },
        Some(_) => Finding {
            severity: Severity::Low,
            problem: "A saved copy is the only degraded mode.".to_owned(),
            consequence: "Someone whose first visit falls in an outage has no copy, and gets an error.",
            fix: "Add a `fallback` as the last resort.",
        },
    })
}
