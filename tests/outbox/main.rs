//! The real outbox on a simulated device and a virtual clock. Its client is a stand-in that queues and retries.

#![cfg(all(feature = "outbox", not(target_arch = "wasm32")))]

#[allow(dead_code, reason = "the pipeline's tests use the rest")]
#[path = "../simulator/json.rs"]
mod json;
#[allow(dead_code, reason = "the pipeline's tests use the rest")]
#[path = "../simulator/seeds.rs"]
mod seeds;
#[allow(dead_code, reason = "the pipeline's tests use the rest")]
#[path = "../simulator/timeline.rs"]
mod timeline;

mod client;
mod device;
mod server;
mod store;
mod tab;
mod window;

mod answers;
mod broken_storage;
mod direct_writes;
mod giving_up;
mod limits;
mod takeover;
mod turmoil;
