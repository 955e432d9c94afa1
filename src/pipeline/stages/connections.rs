//! Keeps the last of an HTTP/1.1 origin's six connections for a dependency that has none, however many others hang.

use crate::{
    model::time::{Millis, SECOND},
    pipeline::Call,
    policy::plan::BulkheadPlan,
    wait::{Gate, Slot},
};
use futures_lite::future::or;

/// Looking the protocol up means a scan of the page's timing entries.
const PROTOCOL_RECHECK: Millis = SECOND;

/// A place among the origin's requests in flight, and one among those of the call's group.
pub type Connection<'a> = [Slot<'a>; 2];

pub async fn take(call: &Call) -> Connection<'_> {
    if has_room(call) { [call.origin.of_origin.barge(), group(call).barge()] } else { Box::pin(wait(call)).await }
}

/// An app that sets a limit of its own, or wants no queue, has taken this over.
pub fn has_room(call: &Call) -> bool {
    call.origin.of_origin.has_room(BulkheadPlan::HTTP1_LIMIT)
        || call.plan.bulkhead.is_none_or(|plan| plan.limit.is_some() || plan.queue == 0)
        || !are_few(call)
}

pub fn are_few(call: &Call) -> bool {
    let now = call.now();
    let known = call.origin.state.borrow().has_few_connections.filter(|(_, at)| now - at < PROTOCOL_RECHECK);
    let (few, at) = known.unwrap_or_else(|| (call.client.host.platform.has_few_connections(&call.origin.name), now));
    call.origin.state.borrow_mut().has_few_connections = Some((few, at));
    few
}

async fn wait(call: &Call) -> Connection<'_> {
    let _counted = call.dependency.held_back.barge();
    let one_of_five = async { [call.origin.of_origin.enter(BulkheadPlan::HTTP1_LIMIT).await, group(call).barge()] };
    let first_of_group = async {
        loop {
            let joined = group(call);
            let first = joined.enter(1).await;
            // The request that it waited for may have just shown that the dependency hangs.
            if std::ptr::eq(joined, group(call)) {
                return [call.origin.of_origin.barge(), first];
            }
        }
    };
    or(first_of_group, one_of_five).await
}

/// Those seen to hang count as one, so that they cannot each claim a connection.
fn group(call: &Call) -> &Gate {
    if call.dependency.state.borrow().is_hanging { &call.origin.of_hanging } else { &call.dependency.of_dependency }
}
