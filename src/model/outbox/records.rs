//! The outbox's bookkeeping. Unlike an entry, any of it may be lost or damaged at no cost.

use super::amount;
use crate::model::value::Value;
use serde::Serialize;

/// Kept beside the entries, so that adding one never has to count them.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Totals {
    /// The number of the entry that was added last.
    pub last: f64,
    pub entries: f64,
    pub bytes: f64,
}

/// The right to send one lane.
#[derive(Clone, PartialEq, Serialize)]
pub struct Lease {
    pub token: String,
    /// Goes up while the holder is alive. It is a count and not a time, so no jump of the clock can end a lease.
    pub beat: u32,
    /// The holder has a Web Lock named by the token, which tells at once when its tab is gone.
    pub locked: bool,
}

impl Totals {
    pub fn read(value: &Value) -> Option<Self> {
        let fields = value.fields()?;
        let number = |name| amount(fields.get(name)?).filter(|number| *number < 1e14);
        Some(Self { last: number("last")?, entries: number("entries")?, bytes: number("bytes")? })
    }
}

impl Lease {
    pub fn read(value: &Value) -> Option<Self> {
        let fields = value.fields()?;
        Some(Self {
            token: fields.text("token")?,
            beat: fields.number("beat")? as u32,
            locked: fields.get("locked")?.flag()?,
        })
    }
}
