//! Hashes, so that no token, query or user id is stored or sent to another tab.

use sha2::{Digest as _, Sha256};

/// A hash of a list of parts. No two lists run together into the same bytes.
#[derive(Default)]
pub struct Digest(Sha256);

impl Digest {
    pub fn of(text: &str) -> String {
        let mut digest = Self::default();
        digest.add(text.as_bytes());
        digest.finish()
    }

    pub fn add(&mut self, part: &[u8]) {
        self.0.update(&(part.len() as u64).to_le_bytes()[..]);
        self.0.update(part);
    }

    /// The first 128 bits, in hex.
    pub fn finish(self) -> String {
        hex(self.0.finalize().get(..16).unwrap_or_default())
    }
}

pub fn hex(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len() * 2);
    for byte in bytes {
        text.extend([byte >> 4, byte & 15].into_iter().filter_map(|digit| char::from_digit(digit.into(), 16)));
    }
    text
}
