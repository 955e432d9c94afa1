//! Sound input, for the tests here and the fuzz targets to damage.

use fastrand::Rng;
use serde_json::{Value as Json, json};

pub fn label(rng: &mut Rng) -> Json {
    json!({
        "format": 1, "key": "0a1b", "method": "GET", "resource": "https://shop.example/a", "user": "",
        "askedAt": rng.f64() * 2e12, "savedAt": rng.f64() * 2e12, "expiresAt": rng.f64() * 2e12, "size": rng.f64() * 1e6,
    })
}

pub fn message(rng: &mut Rng) -> Json {
    let (name, at) = ("https://shop.example/a", 1_798_761_600_000.0 + (rng.f64() - 0.5) * 1e4);
    let selection = rng.choice(["keyPrefix", "user", "endpoint"]).unwrap();
    let messages = [
        json!({ "type": "hello" }),
        json!({ "type": "refreshed", "origin": "https://shop.example" }),
        json!({ "type": "tally", "dependency": name, "successes": rng.u32(..), "failed": rng.bool() }),
        json!({ "type": "opened", "dependency": name, "at": at, "since": at - 1.0, "until": at + 1e4 }),
        json!({ "type": "closed", "dependency": name, "at": at }),
        json!({ "type": "paused", "dependency": name, "until": at }),
        json!({ "type": "signedIn", "origin": "https://shop.example", "user": "0a1b", "at": at }),
        json!({ "type": "saved", "storage": "indexeddb", "label": label(rng) }),
        json!({ "type": "dropped", "selection": { selection: name } }),
    ];
    rng.choice(messages).unwrap()
}

pub fn every_option() -> Json {
    json!({
        "dependency": "api", "read": true, "idempotent": true, "coalesce": true, "latest": true, "auth": true,
        "timeout": { "total": "5s", "attempt": 500, "idle": 500 },
        "retry": { "attempts": 3, "baseDelay": 5, "maxDelay": 50, "jitter": 0.1, "budget": true, "statuses": [503] },
        "idempotencyKey": { "header": "X-Key", "quoted": true },
        "breaker": { "failures": 2, "failureRate": 0.5, "minCalls": 2, "window": 900, "coolDown": 9, "maxCoolDown": 90 },
        "bulkhead": { "limit": 2, "queue": 2 },
        "rateLimit": { "calls": 2, "per": 50 },
        "hedge": { "after": 5 },
        "stale": { "scope": "public", "maxAge": "1h", "freshFor": 5, "after": 50, "storage": "memory" },
        "fallback": [{ "url": "/spare" }, { "json": 1 }, "discard"],
    })
}
