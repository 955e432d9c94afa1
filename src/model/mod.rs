//! Plain data, shared by every other layer.

pub mod copy;
pub mod event;
pub mod failure;
pub mod http;
pub mod message;
pub mod options;
#[cfg(feature = "outbox")]
pub mod outbox;
pub mod snapshot;
pub mod table;
pub mod time;
pub mod url;
pub mod value;
