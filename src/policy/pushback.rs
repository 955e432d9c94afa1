//! Reads how long a server has asked to be left alone.

use crate::model::time::{EpochMillis, Millis, SECOND, parse_seconds};
use std::time::UNIX_EPOCH;

/// Looks a response header up.
pub type Header<'a> = &'a dyn Fn(&str) -> Option<String>;

/// No server means a wait of 30 years: a reset value that large is a date.
const SMALLEST_DATE: EpochMillis = 1e9 * SECOND;

/// `Retry-After`, as seconds or a date (RFC 9110, section 10.2.3).
pub fn retry_after(header: Header, wall: EpochMillis) -> Option<Millis> {
    let value = header("retry-after")?;
    parse_seconds(&value).or_else(|| Some(wait_until(parse_date(&value)?, header, wall)))
}

/// The wait until a rate limit resets, if its allowance is used up. A 429 shows that it is, whatever else is said.
pub fn allowance_reset(status: u16, header: Header, wall: EpochMillis) -> Option<Millis> {
    let is_spent =
        |remaining: Option<&str>| remaining.and_then(parse_seconds).map_or(status == 429, |left| left == 0.0);
    let wait = |reset: &str| {
        let is_cached = status != 429 && may_be_cached(header);
        let until = |time: EpochMillis| match is_cached {
            true => (wait_until(time, header, wall) - age(header, wall).unwrap_or(0.0)).max(0.0),
            false => wait_until(time, header, wall),
        };
        match parse_seconds(reset) {
            Some(value) if value >= SMALLEST_DATE * SECOND => Some(until(value / SECOND)),
            Some(value) if value >= SMALLEST_DATE => Some(until(value)),
            Some(value) if is_cached => Some((value - age(header, wall)?).max(0.0)),
            Some(value) => Some(value),
            None => Some(until(parse_date(reset)?)),
        }
    };
    let mut longest = None;
    let mut consider = |reset: Option<&str>| {
        if let Some(wait) = reset.and_then(wait) {
            longest = Some(wait.max(longest.unwrap_or(0.0)));
        }
    };
    if let Some(combined) = header("ratelimit") {
        // The IETF draft has had two forms: `limit=9, remaining=0, reset=5`, and a list of `"name";r=0;t=5`.
        let reset = parameter(&combined, ',', "reset");
        consider(reset.filter(|_| is_spent(parameter(&combined, ',', "remaining"))));
        for limit in combined.split(',') {
            consider(parameter(limit, ';', "t").filter(|_| is_spent(parameter(limit, ';', "r"))));
        }
    }
    for (remaining, reset) in
        [("ratelimit-remaining", "ratelimit-reset"), ("x-ratelimit-remaining", "x-ratelimit-reset")]
    {
        if is_spent(header(remaining).as_deref()) {
            consider(header(reset).as_deref());
        }
    }
    longest
}

/// RFC 9111, section 4.2.3. `Date` drops the fraction of its second.
fn age(header: Header, wall: EpochMillis) -> Option<Millis> {
    let apparent = header("date").and_then(|date| parse_date(&date)).map(|date| (wall - date - SECOND).max(0.0));
    let stated = header("age").and_then(|age| parse_seconds(&age));
    apparent.into_iter().chain(stated).reduce(f64::max)
}

/// Unless its age is taken off, such a response pauses its dependency again at every hit, long after the reset.
fn may_be_cached(header: Header) -> bool {
    let control = header("cache-control").unwrap_or_default().to_ascii_lowercase();
    let has = |name: &str| control.split(',').any(|directive| directive.trim_ascii() == name);
    let has_lifetime = parameter(&control, ',', "max-age").is_some()
        || ["expires", "last-modified"].iter().any(|name| header(name).is_some());
    header("age").and_then(|age| parse_seconds(&age)) > Some(0.0)
        || has_lifetime && !["no-store", "no-cache", "max-age=0"].into_iter().any(has)
}

fn parameter<'a>(list: &'a str, separator: char, name: &str) -> Option<&'a str> {
    list.split(separator).find_map(|item| item.trim_ascii().strip_prefix(name)?.strip_prefix('='))
}

/// Measures from the server's own clock where it shows one, since the device's may be hours out.
fn wait_until(time: EpochMillis, header: Header, wall: EpochMillis) -> Millis {
    (time - header("date").and_then(|date| parse_date(&date)).unwrap_or(wall)).max(0.0)
}

fn parse_date(text: &str) -> Option<EpochMillis> {
    Some(httpdate::parse_http_date(text).ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs() as f64 * SECOND)
}
