//! Tells when one write would land on top of another.

use super::endpoint::decode;
use crate::model::url::Url;

/// What a PUT, PATCH or DELETE changes. Other methods overwrite nothing.
pub fn overwritten(method: &str, url: &Url) -> Option<String> {
    ["PUT", "PATCH", "DELETE"].iter().any(|own| own.eq_ignore_ascii_case(method)).then(|| target_of(url))
}

/// The same however the URL is spelt. A decoded segment may hold a slash, so none joins them.
pub fn target_of(url: &Url) -> String {
    let mut target = [url.origin(), url.query()].concat();
    for segment in url.segments() {
        target.push('\0');
        target.push_str(&decode(segment));
    }
    target
}
