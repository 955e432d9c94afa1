//! Do retries fit the deadline, go to failures that can pass, and spare the server?

use super::{Finding, Severity};
use crate::review::{
    calls::Call,
    hang::{Hang, attempts_cut_by_backoff},
    wording::{counted, duration},
};

/// Beside those that are retried by default, a conflict, a lock and "too early" can pass too.
fn is_final(status: u16) -> bool {
    matches!(status, 400..=499 | 501 | 505) && !matches!(status, 408 | 409 | 423 | 425 | 429)
}

pub fn final_status(call: &Call) -> Option<Finding> {
    let statuses = call.plan.retry.statuses.as_ref().filter(|_| call.most_attempts() > 1)?;
    let finals: Vec<_> = statuses.0.iter().filter(|status| is_final(**status)).map(u16::to_string).collect();
    (!finals.is_empty()).then(|| Finding {
        severity: Severity::Medium,
        problem: format!("Final answers are retried: {}.", finals.join(", ")),
        consequence: "The same request gets the same answer, later and at more load, and a substitute may hide it.",
        fix: "Take them out of `retry.statuses`. For a 401, use `auth.refresh`.",
    })
}

pub fn no_jitter(call: &Call) -> Option<Finding> {
    let retry = &call.plan.retry;
    (call.most_attempts() > 1 && retry.backoff(0, 0.0) == retry.backoff(0, 1.0)).then(|| Finding {
        severity: Severity::Medium,
        problem: "The waits between attempts have no jitter.".to_owned(),
        consequence: "Clients that failed together come back together, just as the server recovers.",
        fix: "Keep `retry.jitter`, `retry.baseDelay` and `retry.maxDelay` above 0.",
    })
}

pub fn no_budget(call: &Call) -> Option<Finding> {
    (call.most_attempts() > 1 && !call.plan.retry.budget).then(|| Finding {
        severity: Severity::Medium,
        problem: "The retry budget is off.".to_owned(),
        consequence: "A server that fails from overload gets a multiple of its usual load.",
        fix: "Remove `retry.budget: false`.",
    })
}

pub fn do_not_fit(call: &Call) -> Option<Finding> {
    let (planned, total) = (counted(call.most_attempts(), "attempt"), duration(call.plan.total.length));
    // Unlimited attempts ask for as many as fit.
    let is_counted = call.most_attempts() != u32::MAX;
    if let Some(fitting) = attempts_cut_by_backoff(call).filter(|_| is_counted) {
        return Some(Finding {
            severity: Severity::Medium,
            problem: format!("The backoff alone leaves time for only {fitting} of {planned} within {total}."),
            consequence: "The call gives up sooner than its retry policy says, even when each attempt fails at once.",
            fix: "Lower `retry.baseDelay` or `retry.attempts`, or raise `timeout.total`.",
        });
    }
    // Under the default limit one retry of a hang is all that is meant to happen.
    let meant = if call.plan.attempt.is_default || !is_counted { 2 } else { u32::MAX };
    let fitting = Hang::of(call).attempts;
    (fitting < call.most_attempts().min(meant) && call.plan.total.length.is_finite()).then(|| Finding {
        severity: Severity::Low,
        problem: format!("If requests hang, there is time for only {fitting} of {planned} within {total}."),
        consequence: "A request that is lost on the way uses up time in which another might have been answered.",
        fix: "Set `timeout.attempt` so that all attempts fit in `timeout.total`, or lower `retry.attempts`.",
    })
}
