//! Which answers may be saved, under what key, and how many.

use super::{digest::Digest, endpoint::decode, plan::StalePlan, pushback::Header};
use crate::model::{
    http::{Head, looks_secret, names_html},
    options::{Scope, StorageKind},
    url::Url,
};

const MB: f64 = 1024.0 * 1024.0;

#[derive(Clone, Copy)]
pub struct Capacity {
    pub entries: usize,
    pub bytes: f64,
    pub largest_body: f64,
}

pub fn capacity(kind: StorageKind) -> Capacity {
    match kind {
        StorageKind::IndexedDb => Capacity { entries: 10_000, bytes: 100.0 * MB, largest_body: 10.0 * MB },
        // The page shares about 5 MB of localStorage with its own data.
        StorageKind::LocalStorage => Capacity { entries: 500, bytes: 2.0 * MB, largest_body: MB },
        StorageKind::Memory => Capacity { entries: 10_000, bytes: 32.0 * MB, largest_body: 10.0 * MB },
    }
}

/// Statuses that say the copy is no longer the caller's to see.
pub fn revokes_copy(status: u16) -> bool {
    matches!(status, 401 | 403 | 404 | 410)
}

/// Why an answer must not be saved.
pub fn objection(plan: &StalePlan, status: u16, header: Header) -> Option<&'static str> {
    let cache_control = header("cache-control").unwrap_or_default().to_ascii_lowercase();
    let says = |word| cache_control.split(',').any(|item| item.split('=').next().map(str::trim_ascii) == Some(word));
    let content_type = header("content-type").unwrap_or_default().to_ascii_lowercase();
    let is_endless =
        ["text/event-stream", "multipart/x-mixed-replace"].iter().any(|kind| content_type.starts_with(kind));
    match status {
        0 => Some("opaque"),
        206 => Some("partial"),
        _ if is_endless => Some("stream"),
        _ if says("no-store") && !plan.ignore_no_store => Some("no-store"),
        _ if says("private") && plan.scope == Scope::Public => Some("private"),
        _ => None,
    }
}

/// An expired session often gives a sign-in page, by a redirect or in place. That must not replace the real thing.
pub fn why_worse(new: &Head, old: &Head) -> Option<&'static str> {
    let is_page = |head: &Head| head.headers.iter().any(|(name, value)| name == "content-type" && names_html(value));
    if new.redirected_to.is_some() && old.redirected_to.is_none() {
        return Some("redirected");
    }
    (is_page(new) && !is_page(old)).then_some("html")
}

/// Drops the headers that describe the transfer and not the decoded body, and those that may hold a credential.
pub fn storable(mut head: Head) -> Head {
    let dropped = ["content-encoding", "content-length", "transfer-encoding"];
    let is_cursor = |name: &str| name.split('-').any(|word| matches!(word, "continuation" | "next" | "page" | "sync"));
    head.headers.retain(|(name, _)| !dropped.contains(&name.as_str()) && (!looks_secret(name) || is_cursor(name)));
    head
}

/// Headers that differ on every call and do not change the answer.
pub fn is_tracing_header(name: &str) -> bool {
    let names = "traceparent tracestate baggage sentry-trace b3 newrelic uber-trace-id request-id request-context \
                 x-request-id x-correlation-id x-amzn-trace-id x-cloud-trace-context";
    names.split(' ').any(|known| known == name) || name.starts_with("x-b3-") || name.starts_with("x-datadog-")
}

/// What the keys of all copies of one resource start with, whatever their query. It is part of the stored format.
pub fn key_prefix(url: &Url) -> String {
    Digest::of(&decode(url.resource_key()))
}
