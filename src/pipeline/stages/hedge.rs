//! Races a second copy of a slow read against the first.

use super::{attempt::Lane, bulkhead, connections};
use crate::{
    host::{Task, Upload},
    model::{event::Event, failure::Failure, time::Millis},
    pipeline::{
        Call,
        answer::{Attempted, failure_of},
    },
    policy::{
        hedge::{SHORTEST_DELAY, learned_delay},
        retry::is_passing,
    },
    wait::unless,
};
use futures_lite::future::or;

type Next = for<'a> fn(&'a Call, Lane) -> Task<'a, Attempted>;

pub async fn hedge(call: &Call, next: Next) -> Attempted {
    match delay(call) {
        Some(delay) => Box::pin(race(call, delay, next)).await,
        None => next(call, Lane::First).await,
    }
}

fn delay(call: &Call) -> Option<Millis> {
    let plan = call.plan.hedge.filter(|_| call.request.upload != Upload::Stream)?;
    let mut state = call.dependency.state.borrow_mut();
    state.hedges.earn();
    plan.after.or_else(|| learned_delay(&state.latency))
}

async fn race(call: &Call, delay: Millis, next: Next) -> Attempted {
    let sent = call.progress.sent.next();
    let mut first = next(call, Lane::First);
    let time_to_hedge = async {
        sent.await;
        call.clock().sleep_until(call.now() + delay).await;
        // Slow requests left unhedged would fill the bulkhead, and then none could be hedged again.
        while !is_affordable(call) {
            call.clock().sleep_until(call.now() + delay.max(SHORTEST_DELAY)).await;
        }
    };
    if let Some(result) = unless(first.as_mut(), time_to_hedge).await {
        return result;
    }
    call.emit(Event::Hedge { after: delay });
    let mut second = next(call, Lane::Hedge);
    let (lane, early) =
        or(async { (Lane::First, first.as_mut().await) }, async { (Lane::Hedge, second.as_mut().await) }).await;
    if is_good(&early) {
        return early;
    }
    let late = if lane == Lane::First { second } else { first }.await;
    // When both fail, the first request's result stands: the hedge may never have been sent.
    if is_good(&late) || lane == Lane::Hedge { late } else { early }
}

/// A dependency that is failing, paused or queueing needs less load, not more.
fn is_affordable(call: &Call) -> bool {
    let has_room = bulkhead::has_room(call) && connections::has_room(call);
    let (now, mut state) = (call.now(), call.dependency.state.borrow_mut());
    let has_turn = call.plan.rate_limit.is_none_or(|limit| state.pace.wait_for_turn(&limit, 0, now) == 0.0);
    let is_well = state.breaker.is_closed() && !state.last_attempt_failed && state.pace.paused_for(now).is_none();
    has_room && has_turn && is_well && state.hedges.try_spend()
}

fn is_good(result: &Attempted) -> bool {
    match failure_of(result) {
        Some(Failure::Http { status, .. }) => *status < 500 && !is_passing(*status),
        failure => failure.is_none(),
    }
}
