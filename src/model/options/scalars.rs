//! Options that hold one value, each with the range that it accepts.

use crate::model::{
    http::{Headers, is_token},
    time::{Millis, parse_duration},
    value::{Shape, Value},
};
use std::rc::Rc;

pub type Text = Rc<str>;

#[derive(Clone, Copy)]
pub struct Duration(pub Millis);

/// A duration above zero.
#[derive(Clone, Copy)]
pub struct Period(pub Millis);

/// A period, or infinity when it is turned off.
#[derive(Clone, Copy)]
pub struct Limit(pub Millis);

#[derive(Clone, Copy)]
pub struct Count(pub u32);

/// A count above zero.
#[derive(Clone, Copy)]
pub struct Positive(pub u32);

#[derive(Clone, Copy)]
pub struct Fraction(pub f64);

/// A fraction above zero.
#[derive(Clone, Copy)]
pub struct Rate(pub f64);

#[derive(Clone)]
pub struct HeaderName(pub Text);

#[derive(Clone)]
pub struct Callback(pub Value);

#[derive(Clone)]
pub struct Statuses(pub Rc<[u16]>);

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Public,
    User,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum StorageKind {
    IndexedDb,
    LocalStorage,
    Memory,
}

impl StorageKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::IndexedDb => "indexeddb",
            Self::LocalStorage => "localstorage",
            Self::Memory => "memory",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::IndexedDb, Self::LocalStorage, Self::Memory]
            .into_iter()
            .find(|kind| kind.name().eq_ignore_ascii_case(name))
    }
}

fn duration(value: &Value) -> Option<Millis> {
    match value.shape() {
        Shape::Number(length) if length >= 0.0 => Some(length),
        Shape::Text(text) => parse_duration(&text),
        _ => None,
    }
}

fn period(value: &Value) -> Option<Millis> {
    duration(value).filter(|length| *length > 0.0)
}

/// Infinity counts as a whole number: it becomes the largest count.
fn count(value: &Value) -> Option<u32> {
    value.number().filter(|number| *number >= 0.0 && number.trunc() == *number).map(|number| number as u32)
}

fn fraction(value: &Value) -> Option<f64> {
    value.number().filter(|number| (0.0..=1.0).contains(number))
}

fn text(value: &Value) -> Option<Text> {
    Some(trim(&value.text()?)).filter(|text| !text.is_empty()).map(Text::from)
}

/// Also takes off the unseen characters that come with pasted text.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|sign| matches!(sign, '\t'..='\r' | ' ' | '\u{a0}' | '\u{200b}' | '\u{feff}'))
}

scalar!(bool, "boolean", "true or false", Value::flag);
scalar!(Text, "string", "text that is not empty", text);
scalar!(Duration, "Duration", "milliseconds, or text such as '250ms', '1.5s', '5m', '24h' or '7d'", |value| {
    duration(value).map(Self)
});
scalar!(Period, "Duration", "milliseconds above 0, or text such as '250ms', '1.5s' or '5m'", |value| {
    period(value).filter(|length| length.is_finite()).map(Self)
});
scalar!(Limit, "Duration | false", "milliseconds above 0, text such as '250ms', '1.5s' or '5m', or false", |value| {
    if value.flag() == Some(false) { Some(Millis::INFINITY) } else { period(value) }.map(Self)
});
scalar!(Count, "number", "a whole number, 0 or more", |value| count(value).map(Self));
scalar!(Positive, "number", "a whole number, 1 or more", |value| count(value).filter(|count| *count > 0).map(Self));
scalar!(Fraction, "number", "a number from 0 to 1", |value| fraction(value).map(Self));
scalar!(Rate, "number", "a number above 0, up to 1", |value| fraction(value).filter(|rate| *rate > 0.0).map(Self));
scalar!(HeaderName, "string", "a header name", |value| text(value).filter(|name| is_token(name)).map(Self));
scalar!(Callback, "() => unknown", "a function", |value| {
    matches!(value.shape(), Shape::Function).then(|| Self(value.clone()))
});
scalar!(Statuses, "readonly number[]", "a list of statuses from 400 to 599", |value| {
    let status = |item: &Value| count(item).filter(|status| (400..600).contains(status)).map(|status| status as u16);
    value.list()?.iter().map(status).collect::<Option<Vec<_>>>().map(|statuses| Self(statuses.into()))
});
scalar!(Vec<Text>, "readonly string[]", "a list of text", |value| value.list()?.iter().map(text).collect());
scalar!(Headers, "HeadersInit", "valid headers with text values: an object, a list of pairs or a Headers", |value| {
    value.to_headers()
});
scalar!(Scope, "'public' | 'user'", "'public' or 'user'", |value| match &*text(value)? {
    "public" => Some(Self::Public),
    "user" => Some(Self::User),
    _ => None,
});
scalar!(StorageKind, "'indexeddb' | 'localstorage' | 'memory'", "'indexeddb', 'localstorage' or 'memory'", |value| {
    Self::named(&text(value)?)
});
