//! The parts of an HTTP message.

use super::value::{Fields, Value};
use serde::Serialize;

/// Names are in lower case.
pub type Headers = Vec<(String, String)>;

/// The members of `RequestInit` that can change what is sent or answered, each with the value that its absence means.
pub const REQUEST_OPTIONS: [(&str, &str); 7] = [
    ("cache", "default"),
    ("credentials", "same-origin"),
    ("integrity", ""),
    ("mode", "cors"),
    ("redirect", "follow"),
    ("referrer", "about:client"),
    ("referrerPolicy", ""),
];

/// A response without its body.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Head {
    pub status: u16,
    pub status_text: String,
    pub headers: Headers,
    /// Where a redirect led, less the query, which may hold a signature.
    pub redirected_to: Option<String>,
}

/// A whole body. The bytes stay with the host, outside wasm memory.
#[derive(Clone)]
pub struct Body {
    pub bytes: Value,
    pub size: f64,
}

impl Head {
    pub fn bare(status: u16) -> Self {
        Self { status, status_text: String::new(), headers: Vec::new(), redirected_to: None }
    }

    pub fn read(fields: &Fields) -> Option<Self> {
        Some(Self {
            status: Some(fields.number("status")? as u16).filter(|status| is_success(*status))?,
            status_text: fields.text("statusText")?,
            headers: fields.get("headers")?.to_headers()?,
            redirected_to: fields.text("redirectedTo"),
        })
    }
}

pub fn is_success(status: u16) -> bool {
    (200..300).contains(&status)
}

/// For `Content-Type` and `Accept`. Either may be a list, as when a proxy repeats the header.
pub fn names_html(header: &str) -> bool {
    header.as_bytes().windows(9).any(|part| part.eq_ignore_ascii_case(b"text/html"))
}

/// Whether text can be a method or a header name (RFC 9110, section 5.6.2).
pub fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

/// Whether a header's value is what JavaScript makes of a missing one.
pub fn is_blank(value: &str) -> bool {
    matches!(value, "" | "undefined" | "null")
}

/// Whether a header's name, in lower case, suggests that it holds a credential.
pub fn looks_secret(name: &str) -> bool {
    let secrets = "auth authentication authorization bearer cookie credential credentials csrf jwt key password secret \
                   session sessionid signature token xsrf";
    name.split(['-', '_']).any(|word| secrets.split(' ').any(|secret| word.ends_with(secret)))
}
