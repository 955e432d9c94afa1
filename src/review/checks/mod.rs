//! The checklist. Each check has a name, by which its gaps can be accepted.

mod degradation;
mod isolation;
mod retries;
mod timeouts;
mod writes;

use super::calls::{Basis, Call, Live, by_dependency};
use crate::model::{
    options::{Mistake, ReviewOptions},
    time::Millis,
};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    High,
    Medium,
    Low,
}

#[derive(Serialize)]
pub struct Gap {
    pub check: &'static str,
    pub severity: Severity,
    pub calls: Vec<String>,
    pub problem: String,
    pub consequence: &'static str,
    pub fix: &'static str,
}

struct Finding {
    severity: Severity,
    problem: String,
    consequence: &'static str,
    fix: &'static str,
}

enum Check {
    /// Of a setting that someone has made, or a default that applies to all calls.
    Setting(fn(&Call) -> Option<Finding>),
    /// Of something that only an endpoint's own rule can supply, so it is not held against "any other" call.
    Endpoint(fn(&Call) -> Option<Finding>),
    Budget(fn(&Call, Millis) -> Option<Finding>),
    Dependency(fn(&[&Call]) -> Option<Finding>),
    Client(fn(&Live) -> Option<Finding>),
}

/// Gaps of equal severity are ranked in this order.
const CHECKS: [(&str, Check); 17] = [
    ("retried-without-key", Check::Setting(writes::retried_without_key)),
    ("no-deadline", Check::Setting(timeouts::no_deadline)),
    ("over-budget", Check::Budget(timeouts::over_budget)),
    ("no-breaker", Check::Setting(isolation::no_breaker)),
    ("shared-breaker", Check::Dependency(isolation::shared_breaker)),
    ("masked-write", Check::Setting(writes::masked)),
    ("unkeyed-write", Check::Endpoint(writes::unkeyed)),
    ("no-bulkhead", Check::Setting(isolation::no_bulkhead)),
    ("retries-final-status", Check::Setting(retries::final_status)),
    ("no-jitter", Check::Setting(retries::no_jitter)),
    ("no-retry-budget", Check::Setting(retries::no_budget)),
    ("retries-do-not-fit", Check::Setting(retries::do_not_fit)),
    ("default-timeout", Check::Setting(timeouts::left_to_default)),
    ("no-idle-limit", Check::Setting(timeouts::no_idle_limit)),
    ("tight-timeout", Check::Setting(timeouts::too_tight)),
    ("no-degraded-mode", Check::Endpoint(degradation::missing)),
    ("unheard-breaker", Check::Client(isolation::unheard_breaker)),
];

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::High => "high",
            Self::Medium => "medium",
            Self::Low => "low",
        }
    }
}

pub(super) fn run(calls: &[Call], options: &ReviewOptions, live: Option<&Live>) -> Result<Vec<Gap>, Mistake> {
    let (names, ignored) = (CHECKS.map(|(name, _)| name), options.ignore.as_deref().unwrap_or_default());
    if let Some(at) = ignored.iter().position(|name| !names.contains(&&**name)) {
        return Err(Mistake::expected(&format!("one of: {}", names.join(", "))).under_index(at).under("ignore"));
    }
    let has_endpoints = calls.iter().any(|call| call.basis != Basis::Defaults);
    let mut gaps = Vec::new();
    for (name, check) in CHECKS.iter().filter(|(name, _)| !ignored.iter().any(|ignored| **ignored == **name)) {
        let mut note = |finding: Option<Finding>, calls: &[&Call]| add(&mut gaps, name, finding, calls);
        match check {
            Check::Setting(find) => calls.iter().for_each(|call| note(find(call), &[call])),
            Check::Endpoint(find) => calls
                .iter()
                .filter(|call| call.basis != Basis::Defaults || !has_endpoints)
                .for_each(|call| note(find(call), &[call])),
            Check::Budget(find) => {
                calls.iter().for_each(|call| note(options.budget.and_then(|budget| find(call, budget.0)), &[call]));
            }
            Check::Dependency(find) => by_dependency(calls).iter().for_each(|group| note(find(group), group)),
            Check::Client(find) => note(live.and_then(find), &[]),
        }
    }
    gaps.sort_by_key(|gap| gap.severity);
    Ok(gaps)
}

/// Calls with the same finding share one gap.
fn add(gaps: &mut Vec<Gap>, check: &'static str, finding: Option<Finding>, calls: &[&Call]) {
    let Some(Finding { severity, problem, consequence, fix }) = finding else { return };
    let labels = calls.iter().map(|call| call.label.clone());
    match gaps.iter_mut().find(|gap| (gap.check, gap.severity, &gap.problem) == (check, severity, &problem)) {
        Some(gap) => gap.calls.extend(labels),
        None => gaps.push(Gap { check, severity, calls: labels.collect(), problem, consequence, fix }),
    }
}
