//! A saved answer, as it is stored.

use super::{
    http::{Body, Head},
    time::EpochMillis,
    value::Value,
};
use serde::Serialize;

/// The version of the stored form. A change to [`Label`] or [`Head`] needs a new one, and a migration.
pub const FORMAT: u32 = 1;

pub struct SavedCopy {
    pub label: Label,
    pub head: Head,
    pub body: Body,
}

/// All that eviction and invalidation need to know of a copy, so that neither loads a body.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Label {
    pub format: u32,
    /// A hash of the resource, then a hash of the whole request. So the copies of one resource share a prefix.
    pub key: String,
    pub method: String,
    pub resource: String,
    /// A hash of the owner's id, or empty for a public copy.
    pub user: String,
    /// When the request was sent, which tells the newer of two answers.
    pub asked_at: EpochMillis,
    pub saved_at: EpochMillis,
    pub expires_at: EpochMillis,
    pub size: f64,
}

/// Which copies to drop.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Selection {
    KeyPrefix(String),
    User(String),
    /// An endpoint key with an absolute URL.
    Endpoint(String),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum StorageFault {
    Unavailable,
    Full,
    Corrupt,
    Hung,
}

impl Label {
    pub fn read(value: &Value) -> Option<Self> {
        let fields = value.fields().filter(|fields| fields.number("format") == Some(FORMAT.into()))?;
        Some(Self {
            format: FORMAT,
            key: fields.text("key")?,
            method: fields.text("method")?,
            resource: fields.text("resource")?,
            user: fields.text("user")?,
            asked_at: fields.number("askedAt")?,
            saved_at: fields.number("savedAt")?,
            expires_at: fields.number("expiresAt")?,
            size: fields.number("size").filter(|size| size.is_finite() && *size >= 0.0)?,
        })
    }

    /// Whether this copy must stay when `incoming` is saved. One from the future was saved by a wrong clock.
    pub fn outranks(&self, incoming: &Label) -> bool {
        self.asked_at >= incoming.asked_at && self.asked_at <= incoming.saved_at + 1.0
    }
}

impl Selection {
    pub fn read(value: &Value) -> Option<Self> {
        let (kind, text) = value.fields()?.0.pop()?;
        let text = text.text()?;
        match kind.as_str() {
            "keyPrefix" => Some(Self::KeyPrefix(text)),
            "user" => Some(Self::User(text)),
            "endpoint" => Some(Self::Endpoint(text)),
            _ => None,
        }
    }
}

impl StorageFault {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unavailable => "unavailable",
            Self::Full => "full",
            Self::Corrupt => "corrupt",
            Self::Hung => "hung",
        }
    }
}
