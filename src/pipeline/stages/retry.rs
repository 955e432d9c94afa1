//! Tries again after a passing failure, while that is safe, useful and fits the deadline.

use crate::{
    model::{
        event::Event,
        failure::{Failure, Outcome},
        time::Millis,
        value::Shape,
    },
    pipeline::{
        Call,
        answer::{Attempted, failure_of, status_of},
    },
    policy::pace::spread,
    wait::by,
};
use futures_lite::future::or;

pub async fn retry<F: Future<Output = Attempted>>(call: &Call, next: impl Fn() -> F) -> Attempted {
    let mut is_retry = false;
    loop {
        let before = call.ledger();
        let result = next().await;
        if call.ledger().attempts() == before.attempts() {
            return after_refusal(call, result);
        }
        let follows_unknown = before.outcome() == Outcome::Unknown;
        let Some(wait) = review(call, &result, is_retry, follows_unknown) else { return result };
        call.progress.previous.set(Some(result));
        Box::pin(back_off(call, wait)).await;
        if !is_allowed(call)
            && let Some(previous) = call.progress.previous.take()
        {
            return previous;
        }
        call.progress.retries.set(call.progress.retries.get() + 1);
        is_retry = true;
    }
}

/// Whether another attempt could start if the present one failed now.
pub fn could_follow(call: &Call) -> bool {
    is_allowed(call) && fits(call, call.plan.retry.backoff(call.progress.retries.get(), 1.0))
}

/// What the server last said tells the caller more than why the retry never left.
fn after_refusal(call: &Call, refusal: Attempted) -> Attempted {
    match refusal {
        Err(failure) if !matches!(failure, Failure::UserChanged) => call.previous_or(failure),
        refusal => {
            call.progress.previous.take();
            refusal
        }
    }
}

struct Wait {
    length: Millis,
    /// The server asked for it, so coming back online does not end it.
    is_ordered: bool,
}

/// Books a result against the budget, and says how long to wait if it is to be retried.
fn review(call: &Call, result: &Attempted, is_retry: bool, follows_unknown: bool) -> Option<Wait> {
    let Some(failure) = failure_of(result).filter(|_| status_of(result).is_none_or(|status| status >= 400)) else {
        call.origin.state.borrow_mut().budget.record_success();
        return None;
    };
    let is_passing = match failure {
        // The first attempt is still running on the server.
        Failure::Http { status: 409, .. } if call.key.is_some() && follows_unknown => true,
        Failure::Http { status, .. } => call.plan.retry.covers(*status),
        _ => failure.is_transient(),
    };
    if is_retry && is_passing && !call.progress.failed_offline.has_fired() {
        call.origin.state.borrow_mut().budget.record_failed_retry(call.now());
    }
    if !is_allowed(call) || !ask_app(call, failure, result).unwrap_or(is_passing) {
        return None;
    }
    let wait = plan_wait(call, failure)?;
    let attempt = call.ledger().attempts() + 1;
    call.emit(Event::Retry { attempt, delay: wait.length, status: status_of(result), code: Some(failure.code()) });
    Some(wait)
}

fn is_allowed(call: &Call) -> bool {
    let plan = &call.plan;
    (plan.is_idempotent || call.key.is_some())
        && call.can_be_resent()
        && call.progress.retries.get() + 1 < plan.retry.attempts
        && (!plan.retry.budget || call.origin.state.borrow().budget.allows_retry(call.now()))
}

fn ask_app(call: &Call, failure: &Failure, result: &Attempted) -> Option<bool> {
    let app = &call.client.host.app;
    let reply = result.as_ref().ok().map(|content| &*content.reply);
    let verdict = app.should_retry(call.plan.retry.when.as_ref()?, call.ledger().attempts(), failure, reply);
    match verdict.as_ref().map(|verdict| verdict.shape()) {
        Ok(Shape::Bool(is_wanted)) => return Some(is_wanted),
        Ok(Shape::Undefined | Shape::Null) => {}
        Ok(_) => app.warn("retry.when() must give true, false or nothing at once, so the default applies", None),
        Err(cause) => app.warn("retry.when() failed, so the default applies", Some(cause)),
    }
    None
}

fn plan_wait(call: &Call, failure: &Failure) -> Option<Wait> {
    let now = call.now();
    let backoff = call.plan.retry.backoff(call.progress.retries.get(), call.random());
    let ordered = failure.retry_after().map(|wait| wait + spread(wait, call.horizon() - now - wait, call.random()));
    let length = backoff.max(ordered.unwrap_or(0.0));
    let would_be_refused = super::breaker::refusal(call, now + length).is_some();
    (fits(call, length) && !would_be_refused).then_some(Wait { length, is_ordered: ordered.is_some() })
}

/// Whether, after this wait, an attempt of the usual length would end in time.
fn fits(call: &Call, wait: Millis) -> bool {
    let usual = call.dependency.state.borrow().latency.percentile(50).unwrap_or(0.0);
    call.now() + wait + usual < call.horizon()
}

async fn back_off(call: &Call, wait: Wait) {
    let back_online = async {
        call.client.online.next().await;
        if wait.is_ordered {
            std::future::pending::<()>().await;
        }
    };
    by(call.clock(), call.now() + wait.length, or(call.progress.superseded.fired(), back_online)).await;
}
