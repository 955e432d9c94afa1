//! What the outboxes of one name tell each other across tabs. Storage is the truth: each may be lost or late.

use super::{Entry, optional, pairs};
use crate::model::{http::Headers, value::Value};
use serde::Serialize;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Notice {
    Changed(Vec<Change>),
    /// The lease with this token is over.
    Released(String),
}

#[derive(Clone, Serialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub entry: Entry,
    /// Of a delivery.
    pub answer: Option<Answer>,
}

#[derive(Clone, Copy, PartialEq, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ChangeKind {
    Added,
    Delivered,
    Postponed,
    Rejected,
    Unknown,
    Retried,
    Removed,
}

#[derive(Clone, Serialize)]
pub struct Answer {
    pub status: u16,
    pub headers: Headers,
    /// `None` if it broke off or was too long.
    pub body: Option<String>,
}

impl Notice {
    /// Gives `None` for what another version, or a stranger on the channel, sent.
    pub fn read(value: &Value) -> Option<Self> {
        let (kind, content) = value.fields()?.0.pop()?;
        match kind.as_str() {
            "changed" => Some(Self::Changed(content.list()?.iter().filter_map(Change::read).collect())),
            "released" => content.text().map(Self::Released),
            _ => None,
        }
    }
}

impl Change {
    pub fn new(kind: ChangeKind, entry: Entry) -> Self {
        Self { kind, entry, answer: None }
    }

    fn read(value: &Value) -> Option<Self> {
        let fields = value.fields()?;
        let kind = match fields.text("kind")?.as_str() {
            "added" => ChangeKind::Added,
            "delivered" => ChangeKind::Delivered,
            "postponed" => ChangeKind::Postponed,
            "rejected" => ChangeKind::Rejected,
            "unknown" => ChangeKind::Unknown,
            "retried" => ChangeKind::Retried,
            "removed" => ChangeKind::Removed,
            _ => return None,
        };
        Some(Self {
            kind,
            entry: Entry::read(fields.get("entry")?)?,
            answer: optional(&fields, "answer", Answer::read)?,
        })
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<String> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone())
    }

    fn read(value: &Value) -> Option<Self> {
        let fields = value.fields()?;
        Some(Self {
            status: fields.number("status")? as u16,
            headers: pairs(fields.get("headers")?)?,
            body: optional(&fields, "body", Value::text)?,
        })
    }
}
