//! Decisions, as synchronous state machines. Time and randomness come in as arguments.

pub mod breaker;
pub mod budget;
pub mod catalog;
pub mod config;
pub mod digest;
pub mod endpoint;
pub mod evidence;
pub mod hedge;
pub mod idempotency;
pub mod latency;
pub mod ledger;
pub mod overwrite;
pub mod pace;
pub mod plan;
pub mod pushback;
pub mod retry;
pub mod router;
pub mod saving;
pub mod sign_in;
pub mod spelling;
