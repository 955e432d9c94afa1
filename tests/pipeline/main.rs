//! The real pipeline on a simulated host. Unless a test says otherwise, the server answers in 10 ms.

#![cfg(not(target_arch = "wasm32"))]

#[path = "../simulator/mod.rs"]
mod simulator;

mod auth;
mod breaker;
mod breaker_origin;
mod breaker_tabs;
mod budget;
mod bulkhead;
mod cancellation;
mod coalesce;
mod crowd;
mod events;
mod fallback;
mod hedge;
mod limits;
mod newer_calls;
mod offline;
mod options;
mod parsers;
mod pushback;
mod rate_limit;
mod retry;
mod rules;
mod saved_bounds;
mod saved_copies;
mod saved_dropping;
mod seeds;
mod simulation;
mod snapshot;
mod timeouts;
mod users;
mod writes;

mod prelude {
    pub use crate::simulator::*;
    pub use resilient_fetch::{
        host::Upload,
        model::time::{DAY, HOUR, MINUTE, SECOND},
    };
    pub use serde_json::json;
    use std::rc::Rc;

    /// A new world with one tab, whose calls all have this policy.
    pub fn with_policy(policy: Json) -> (Rc<World>, Tab) {
        open(json!({ "defaults": policy }))
    }

    pub fn gists(calls: &[Handle]) -> Vec<String> {
        calls.iter().map(|call| call.end().gist).collect()
    }
}
