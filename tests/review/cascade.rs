use super::*;
use resilient_fetch::model::time::HOUR;
use simulator::{hang, open};

#[test]
fn the_wait_and_the_requests_are_those_of_the_real_pipeline() {
    let timeouts = [
        json!({}),
        json!({ "total": "4s" }),
        json!({ "total": "5s", "attempt": 1500 }),
        json!({ "total": "5s", "attempt": "3s" }),
        json!({ "total": "5s", "attempt": false }),
        json!({ "total": false, "attempt": "2s" }),
        json!({ "total": false }),
        json!(false),
    ];
    let retries = [json!(false), json!({ "jitter": 0 }), json!({ "jitter": 0, "attempts": 4, "baseDelay": "1s" })];
    let fallbacks =
        [json!(false), json!({ "json": 1 }), json!([{ "url": "/spare" }, { "json": 1 }, { "url": "/spare" }])];
    for line in ["GET /a", "POST /a", "PUT /a"] {
        for timeout in &timeouts {
            for retry in &retries {
                for fallback in &fallbacks {
                    expect_as_reviewed(line, json!({ "timeout": timeout, "retry": retry, "fallback": fallback }));
                }
            }
        }
    }
    expect_as_reviewed("GET /a", json!({ "timeout": { "total": "5s", "attempt": "1s" }, "hedge": { "after": 200 } }));
}

fn expect_as_reviewed(line: &str, policy: Json) {
    let (world, tab) = open(json!({ "endpoints": { line: policy } }));
    world.server.handle(|_| hang());
    let took = tab.start(line).end_within(HOUR).map_or(f64::INFINITY, |settled| settled.took);
    let sent = world.server.log().iter().filter(|request| request.url.path() == "/a").count() as u32;
    let cascade = &of_rule(line, policy.clone()).cascade[0];
    assert_eq!((cascade.longest_wait, cascade.requests_per_call), (took, sent), "{line} {policy}");
}

#[test]
fn calls_that_share_a_dependency_are_analysed_together_and_told_apart_where_they_differ() {
    let cascade = &of_rule("GET|POST /cart", json!({ "bulkhead": { "limit": 3, "queue": 0 } })).cascade[0];
    assert_eq!(cascade.connections, "Up to 3. Further calls are refused at once.");
    assert_eq!(cascade.spread, "`GET /cart`, `POST /cart` are one dependency: they queue and are refused together.");
    assert!(cascade.user_sees.contains("`POST /cart`: A `timeout` error with outcome `unknown`: the write may have"));
}

#[test]
fn a_wide_bulkhead_or_none_is_said_to_starve_the_origin() {
    let starves = |bulkhead| of_rule("/a", json!({ "bulkhead": bulkhead })).cascade[0].spread.contains("all six");
    assert_eq!(
        [json!(true), json!({ "limit": 5 }), json!({ "limit": 6 }), json!(false)].map(starves),
        [false, false, true, true]
    );
}

#[test]
fn a_fallback_is_not_promised_where_the_call_never_fails() {
    let policy = json!({ "timeout": false, "stale": { "scope": "public" }, "fallback": { "json": 1 } });
    let cascade = &of_rule("/a", policy).cascade[0];
    assert_eq!(cascade.user_sees, "A copy up to 24 h old, marked stale; failing that, a wait that never ends.");
}
