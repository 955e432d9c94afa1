//! The outbox's host traits, on the web platform.

mod courier;
mod draft;
mod link;
mod multipart;
mod page;
mod store;

pub use courier::{ClientCourier, request_of};
pub use draft::take_draft;
pub use link::Link;
pub use page::BrowserPage;
pub use store::IndexedDbStore;
