//! Limits the attempts in flight to a dependency, so that one that hangs cannot take every connection.

use super::refuse;
use crate::{
    model::{
        failure::Failure,
        time::{Millis, SECOND},
    },
    pipeline::Call,
    policy::plan::BulkheadPlan,
    wait::Slot,
};

/// Looking the protocol up means a scan of the page's timing entries.
const PROTOCOL_RECHECK: Millis = SECOND;

pub async fn enter(call: &Call) -> Result<[Option<Slot<'_>>; 2], Failure> {
    let Some(plan) = call.plan.bulkhead else { return Ok([None, None]) };
    check_queue(call, 0)?;
    let slot = call.dependency.bulkhead.enter(limit(call, plan)).await;
    let is_hanging = call.dependency.state.borrow().is_hanging;
    let lane = match is_hanging && plan.limit.is_none() && has_few_connections(call) {
        true => Some(call.origin.hang_lane.enter(BulkheadPlan::HTTP1_LIMIT).await),
        false => None,
    };
    Ok([Some(slot), lane])
}

/// Refuses a call that would find the queue full, with `others` yet to join it first.
pub fn check_queue(call: &Call, others: u32) -> Result<(), Failure> {
    let is_full = call.plan.bulkhead.is_some_and(|plan| call.dependency.bulkhead.waiting() + others >= plan.queue);
    if is_full && !has_room(call) { Err(refuse(call, Failure::BulkheadFull)) } else { Ok(()) }
}

pub fn has_room(call: &Call) -> bool {
    call.plan.bulkhead.is_none_or(|plan| call.dependency.bulkhead.has_room(limit(call, plan)))
}

fn limit(call: &Call, plan: BulkheadPlan) -> u32 {
    let is_tight = || !call.dependency.bulkhead.has_room(BulkheadPlan::HTTP1_LIMIT) && has_few_connections(call);
    plan.limit.unwrap_or_else(|| if is_tight() { BulkheadPlan::HTTP1_LIMIT } else { BulkheadPlan::DEFAULT_LIMIT })
}

fn has_few_connections(call: &Call) -> bool {
    let now = call.now();
    let known = call.origin.state.borrow().has_few_connections.filter(|(_, at)| now - at < PROTOCOL_RECHECK);
    let (few, at) = known.unwrap_or_else(|| (call.client.host.platform.has_few_connections(&call.origin.name), now));
    call.origin.state.borrow_mut().has_few_connections = Some((few, at));
    few
}
