//! The real pipeline on a simulated host. Unless a test says otherwise, the server answers in 10 ms.

#![cfg(not(target_arch = "wasm32"))]

#[path = "../simulator/seeds.rs"]
mod seeds;
#[path = "../simulator/mod.rs"]
mod simulator;

mod auth;
mod auth_queues;
mod breaker;
mod breaker_origin;
mod breaker_tabs;
mod budget;
mod bulkhead;
mod cancellation;
mod coalesce;
mod crowd;
mod decisions;
mod events;
mod fallback;
mod hedge;
mod limits;
mod newer_calls;
mod offline;
mod options;
mod parsers;
mod prelude;
mod pushback;
mod rate_limit;
mod retry;
mod rules;
mod saved_bounds;
mod saved_copies;
mod saved_dropping;
mod simulation;
mod snapshot;
mod timeouts;
mod users;
mod users_tabs;
mod writes;
