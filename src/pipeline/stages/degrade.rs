//! Finds the best answer there is: the network's, else the saved copy, else a fallback, else the failure.

use super::fallback::fall_back;
use crate::{
    host::{Problem, Task},
    model::{event::Event, failure::Failure},
    pipeline::{
        Answer, Call, Mode, Source,
        answer::{Attempted, failure_of},
        saved::{Age, Claim},
    },
    policy::retry::is_passing,
    wait::by,
};
use futures_lite::future::{or, pending};
use std::rc::Rc;

type Next = fn(Rc<Call>) -> Task<'static, Attempted>;

pub async fn degrade(call: &Rc<Call>, next: Next) -> Result<Answer, Problem> {
    let result = match call.plan.stale {
        None => next(call.clone()).await,
        Some(_) => match Box::pin(with_saved_copy(call, next)).await {
            Served::Copy(answer) => return Ok(answer),
            Served::Network(result) => result,
        },
    };
    if call.plan.fallbacks.is_some()
        && let Some(problem) = trouble(call, &result)
        && let Some(answer) = Box::pin(fall_back(call, &problem)).await
    {
        return Ok(substitute(call, answer, Some(problem)));
    }
    let content = result.map_err(|failure| Problem { failure, reply: None })?;
    match (&call.mode, &content.failure) {
        (Mode::Json { .. }, Some(failure)) => Err(Problem { failure: failure.clone(), reply: Some(content.reply) }),
        _ => Ok(Answer::fresh(call, content, Source::Network)),
    }
}

enum Served {
    Copy(Answer),
    Network(Attempted),
}

async fn with_saved_copy(call: &Rc<Call>, next: Next) -> Served {
    // The token and storage may hang, and must leave the request its share of the time.
    let halfway = call.started + call.stretched(call.plan.total) / 2.0;
    let Some(claim) = by(call.clock(), halfway, Box::pin(Claim::stake(call))).await.flatten() else {
        return Served::Network(next(call.clone()).await);
    };
    if claim.may_be_fresh()
        && let Some(Some(answer)) = by(call.clock(), halfway, claim.find(Age::Fresh)).await
    {
        return Served::Copy(Answer { stale: false, ..answer });
    }
    let mut network = next(call.clone());
    let result = match or(async { Served::Network(network.as_mut().await) }, copy_when_slow(call, &claim)).await {
        Served::Network(result) => result,
        Served::Copy(answer) if call.progress.failed_offline.has_fired() => {
            let problem =
                call.progress.offline_failure.get().map(|failure| Problem { failure: failure.clone(), reply: None });
            return Served::Copy(substitute(call, answer, problem));
        }
        Served::Copy(answer) => {
            call.client.in_background(Box::pin(async move { claim.refresh(network.await).await }));
            return Served::Copy(substitute(call, answer, None));
        }
    };
    if let Some(problem) = trouble(call, &result)
        && !claim.is_revoked_by(&result)
        && let Some(answer) = claim.find(Age::Usable).await
    {
        return Served::Copy(substitute(call, answer, Some(problem)));
    }
    claim.update(&result);
    Served::Network(result)
}

async fn copy_when_slow(call: &Call, claim: &Claim) -> Served {
    // Nobody should have to wait for the probe of a server that was last seen to hang.
    let after = if call.dependency.is_in_black_hole() { 0.0 } else { claim.plan.after };
    by(call.clock(), call.started + after, call.progress.failed_offline.fired()).await;
    match claim.find(Age::Usable).await {
        Some(answer) => Served::Copy(answer),
        None => pending().await,
    }
}

/// The failure in a result, if a substitute may stand in for it. A final refusal by the server must reach the caller.
fn trouble(call: &Call, result: &Attempted) -> Option<Problem> {
    let failure = failure_of(result).filter(|failure| match failure {
        Failure::Http { status, .. } => is_passing(*status) || call.plan.retry.covers(*status),
        _ => !matches!(failure, Failure::UserChanged),
    })?;
    // Status and headers only: the body of a response that nobody reads would hold a connection.
    let head = result.as_ref().ok().map(|content| content.reply.head());
    let reply = head.and_then(|head| call.client.host.platform.rebuild(&head, None, &call.request.url));
    Some(Problem { failure: failure.clone(), reply })
}

fn substitute(call: &Call, answer: Answer, problem: Option<Problem>) -> Answer {
    call.dependency.state.borrow_mut().counts.degraded += 1.0;
    let reason = problem.as_ref().map_or("slow", |problem| problem.failure.code());
    call.emit(Event::Degraded { source: answer.source.name(), reason });
    Answer { problem, ..answer }
}
