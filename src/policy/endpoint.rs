//! Endpoint keys such as `GET|HEAD /stats/:repo`, and the names of routes that no key covers.

use super::spelling::{
    USUAL_METHODS, has_plausible_origin, is_foreign_param, is_misspelt, is_param_with_suffix, runs_on,
};
use crate::model::{
    options::{Mistake, trim},
    url::{Url, is_absolute},
};
use percent_encoding::percent_decode_str;
use std::borrow::Cow;

const MAX_SEGMENTS: usize = 64;

pub struct Endpoint {
    /// In upper case. Empty means any.
    pub methods: Vec<String>,
    pub pattern: Url,
}

pub enum Segment<'a> {
    Literal(&'a str),
    Param,
    Wildcard,
}

impl Endpoint {
    /// `resolve` turns a path or URL into an absolute one, in the form that calls will have.
    pub fn parse(key: &str, resolve: &dyn Fn(&str) -> Option<Url>) -> Result<Self, Mistake> {
        let (methods, pattern) = split_methods(trim(key));
        let pattern = if pattern == "*" { "/*" } else { pattern };
        let url = Some(pattern).filter(|pattern| pattern.starts_with('/') || is_absolute(pattern)).and_then(resolve);
        let Some(url) = url.filter(|url| !url.path().is_empty() && methods.iter().all(|method| is_method(method)))
        else {
            return Err(Mistake::expected("like '/path/:id', 'GET|HEAD /path/*' or 'https://host/path'"));
        };
        let fixed_part = url.resource_key().strip_suffix("/*").unwrap_or(url.resource());
        if fixed_part.bytes().any(|byte| byte == b'*') {
            return Err(Mistake::new("may have * only as its whole last segment; use :name for one segment"));
        }
        if url.segments().count() > MAX_SEGMENTS {
            return Err(Mistake::new("may have at most 64 segments"));
        }
        Ok(Self { methods, pattern: url })
    }

    pub fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        self.pattern.segments().map(|segment| match segment {
            "*" => Segment::Wildcard,
            _ if segment.starts_with(':') => Segment::Param,
            _ => Segment::Literal(segment),
        })
    }

    /// Refuses a key that would not match the calls it was meant for. What `key` percent-encodes is meant literally.
    pub fn check_spelling(&self, key: &str) -> Result<(), Mistake> {
        if !has_plausible_origin(&self.pattern) {
            return Err(Mistake::new("has a misspelt scheme, or * or credentials in its origin"));
        }
        if self.methods.iter().any(|method| is_misspelt(method, &USUAL_METHODS)) {
            return Err(Mistake::new("has a misspelt method"));
        }
        for written in self.pattern.segments() {
            let segment = decode(written);
            // `str::contains` would add a kilobyte to the download.
            let is_bare = key.as_bytes().windows(segment.len()).any(|part| part == segment.as_bytes());
            if is_bare && runs_on(&segment) {
                return Err(Mistake::expected("one pattern, with any methods before it"));
            }
            if is_bare && is_foreign_param(&segment) || written.starts_with(':') && is_param_with_suffix(&segment) {
                return Err(Mistake::new(
                    "must write a parameter as :name, alone in its segment, and a literal sign percent-encoded",
                ));
            }
        }
        Ok(())
    }

    pub fn is_wildcard(&self) -> bool {
        self.pattern.resource_key().ends_with('*')
    }

    pub fn takes(&self, method: &str) -> bool {
        self.methods.is_empty() || self.methods.iter().any(|own| own.eq_ignore_ascii_case(method))
    }

    /// The key with its URL absolute, which means the same to a client with another `baseUrl`.
    pub fn absolute_key(&self) -> String {
        [&self.methods.join("|"), " ", self.pattern.resource()].concat()
    }
}

/// Routers that take `ALL` or `ANY` mean every method by it. Here it would match nothing.
fn is_method(word: &str) -> bool {
    !matches!(word, "" | "ALL" | "ANY") && word.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// The pattern starts with the first word that cannot be a method.
fn split_methods(key: &str) -> (Vec<String>, &str) {
    let first_symbol = key.bytes().position(|byte| b"/:*".contains(&byte)).unwrap_or(key.len());
    let start = key.bytes().take(first_symbol).rposition(|byte| byte.is_ascii_whitespace()).map_or(0, |at| at + 1);
    let (methods, pattern) = key.split_at_checked(start).unwrap_or(("", key));
    let methods = methods.split('|').filter(|_| start > 0).map(|method| method.trim_ascii().to_ascii_uppercase());
    (methods.collect(), pattern)
}

/// A segment in one spelling, however it was percent-encoded.
pub fn decode(segment: &str) -> Cow<'_, str> {
    percent_decode_str(segment).decode_utf8().unwrap_or(Cow::Borrowed(segment))
}

/// Names a route. With `collapse`, segments that look like ids become `:id`.
pub fn route_name(url: &Url, collapse: bool) -> String {
    let mut name = String::with_capacity(url.resource().len() + 1);
    name.push_str(url.origin());
    for segment in url.segments() {
        name.push('/');
        name.push_str(if collapse && looks_like_id(segment) { ":id" } else { segment });
    }
    if name.len() == url.origin().len() {
        name.push('/');
    }
    name
}

/// Numbers, UUIDs and long hex, and the random mixes of letters and digits that ULIDs and their kin are.
fn looks_like_id(segment: &str) -> bool {
    let digits = segment.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = || segment.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_random = || digits >= 3 && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    digits == segment.len() || segment.len() >= 12 && is_hex() || segment.len() >= 16 && is_random()
}
