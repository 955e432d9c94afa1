//! Random valid configurations.

use crate::{prelude::*, seeds::pick};
use fastrand::Rng;

/// The last is on an origin that must never see the token.
pub const ROUTES: [&str; 6] = ["/a", "/b", "/c", "/d", "/e", "https://other.example/f"];

/// The part of a route's policy that stays through every reconfiguration, so that each request can be held to it.
#[derive(Clone, Copy)]
pub struct Limits {
    pub in_flight: Option<usize>,
    pub rate: Option<(usize, f64)>,
    pub has_breaker: bool,
    /// Without one, the route is a dependency of its own.
    pub dependency: Option<&'static str>,
}

impl Limits {
    /// For each route in use. In some runs the first two share a dependency.
    pub fn of_routes(rng: &mut Rng) -> Vec<Self> {
        let mut all: Vec<_> = (0..pick(rng, &[1, 1, 2, 2, ROUTES.len()])).map(|_| Self::random(rng)).collect();
        if all.len() > 1 && rng.bool() {
            all[0].dependency = Some("api");
            all[1] = all[0];
        }
        all
    }

    fn random(rng: &mut Rng) -> Self {
        Self {
            in_flight: pick(rng, &[None, Some(1), Some(2), Some(3)]),
            rate: pick(rng, &[None, None, None, Some((1, 300.0)), Some((3, 2000.0))]),
            has_breaker: rng.u8(..5) > 0,
            dependency: None,
        }
    }
}

pub fn configuration(rng: &mut Rng, limits: &[Limits]) -> Json {
    let mut endpoints = json!({});
    for (route, limits) in ROUTES.iter().zip(limits) {
        endpoints[route] = policy(rng, limits);
    }
    json!({ "user": "fn:user", "auth": { "token": "fn:token", "refresh": "fn:refresh" }, "endpoints": endpoints })
}

/// Gives each field one of its choices, or leaves it out.
fn some_of(rng: &mut Rng, choices: Json) -> Json {
    let mut chosen = json!({});
    for (name, choices) in choices.as_object().unwrap() {
        if rng.bool() {
            chosen[name] = pick(rng, choices.as_array().unwrap());
        }
    }
    chosen
}

fn policy(rng: &mut Rng, limits: &Limits) -> Json {
    let retry = some_of(
        rng,
        json!({
            "attempts": [1, 2, 5], "baseDelay": [0, 10, 700], "maxDelay": [50, 2000], "jitter": [0, 1],
            "budget": [false], "statuses": [[], [404, 503]], "when": ["fn:when"],
        }),
    );
    let mut stale = some_of(
        rng,
        json!({
            "maxAge": [500, 5000], "freshFor": [100, 3000], "after": [0, 200], "storage": ["localstorage", "memory"],
        }),
    );
    stale["scope"] = json!(pick(rng, &["public", "user"]));
    let spare = json!({ "url": "/spare" });
    let mut policy = some_of(
        rng,
        json!({
            "retry": [retry, retry, false], "stale": [stale], "idempotencyKey": [true], "idempotent": [false, true],
            "hedge": [true, { "after": 0 }, { "after": 50 }], "coalesce": [true], "latest": [true, false, false],
            "fallback": ["discard", { "json": "spare" }, spare, "fn:fallback", ["fn:fallback", spare]],
        }),
    );
    policy["timeout"] =
        some_of(rng, json!({ "total": [50, 1000, 5000], "attempt": [20, 400, false], "idle": [100, false] }));
    let breaker = some_of(
        rng,
        json!({
            "failures": [1, 2, 3], "failureRate": [0.3], "minCalls": [2], "window": [500], "coolDown": [20, 200], "maxCoolDown": [100, 2000],
        }),
    );
    policy["breaker"] = if limits.has_breaker { breaker } else { json!(false) };
    if let Some(name) = limits.dependency {
        policy["dependency"] = json!(name);
    }
    policy["bulkhead"] = some_of(rng, json!({ "queue": [0, 2] }));
    if let Some(limit) = limits.in_flight {
        policy["bulkhead"]["limit"] = json!(limit);
    }
    if let Some((calls, per)) = limits.rate {
        policy["rateLimit"] = json!({ "calls": calls, "per": per });
    }
    policy
}
