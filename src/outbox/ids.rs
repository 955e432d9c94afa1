//! An entry's id is its key in storage: `owner.lane.number.random`. So key order is sending order within a lane.

use crate::policy::{
    digest::{Digest, hex},
    sign_in::user_hash,
};

pub fn owner(user: Option<&str>) -> String {
    user.map_or_else(|| "public".to_owned(), user_hash) + "."
}

pub fn lane(owner: &str, name: &str) -> String {
    [owner, Digest::of(name).get(..12).unwrap_or_default(), "."].concat()
}

/// Numbers start again when storage is cleared. The random part keeps a late answer from deleting a new entry.
pub fn entry(lane: &str, number: f64, random: [u8; 16]) -> String {
    [lane, &hex(&(number as u64).to_be_bytes()[2..]), ".", &hex(&random[..4])].concat()
}

pub fn lane_of(id: &str) -> Option<&str> {
    id.get(..=id.bytes().enumerate().filter(|(_, byte)| *byte == b'.').nth(1)?.0)
}

pub fn number_of(id: &str) -> Option<u64> {
    u64::from_str_radix(id.get(lane_of(id)?.len()..)?.get(..12)?, 16).ok()
}

/// Comes after every key with this prefix.
pub fn end_of(prefix: &str) -> String {
    [prefix, "\u{ffff}"].concat()
}
