//! A queued write, as it is stored. Its body is a record of its own.

use super::{amount, optional, pairs};
use crate::model::{
    failure::Outcome,
    http::Headers,
    time::{EpochMillis, Millis},
    value::Value,
};
use serde::Serialize;

/// The version of the stored form. Any change to [`Entry`] needs a new one, and must still read the older ones.
pub const FORMAT: u32 = 1;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub format: u32,
    pub id: String,
    pub lane: String,
    /// Its fraction orders the writes of one millisecond.
    pub added_at: EpochMillis,
    pub size: f64,
    pub write: Write,
    pub state: State,
    /// Requests that left the page.
    pub attempts: u32,
    /// Failed calls in a row.
    pub failures: u32,
    /// Since when the server may have had it. This is stored before a request leaves, and taken back if all are refused.
    pub sent_at: Option<EpochMillis>,
    pub wait: Option<Wait>,
    pub conflict: Option<Conflict>,
    pub problem: Option<Problem>,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Write {
    pub method: String,
    pub url: String,
    /// The idempotency key is among them.
    pub headers: Headers,
    /// Members of `RequestInit`, such as `credentials`.
    pub options: Vec<(String, String)>,
    /// The call's own policy, as JSON.
    pub policy: Option<String>,
    pub key: Option<StoredKey>,
    pub has_body: bool,
}

#[derive(Clone, Serialize)]
pub struct StoredKey {
    pub text: String,
    pub header: String,
    pub quoted: bool,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    Pending,
    Rejected,
    Unknown,
}

#[derive(Clone, Copy, Serialize)]
pub struct Wait {
    pub since: EpochMillis,
    pub length: Millis,
    /// How much of it the server asked for.
    pub ordered: Millis,
}

/// A run of 409 answers or, for an entry with no key, of redirects and web pages.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Conflict {
    pub since: EpochMillis,
    /// A request of unknown outcome came before it.
    pub follows_doubt: bool,
}

/// Why the last call did not deliver it.
#[derive(Clone, Serialize)]
pub struct Problem {
    pub code: String,
    pub status: Option<u16>,
    pub body: Option<String>,
}

impl Entry {
    pub fn new(id: String, lane: String, write: Write, size: f64, added_at: EpochMillis) -> Self {
        Self {
            format: FORMAT,
            id,
            lane,
            added_at,
            size,
            write,
            state: State::Pending,
            attempts: 0,
            failures: 0,
            sent_at: None,
            wait: None,
            conflict: None,
            problem: None,
        }
    }

    /// Stands in for a record that is damaged, or in a newer format. It is shown, and never stored.
    pub fn unreadable(id: String) -> Self {
        let blank = Self::new(id, String::new(), Write::default(), 0.0, 0.0);
        Self { state: State::Unknown, sent_at: Some(0.0), problem: Some(Problem::named("unreadable")), ..blank }
    }

    pub fn read(value: &Value) -> Option<Self> {
        let fields = value.fields().filter(|fields| fields.number("format") == Some(FORMAT.into()))?;
        let number = |name| amount(fields.get(name)?);
        Some(Self {
            format: FORMAT,
            id: fields.text("id")?,
            lane: fields.text("lane")?,
            added_at: number("addedAt")?,
            size: number("size").filter(|size| *size <= u32::MAX.into())?,
            write: Write::read(fields.get("write")?)?,
            state: match fields.text("state")?.as_str() {
                "pending" => State::Pending,
                "rejected" => State::Rejected,
                "unknown" => State::Unknown,
                _ => return None,
            },
            attempts: number("attempts")? as u32,
            failures: number("failures")? as u32,
            sent_at: optional(&fields, "sentAt", amount)?,
            wait: optional(&fields, "wait", Wait::read)?,
            conflict: optional(&fields, "conflict", Conflict::read)?,
            problem: optional(&fields, "problem", Problem::read)?,
        })
    }

    pub fn is_superseded(&self) -> bool {
        self.state == State::Unknown && self.problem.as_ref().is_some_and(|own| own.code == Problem::SUPERSEDED)
    }

    pub fn outcome(&self) -> Outcome {
        match self {
            Self { sent_at: Some(_), .. } => Outcome::Unknown,
            Self { attempts: 0, .. } => Outcome::NotSent,
            _ => Outcome::Rejected,
        }
    }
}

impl Write {
    fn read(value: &Value) -> Option<Self> {
        let fields = value.fields()?;
        Some(Self {
            method: fields.text("method")?,
            url: fields.text("url")?,
            headers: pairs(fields.get("headers")?)?,
            options: pairs(fields.get("options")?)?,
            policy: optional(&fields, "policy", Value::text)?,
            key: optional(&fields, "key", StoredKey::read)?,
            has_body: fields.get("hasBody")?.flag()?,
        })
    }

    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

impl StoredKey {
    fn read(value: &Value) -> Option<Self> {
        let fields = value.fields()?;
        Some(Self { text: fields.text("text")?, header: fields.text("header")?, quoted: fields.get("quoted")?.flag()? })
    }
}

impl Wait {
    fn read(value: &Value) -> Option<Self> {
        let fields = value.fields()?;
        let number = |name| amount(fields.get(name)?);
        Some(Self { since: number("since")?, length: number("length")?, ordered: number("ordered")? })
    }
}

impl Conflict {
    fn read(value: &Value) -> Option<Self> {
        let fields = value.fields()?;
        Some(Self { since: amount(fields.get("since")?)?, follows_doubt: fields.get("followsDoubt")?.flag()? })
    }
}

impl Problem {
    /// A newer direct write to its URL was accepted.
    pub const SUPERSEDED: &str = "superseded";

    pub fn named(code: &str) -> Self {
        Self { code: code.to_owned(), status: None, body: None }
    }

    fn read(value: &Value) -> Option<Self> {
        let fields = value.fields()?;
        Some(Self {
            code: fields.text("code")?,
            status: optional(&fields, "status", amount)?.map(|status| status as u16),
            body: optional(&fields, "body", Value::text)?,
        })
    }
}
