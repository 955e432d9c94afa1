//! What listeners are told. No event holds a query, a header value or a body.

use super::time::{EpochMillis, Millis};
use serde::Serialize;

pub const EVENT_TYPES: [&str; 10] =
    ["call", "attempt", "retry", "hedge", "refused", "pause", "breaker", "degraded", "refresh", "storage"];

/// Whom an event is about. Its fields and those of the [`Event`] make one object.
#[derive(Serialize)]
pub struct Subject<'a> {
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub dependency: &'a str,
    pub call: Option<u32>,
    pub method: Option<&'a str>,
    pub url: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum Event {
    Call {
        duration: Millis,
        attempts: u32,
        outcome: &'static str,
        source: Option<&'static str>,
        status: Option<u16>,
        code: Option<&'static str>,
        aborted: bool,
    },
    Attempt {
        attempt: u32,
        duration: Millis,
        status: Option<u16>,
        code: Option<&'static str>,
        aborted: bool,
    },
    Retry {
        attempt: u32,
        delay: Millis,
        status: Option<u16>,
        code: Option<&'static str>,
    },
    Hedge {
        after: Millis,
    },
    Refused {
        code: &'static str,
        retry_after: Option<Millis>,
    },
    Pause {
        duration: Millis,
    },
    Breaker {
        state: &'static str,
        retry_after: Option<Millis>,
    },
    Degraded {
        source: &'static str,
        reason: &'static str,
    },
    Refresh {
        updated_at: EpochMillis,
    },
    Storage {
        reason: &'static str,
    },
}

impl Event {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Call { .. } => "call",
            Self::Attempt { .. } => "attempt",
            Self::Retry { .. } => "retry",
            Self::Hedge { .. } => "hedge",
            Self::Refused { .. } => "refused",
            Self::Pause { .. } => "pause",
            Self::Breaker { .. } => "breaker",
            Self::Degraded { .. } => "degraded",
            Self::Refresh { .. } => "refresh",
            Self::Storage { .. } => "storage",
        }
    }
}
