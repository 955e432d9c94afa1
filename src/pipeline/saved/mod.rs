//! Saved copies: the last good answer to a read, kept for when the next one fails.

mod claim;
mod copies;
mod dropping;
mod listing;
mod vault;

pub use claim::{Age, Claim};
pub use copies::Copies;
