use crate::prelude::*;

#[test]
fn no_span_holds_more_requests_than_the_limit_and_they_keep_their_order() {
    let (world, tab) = with_policy(json!({ "rateLimit": { "calls": 2, "per": "1s" } }));
    tab.start("/a?0");
    world.wait(600.0);
    gists(&(1..6).map(|index| tab.start(format!("/a?{index}"))).collect::<Vec<_>>());
    assert_eq!(world.server.times(), [0.0, 600.0, 1000.0, 1600.0, 2000.0, 2600.0]);
    assert!(world.server.log().is_sorted_by_key(|request| request.url.query().to_owned()));
}

#[test]
fn retries_count_against_the_limit() {
    let (world, tab) = with_policy(json!({ "rateLimit": { "calls": 1, "per": "1s" } }));
    world.server.script("/a", [status(503)]);
    tab.fetch("/a");
    assert_eq!(world.server.times(), [0.0, 1000.0, 2000.0]);
}

#[test]
fn a_call_whose_turn_would_come_too_late_is_refused_at_once() {
    let (_, tab) = with_policy(json!({ "rateLimit": { "calls": 1, "per": "1s" }, "timeout": { "total": 2500 } }));
    let calls = tab.start_many(4, "/a");
    assert_eq!(gists(&calls), ["200", "200", "200", "rate-limited"]);
    assert_eq!((calls[3].end().took, calls[3].end().retry_after), (0.0, Some(3000.0)));
}

#[test]
fn a_call_that_gives_up_uses_no_turn() {
    let (world, tab) = with_policy(json!({ "rateLimit": { "calls": 1, "per": "1s" } }));
    let calls = tab.start_many(3, "/a");
    world.wait(100.0);
    calls[1].abort();
    calls[2].end();
    assert_eq!(world.server.times(), [0.0, 1000.0]);
}

#[test]
fn a_limit_holds_while_another_rule_with_a_shorter_span_shares_its_dependency() {
    let (world, tab) = open(json!({
        "defaults": { "dependency": "api" },
        "endpoints": {
            "/report": { "rateLimit": { "calls": 2, "per": "10s" } },
            "/ping": { "rateLimit": { "calls": 100, "per": "1s" } },
        },
    }));
    tab.fetch_many(2, "/report");
    world.wait(2.0 * SECOND);
    tab.fetch("/ping");
    assert!(tab.fetch("/report").at > 10.0 * SECOND);
}

#[test]
fn a_turn_is_foreseen_from_the_request_whose_place_it_would_take() {
    let (world, tab) = with_policy(json!({ "rateLimit": { "calls": 2, "per": "1s" } }));
    tab.fetch("/a");
    world.wait(590.0);
    tab.fetch("/a");
    tab.start("/a");
    let refused = tab.fetch(ask("/a").policy(json!({ "timeout": { "total": 500 } })));
    assert_eq!((&*refused.gist, refused.took, refused.retry_after), ("rate-limited", 0.0, Some(990.0)));
}
