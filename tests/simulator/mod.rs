//! A host for the real pipeline with no browser in it. Time is virtual and randomness is seeded, so a run repeats exactly.
//!
//! A [`World`] is one device and the servers it talks to. Options are JSON, where text like `"fn:user"` is a callback.

mod app;
mod ask;
mod channel;
pub mod crowd;
mod json;
mod platform;
mod reply;
mod server;
mod settled;
mod storage;
mod tab;
mod timeline;
mod transport;
mod world;

pub use ask::{Ask, ask};
pub use json::{Json, value};
pub use platform::{ORIGIN, resolve};
pub use server::{Flow, Received, Step, hang, ok, reset, status};
pub use settled::Settled;
pub use tab::{Handle, Tab};
pub use timeline::Timeline;
pub use world::{World, open};
