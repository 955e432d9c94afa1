//! One file per stage. Their order is in the parent module.

pub mod attempt;
pub mod auth;
pub mod breaker;
pub mod bulkhead;
pub mod coalesce;
mod connections;
pub mod deadline;
pub mod degrade;
mod fallback;
pub mod hedge;
pub mod pace;
pub mod retry;
pub mod supervise;
pub mod validate;

use super::Call;
use crate::model::{event::Event, failure::Failure};

/// Reports that an attempt is refused without being sent.
fn refuse(call: &Call, failure: Failure) -> Failure {
    call.emit(Event::Refused { code: failure.code(), retry_after: failure.retry_after() });
    failure
}
