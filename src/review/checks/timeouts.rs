//! Is there a limit that someone chose, and does it fit?

use super::{Finding, Severity};
use crate::{
    model::time::Millis,
    review::{calls::Call, hang::Hang, wording::duration},
};

pub fn no_deadline(call: &Call) -> Option<Finding> {
    let is_endless = Hang::of(call).until_failure.is_infinite();
    call.plan.total.length.is_infinite().then(|| Finding {
        severity: if is_endless { Severity::High } else { Severity::Medium },
        problem: "There is no total timeout.".to_owned(),
        consequence: if is_endless {
            "A request that hangs keeps its caller and its connection for ever."
        } else {
            "Each attempt is limited, but time spent in the queue or in a pause is not."
        },
        fix: "Set `timeout.total`.",
    })
}

pub fn over_budget(call: &Call, budget: Millis) -> Option<Finding> {
    let hang = Hang::of(call);
    let share = if hang.for_fallbacks > 0.0 { ", its fallbacks included" } else { "" };
    (hang.longest_wait().is_finite() && hang.longest_wait() > budget).then(|| Finding {
        severity: Severity::High,
        problem: format!(
            "A call can take {}{share}; the budget is {}.",
            duration(hang.longest_wait()),
            duration(budget)
        ),
        consequence: "The caller has given up before the error or the substitute arrives.",
        fix: "Lower `timeout.total`, leaving time for any fallback that is a URL or a function.",
    })
}

pub fn left_to_default(call: &Call) -> Option<Finding> {
    call.plan.total.is_default.then(|| Finding {
        severity: Severity::Medium,
        problem: format!("The total timeout is the built-in {}.", duration(call.plan.total.length)),
        consequence: "When the server hangs, the user waits for as long as a default allows, not as long as suits the page.",
        fix: "Set `timeout.total`, in `defaults` or for the endpoint.",
    })
}

pub fn no_idle_limit(call: &Call) -> Option<Finding> {
    // Where there is no deadline either, that gap says it all.
    (call.plan.idle.length.is_infinite() && call.plan.total.length.is_finite()).then(|| Finding {
        severity: Severity::Low,
        problem: "There is no limit on silence in the body.".to_owned(),
        consequence: "The deadline ends when the response is handed over, so `response.json()` can wait for ever.",
        fix: "Set `timeout.idle`, or read with `client.json()`.",
    })
}

pub fn too_tight(call: &Call) -> Option<Finding> {
    let limit = call.plan.attempt.length;
    let p95 = call.observed_p95.filter(|p95| *p95 > limit && call.most_attempts() > 1)?;
    Some(Finding {
        severity: Severity::Medium,
        problem: format!("An attempt gets {}, but the observed p95 is {}.", duration(limit), duration(p95.round())),
        consequence: "Requests that would have been answered are dropped, sent again and counted against the breaker.",
        fix: "Raise `timeout.attempt` above the latency that the endpoint has when it is well.",
    })
}
