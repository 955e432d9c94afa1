//! The host traits, on the web platform. Nothing here assumes a `window`, so workers and Node run it too.

pub mod app;
pub mod arguments;
mod body;
pub mod clock;
pub mod database;
pub mod face;
mod global;
pub mod indexed_db;
pub mod init;
mod line;
mod listener;
pub mod local_storage;
mod locks;
#[cfg(feature = "outbox")]
pub mod outbox;
pub mod peers;
mod platform;
pub mod promise;
mod record;
pub mod reply;
mod resolver;
pub mod settling;
mod storage_fault;
pub mod tasks;
pub mod transport;
mod upload;
pub mod value;

pub use body::StreamReader;
pub use platform::BrowserPlatform;
