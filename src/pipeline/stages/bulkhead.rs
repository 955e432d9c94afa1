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
    let (gate, limit) = (&call.dependency.bulkhead, limit(call, plan));
    if !gate.has_room(limit) && gate.waiting() >= plan.queue {
        return Err(refuse(call, Failure::BulkheadFull));
    }
    let slot = gate.enter(limit).await;
    let is_hanging = call.dependency.state.borrow().is_hanging;
    let lane = match is_hanging && plan.limit.is_none() && has_few_connections(call) {
        true => Some(call.origin.hang_lane.enter(BulkheadPlan::HTTP1_LIMIT).await),
        false => None,
    };
    Ok([Some(slot), lane])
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
