//! The key that lets a server recognise a repeated write.

use super::{digest::hex, plan::KeyPlan};
use crate::model::http::is_blank;

pub struct Key {
    /// As it is reported, and as `init.policy.idempotencyKey` takes it.
    pub text: String,
    pub header_value: String,
}

impl Key {
    /// `from_caller` is the value of the key's header in the call's own headers.
    pub fn new(plan: &KeyPlan, from_caller: Option<String>, random: impl FnOnce() -> [u8; 16]) -> Self {
        if let Some(value) = from_caller.filter(|value| !is_blank(value)) {
            let unquoted = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| plan.quoted);
            return Self { text: unquoted.unwrap_or(&value).to_owned(), header_value: value };
        }
        let text = plan.literal.as_deref().map_or_else(|| uuid(random()), str::to_owned);
        Self { header_value: if plan.quoted { quote(&text) } else { text.clone() }, text }
    }
}

/// A version 4 UUID (RFC 9562, section 5.4). `crypto.randomUUID` is missing on insecure origins.
pub fn uuid(mut bytes: [u8; 16]) -> String {
    bytes[6] = bytes[6] & 0x0f | 0x40;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    [&bytes[..4], &bytes[4..6], &bytes[6..8], &bytes[8..10], &bytes[10..]].map(hex).join("-")
}

/// A structured field string (RFC 9651, section 3.3.3).
fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        if matches!(letter, '"' | '\\') {
            quoted.push('\\');
        }
        quoted.push(letter);
    }
    quoted + "\""
}
