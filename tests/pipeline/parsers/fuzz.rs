//! The same properties on input made from raw bytes, for tests/fuzz to steer by coverage.

use super::{durations, options, patterns, rate_limit_headers, records, samples};
use crate::prelude::*;
use arbitrary::{Result, Unstructured};
use fastrand::Rng;
use resilient_fetch::model::{copy::Label, http::Head, value::Value};

pub type Target = fn(&mut Unstructured) -> Result<()>;

pub const TARGETS: &[(&str, Target)] = &[
    ("durations", |bytes| text(bytes).map(durations::assert_agrees)),
    ("patterns", |bytes| text(bytes).map(patterns::assert_matches_itself_or_is_refused)),
    ("headers", headers),
    ("options", |bytes| damaged(samples::every_option(), bytes).map(options::assert_works_or_is_refused)),
    ("messages", messages),
    ("copies", copies),
    #[cfg(feature = "outbox")]
    ("outbox", outbox),
];

#[test]
fn the_fuzz_targets_hold_on_random_bytes() {
    crate::seeds::for_each_seed(1000, |seed| {
        let mut rng = Rng::with_seed(seed);
        let bytes: Vec<_> = (0..64).map(|_| rng.u8(..) >> rng.u8(..8)).collect();
        TARGETS.iter().for_each(|(_, target)| _ = target(&mut Unstructured::new(&bytes)));
    });
}

fn text<'a>(bytes: &mut Unstructured<'a>) -> Result<&'a str> {
    str::from_utf8(bytes.bytes(bytes.len())?).map_err(|_| arbitrary::Error::IncorrectFormat)
}

fn headers(bytes: &mut Unstructured) -> Result<()> {
    let mut lines = text(bytes)?.lines();
    rate_limit_headers::assert_waits_are_real(|| lines.next().unwrap_or_default().to_owned());
    Ok(())
}

fn messages(bytes: &mut Unstructured) -> Result<()> {
    let next = |_| damaged(samples::message(&mut Rng::with_seed(bytes.arbitrary::<u8>()?.into())), bytes);
    (0..4).map(next).collect::<Result<Vec<_>>>().map(|messages| records::assert_client_recovers_from(&messages))
}

fn copies(bytes: &mut Unstructured) -> Result<()> {
    let head = Head { headers: vec![("a".into(), "b".into())], ..Head::bare(200) };
    rewrite(samples::label(&mut Rng::with_seed(1)), Label::read, bytes)?;
    rewrite(json!(head), |head| Head::read(&head.fields()?), bytes)
}

#[cfg(feature = "outbox")]
fn outbox(bytes: &mut Unstructured) -> Result<()> {
    use resilient_fetch::model::outbox::{Entry, Lease, Notice, Totals};

    let stores: Json = include_str!("../../e2e/outbox/format-1.json").parse().unwrap();
    let entry = |store: &str| stores[store].as_object().unwrap().values().next().unwrap().clone();
    let answer = json!({ "status": 200, "headers": [["a", "b"]], "body": "" });
    let change = json!({ "kind": "delivered", "entry": entry("queue"), "answer": answer });
    match bytes.int_in_range(0..=4)? {
        0 => rewrite(entry("queue"), Entry::read, bytes),
        1 => rewrite(entry("parked"), Entry::read, bytes),
        2 => rewrite(stores["books"]["totals"].clone(), Totals::read, bytes),
        3 => rewrite(json!(Lease { token: "a".into(), beat: 1, locked: true }), Lease::read, bytes),
        _ => rewrite(json!({ "changed": [change] }), Notice::read, bytes),
    }
}

/// What is accepted is written back in a form that reads the same.
fn rewrite<T: serde::Serialize>(sound: Json, read: fn(&Value) -> Option<T>, bytes: &mut Unstructured) -> Result<()> {
    assert!(read(&value(sound.clone())).is_some(), "the sample is not sound: {sound}");
    if let Some(record) = read(&value(damaged(sound, bytes)?)) {
        assert_eq!(json!(read(&value(json!(record)))), json!(record));
    }
    Ok(())
}

/// Random bytes are hardly ever a record, so they say how to damage a sound one.
fn damaged(mut json: Json, bytes: &mut Unstructured) -> Result<Json> {
    for _ in 0..bytes.int_in_range(1..=4)? {
        replace_one(&mut json, bytes)?;
    }
    Ok(json)
}

fn replace_one(json: &mut Json, bytes: &mut Unstructured) -> Result<()> {
    let at = usize::from(bytes.arbitrary::<u8>()?);
    let part = match json {
        Json::Object(fields) => fields.values_mut().nth(at),
        Json::Array(items) => items.get_mut(at),
        _ => None,
    };
    if let Some(part) = part {
        return replace_one(part, bytes);
    }
    *json = match bytes.int_in_range(0..=4)? {
        0 => json!(bytes.arbitrary::<f64>()?),
        1 => json!(bytes.arbitrary::<u32>()?),
        2 => json!(bytes.arbitrary::<Option<bool>>()?),
        // The simulator takes text that starts with "fn:" for a callback.
        3 => json!(bytes.arbitrary::<&str>()?.replace("fn:", "fn")),
        _ => bytes.choose(&[json!([]), json!({}), json!([json]), json!({ "x": json })])?.clone(),
    };
    Ok(())
}
