//! The options of `chaos()`. The doc comments here are the hover docs that users see.

use super::{Count, Duration, Fraction, Json, Text};
use crate::model::{http::Headers, value::Value};

options! {
    /// What goes wrong, and when. With no `times`, `skip` or `probability` it strikes every request.
    /// @example { status: 503, headers: { 'Retry-After': '1' }, times: 2 }
    Fault {
        /// Answers with this status. The request does not reach the server.
        "status" status: Status,
        /// Sets headers on the answer, whether that is made up or the server's.
        "headers" headers: Headers,
        /// Answers with this data as JSON. The status is 200 unless given.
        "json" json: Json,
        /// Answers with this text. The status is 200 unless given.
        "body" body: Content,
        /// Holds the request back for this long first.
        "delay" delay: Duration,
        /// - `'network'`: rejects with a `TypeError`, and sends nothing.
        /// - `'hang'`: never answers, and sends nothing.
        /// - `'cut'`: the body breaks off partway.
        /// - `'stall'`: the body falls silent partway.
        /// - `'lost-reply'`: the server gets the request, but the caller gets a `TypeError`, or `status` if given.
        "fail" fail: Breakage,
        /// Strikes this many requests, and then no more.
        "times" times: Count,
        /// Lets this many requests by first.
        "skip" skip: Count,
        /// The share of requests to strike, from 0 to 1. Every run strikes the same ones.
        "probability" probability: Fraction,
        /// Picks another series of requests for `probability`.
        "seed" seed: Count,
    }
}

options! {
    /// How the patterns of `chaos()` are read.
    ChaosOptions {
        /// The client's `baseUrl`, so that its endpoint keys mean the same here.
        /// Without it, a path is the whole path of a URL on any origin.
        "baseUrl" base_url: Text,
    }
}

#[derive(Clone, Copy)]
pub struct Status(pub u16);

/// Text as it was given, blanks included.
#[derive(Clone)]
pub struct Content(pub String);

#[derive(Clone, Copy, PartialEq)]
pub enum Breakage {
    Network,
    Hang,
    Cut,
    Stall,
    LostReply,
}

scalar!(Status, "number", "a status from 200 to 599", |value| {
    let is_status = |number: &f64| number.fract() == 0.0 && (200.0..600.0).contains(number);
    value.number().filter(is_status).map(|status| Self(status as u16))
});
scalar!(Content, "string", "text", |value| value.text().map(Self));
scalar!(
    Breakage,
    "'network' | 'hang' | 'cut' | 'stall' | 'lost-reply'",
    "'network', 'hang', 'cut', 'stall' or 'lost-reply'",
    |value| match &*value.text()? {
        "network" => Some(Self::Network),
        "hang" => Some(Self::Hang),
        "cut" => Some(Self::Cut),
        "stall" => Some(Self::Stall),
        "lost-reply" => Some(Self::LostReply),
        _ => None,
    }
);
