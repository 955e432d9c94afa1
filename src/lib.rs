//! The core of resilient-fetch. Start at [`pipeline`], which holds the life of a call.

// A panic in one future would end the module for every caller.
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing))]

#[cfg(feature = "chaos")]
pub mod chaos;
pub mod host;
pub mod model;
#[cfg(feature = "outbox")]
pub mod outbox;
#[cfg(feature = "client")]
pub mod pipeline;
pub mod policy;
#[cfg(feature = "review")]
pub mod review;
pub mod wait;

#[cfg(target_arch = "wasm32")]
mod bindings;
#[cfg(target_arch = "wasm32")]
pub mod browser;
