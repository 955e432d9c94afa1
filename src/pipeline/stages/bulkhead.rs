//! Limits the attempts in flight to a dependency, so that one that hangs cannot take every connection.

use super::{
    auth,
    connections::{self, Connection},
    refuse,
};
use crate::{model::failure::Failure, pipeline::Call, policy::plan::BulkheadPlan, wait::Slot};

pub async fn enter(call: &Call) -> Result<(Option<Slot<'_>>, Connection<'_>), Failure> {
    check_queue(call, 0)?;
    let slot = match call.plan.bulkhead {
        Some(plan) => Some(call.dependency.bulkhead.enter(limit(call, plan)).await),
        None => None,
    };
    Ok((slot, connections::take(call).await))
}

/// A slot's holder may be waiting for a token whose own request went round the queue. This keeps the limit for both.
pub async fn take_off(call: &Call) -> Option<Slot<'_>> {
    let plan = call.plan.bulkhead.filter(|_| call.config.token.is_some())?;
    Some(call.dependency.flying.enter(limit(call, plan)).await)
}

/// Refuses a call that would find the queue full, with `others` yet to join it first.
pub fn check_queue(call: &Call, others: u32) -> Result<(), Failure> {
    let is_full = call.plan.bulkhead.is_some_and(|plan| call.dependency.bulkhead.waiting() + others >= plan.queue);
    if is_full && !has_room(call) && !auth::may_be_awaited(call) {
        Err(refuse(call, Failure::BulkheadFull))
    } else {
        Ok(())
    }
}

pub fn has_room(call: &Call) -> bool {
    call.plan.bulkhead.is_none_or(|plan| call.dependency.bulkhead.has_room(limit(call, plan)))
}

fn limit(call: &Call, plan: BulkheadPlan) -> u32 {
    let is_tight = || !call.dependency.bulkhead.has_room(BulkheadPlan::HTTP1_LIMIT) && connections::are_few(call);
    plan.limit.unwrap_or_else(|| if is_tight() { BulkheadPlan::HTTP1_LIMIT } else { BulkheadPlan::DEFAULT_LIMIT })
}
