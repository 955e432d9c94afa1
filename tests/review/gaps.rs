use super::*;

/// Leaves nothing to find.
fn sound() -> Json {
    json!({ "timeout": { "total": "5s", "attempt": "1s" }, "fallback": { "json": null }, "idempotencyKey": true })
}

fn gaps(review: &Review) -> Vec<String> {
    review.gaps.iter().map(|gap| format!("{} {}", gap.severity.name(), gap.check)).collect()
}

fn gaps_of(endpoints: Json) -> Vec<String> {
    gaps(&review(json!({ "defaults": sound(), "endpoints": endpoints })))
}

#[test]
fn a_sound_configuration_has_no_gaps() {
    let review = try_review(json!({ "defaults": sound() }), json!({ "budget": "5s" })).unwrap();
    assert!(review.gaps.is_empty() && review.markdown.contains("### Gaps (ranked)\n\nNone found."));
}

#[test]
fn each_weak_setting_gives_its_own_gap_and_no_other() {
    let cases = [
        ("POST", json!({ "idempotencyKey": false, "idempotent": true }), "high retried-without-key"),
        ("GET", json!({ "timeout": false }), "high no-deadline"),
        ("GET", json!({ "timeout": { "total": false } }), "medium no-deadline"),
        ("GET", json!({ "timeout": { "idle": false } }), "low no-idle-limit"),
        ("GET", json!({ "breaker": false }), "high no-breaker"),
        ("GET", json!({ "bulkhead": false }), "medium no-bulkhead"),
        ("POST", json!({ "fallback": { "json": "paid" } }), "medium masked-write"),
        ("PATCH", json!({ "idempotencyKey": false }), "low unkeyed-write"),
        ("GET", json!({ "retry": { "statuses": [404, 503] } }), "medium retries-final-status"),
        ("GET", json!({ "retry": { "jitter": 0 } }), "medium no-jitter"),
        ("GET", json!({ "retry": { "baseDelay": 0 } }), "medium no-jitter"),
        ("GET", json!({ "retry": { "budget": false } }), "medium no-retry-budget"),
        ("GET", json!({ "retry": { "baseDelay": "2s" } }), "medium retries-do-not-fit"),
        ("GET", json!({ "timeout": { "attempt": "3s" } }), "low retries-do-not-fit"),
        ("GET", json!({ "fallback": false }), "medium no-degraded-mode"),
        ("GET", json!({ "fallback": false, "stale": { "scope": "public" } }), "low no-degraded-mode"),
    ];
    for (method, policy, gap) in cases {
        assert_eq!(gaps_of(json!({ format!("{method} /a"): policy })), [gap], "{method} {policy}");
    }
}

#[test]
fn settings_that_are_harmless_where_they_stand_give_no_gap() {
    let cases = [
        ("PUT", json!({ "idempotencyKey": false })),
        ("POST", json!({ "idempotencyKey": false, "read": true, "fallback": { "json": 1 } })),
        ("POST", json!({ "idempotencyKey": false, "fallback": "discard", "retry": { "jitter": 0 } })),
        ("POST", json!({ "idempotencyKey": false, "idempotent": true, "retry": false })),
        ("GET", json!({ "retry": { "attempts": 1, "jitter": 0, "budget": false, "statuses": [404] } })),
        ("GET", json!({ "retry": { "statuses": [409, 429, 522] } })),
        ("GET", json!({ "retry": { "attempts": 1e12 } })),
    ];
    for (method, policy) in cases {
        assert_eq!(gaps_of(json!({ format!("{method} /a"): policy })), [""; 0], "{method} {policy}");
    }
}

#[test]
fn an_empty_configuration_is_judged_by_its_defaults() {
    assert_eq!(gaps(&review(json!({}))), ["medium default-timeout", "medium no-degraded-mode", "low unkeyed-write"]);
}

#[test]
fn only_unrelated_endpoints_are_faulted_for_sharing_a_dependency() {
    let sharing = |keys: [&str; 2]| gaps_of(json!({ keys[0]: { "dependency": "d" }, keys[1]: { "dependency": "d" } }));
    assert_eq!(sharing(["GET /api/v2/orders", "POST /api/v2/orders/:id/cancel"]), [""; 0]);
    assert_eq!(sharing(["GET /api/news", "GET /api/weather"]), ["medium shared-breaker"]);
    assert_eq!(sharing(["GET /news", "GET https://other.example/news"]), ["medium shared-breaker"]);
    assert_eq!(sharing(["GET /api/ads", "POST /api/checkout"]), ["high shared-breaker"]);
    assert_eq!(gaps(&review(json!({ "defaults": { "dependency": "all" } })))[0], "high shared-breaker");
}

#[test]
fn the_budget_counts_the_time_of_fallbacks() {
    let config = json!({ "defaults": sound(), "endpoints": { "/a": { "fallback": [{ "url": "/b" }, "fn:c"] } } });
    let within = |budget: &str| try_review(config.clone(), json!({ "budget": budget })).unwrap().gaps;
    assert!(within("11s").is_empty());
    assert_eq!(within("10s")[0].problem, "A call can take 11 s, its fallbacks included; the budget is 10 s.");
}

#[test]
fn gaps_are_ranked_and_calls_with_the_same_gap_share_it() {
    let (weak, off) = (json!({ "timeout": { "idle": false }, "bulkhead": false }), json!({ "breaker": false }));
    let config = json!({ "defaults": sound(), "endpoints": { "/a": weak, "/b": off, "/c": off } });
    let all = review(config.clone());
    assert_eq!(gaps(&all), ["high no-breaker", "medium no-bulkhead", "low no-idle-limit"]);
    assert_eq!(all.gaps[0].calls, ["GET /b", "GET /c"]);
    let rest = try_review(config, json!({ "ignore": ["no-bulkhead"] })).unwrap();
    assert_eq!(gaps(&rest), ["high no-breaker", "low no-idle-limit"]);
}

#[test]
fn the_manual_lists_every_check() {
    let refusal = try_review(json!({}), json!({ "ignore": ["?"] })).err().unwrap();
    for check in refusal.split_once("one of: ").unwrap().1.split(", ") {
        assert!(include_str!("../../docs/review.md").contains(&format!("| `{check}` ")), "{check}");
    }
}
