//! Why the outbox could not do what was asked, or why an entry was not delivered.

use super::{Entry, State};
use crate::model::{copy::StorageFault, value::Value};

#[derive(Clone)]
pub enum OutboxError {
    Storage(StorageFault),
    /// Names the option that was reached.
    Limit(&'static str),
    NoUser,
    NotFound,
    Unreadable,
    Closed,
    /// What reading the request's body threw.
    Body(Value),
    /// It is kept, as rejected or unknown.
    Parked(Box<Entry>),
    Removed(Box<Entry>),
    Missed,
}

impl From<StorageFault> for OutboxError {
    fn from(fault: StorageFault) -> Self {
        Self::Storage(fault)
    }
}

impl OutboxError {
    pub fn code(&self) -> &'static str {
        match self {
            Self::Storage(StorageFault::Full) => "storage-full",
            Self::Storage(_) => "storage-unavailable",
            Self::Limit(_) => "limit",
            Self::NoUser => "no-user",
            Self::NotFound => "not-found",
            Self::Unreadable | Self::Body(_) => "unreadable",
            Self::Closed => "closed",
            Self::Parked(entry) if entry.state == State::Rejected => "rejected",
            Self::Parked(_) => "unknown",
            Self::Removed(_) => "removed",
            Self::Missed => "missed",
        }
    }

    pub fn entry(&self) -> Option<&Entry> {
        match self {
            Self::Parked(entry) | Self::Removed(entry) => Some(entry),
            _ => None,
        }
    }

    pub fn message(&self) -> String {
        let fixed = match self {
            Self::Limit(option) => return ["The outbox is full, so the write was not stored (", option, ")"].concat(),
            Self::Storage(StorageFault::Full) => "The browser's storage is full, so the outbox stored nothing",
            Self::Storage(StorageFault::Hung) => "IndexedDB did not answer in time, so the outbox changed nothing",
            Self::Storage(_) => "IndexedDB is missing, denied or broken, so the outbox changed nothing",
            Self::NoUser => "Nobody is signed in, so the write was not stored (user, scope)",
            Self::NotFound => "The outbox has no such entry for this user",
            Self::Unreadable => "The entry is damaged or from a newer release; it is kept until remove()",
            Self::Closed => "The outbox was closed; its entries are kept",
            Self::Body(_) => "The request's body could not be read, so the write was not stored",
            Self::Parked(entry) if entry.state == State::Rejected => {
                "The write was refused; it is kept until retry() or remove()"
            }
            Self::Parked(entry) if entry.is_superseded() => {
                "A newer write to its URL was accepted; it is kept until retry() or remove()"
            }
            Self::Parked(_) => "The write may have taken effect; it is kept until retry() or remove()",
            Self::Removed(_) => "The entry was removed before it was known to be delivered",
            Self::Missed => "The entry left the outbox while this page was not listening; it may have been delivered",
        };
        fixed.to_owned()
    }
}
