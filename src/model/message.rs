//! What the clients of one name tell each other across tabs. Each may be lost or late.

use super::{
    copy::{Label, Selection},
    time::{DAY, EpochMillis},
    value::Value,
};
use serde::Serialize;

#[derive(Clone, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Message {
    /// A client has joined and asks what the others know.
    Hello,
    /// A tab saw this many successes since it last spoke, and then a failure if `failed`.
    Tally {
        dependency: String,
        successes: u32,
        failed: bool,
    },
    Opened {
        dependency: String,
        at: EpochMillis,
        since: EpochMillis,
        until: EpochMillis,
    },
    Closed {
        dependency: String,
        at: EpochMillis,
    },
    Paused {
        dependency: String,
        until: EpochMillis,
    },
    /// `origin` is that of the client's API. `user` is a hash, or empty for nobody.
    SignedIn {
        origin: String,
        user: String,
        at: EpochMillis,
    },
    /// A tab's `auth.refresh()` has succeeded.
    Refreshed {
        origin: String,
    },
    Saved {
        storage: String,
        label: Label,
    },
    Dropped {
        selection: Selection,
    },
}

impl Message {
    /// Gives `None` for what another version, or a stranger on the channel, sent.
    pub fn read(value: &Value) -> Option<Self> {
        let fields = value.fields()?;
        let dependency = || fields.text("dependency");
        let time = |name| fields.number(name).filter(|time| time.is_finite());
        Some(match fields.text("type")?.as_str() {
            "hello" => Self::Hello,
            "tally" => Self::Tally {
                dependency: dependency()?,
                successes: fields.number("successes")? as u32,
                failed: fields.get("failed")?.flag()?,
            },
            "opened" => Self::Opened {
                dependency: dependency()?,
                at: time("at")?,
                since: time("since")?,
                // Notes outlast a reload, so a damaged one must not hold a breaker open for good.
                until: time("until").filter(|until| time("at").is_some_and(|at| until - at <= DAY))?,
            },
            "closed" => Self::Closed { dependency: dependency()?, at: time("at")? },
            "paused" => Self::Paused { dependency: dependency()?, until: time("until")? },
            "signedIn" => {
                Self::SignedIn { origin: fields.text("origin")?, user: fields.text("user")?, at: time("at")? }
            }
            "refreshed" => Self::Refreshed { origin: fields.text("origin")? },
            "saved" => Self::Saved { storage: fields.text("storage")?, label: Label::read(fields.get("label")?)? },
            "dropped" => Self::Dropped { selection: Selection::read(fields.get("selection")?)? },
            _ => return None,
        })
    }
}
