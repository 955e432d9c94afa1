use crate::prelude::*;

#[test]
fn calls_beyond_the_limit_wait_their_turn_in_order() {
    let (world, tab) = with_policy(json!({ "bulkhead": { "limit": 2 } }));
    let calls: Vec<_> = (0..5).map(|index| tab.start(format!("/a?{index}"))).collect();
    assert_eq!(gists(&calls), ["200"; 5]);
    assert_eq!(world.server.times(), [0.0, 0.0, 10.0, 10.0, 20.0]);
    assert!(world.server.log().is_sorted_by_key(|request| request.url.query().to_owned()));
}

#[test]
fn a_full_queue_refuses_at_once() {
    for queue in [0, 2] {
        let (_, tab) = with_policy(json!({ "bulkhead": { "limit": 1, "queue": queue } }));
        let calls = tab.start_many(queue + 2, "/a");
        let refused = calls[queue + 1].end();
        assert_eq!((&*refused.gist, refused.took, refused.outcome), ("bulkhead-full", 0.0, "not-sent"));
        assert_eq!(calls[queue].end(), "200");
    }
}

#[test]
fn no_slot_is_held_through_a_backoff_or_while_a_body_goes_unread() {
    let (world, tab) = with_policy(json!({ "bulkhead": { "limit": 1 }, "retry": { "jitter": 0 } }));
    world.server.script("/a", [status(503), ok().flow(Flow::Stalls)]);
    gists(&tab.start_many(3, "/a"));
    assert_eq!(world.server.times(), [0.0, 10.0, 20.0, 110.0]);
}

#[test]
fn routes_share_a_bulkhead_only_if_they_name_one_dependency() {
    let (world, tab) = with_policy(json!({ "bulkhead": { "limit": 1 } }));
    let shared = |line| tab.start(ask(line).policy(json!({ "dependency": "api" })));
    gists(&[tab.start("/a"), tab.start("/b"), shared("/a"), shared("/b")]);
    assert_eq!(world.server.times(), [0.0, 0.0, 0.0, 10.0]);
}

#[test]
fn the_default_limit_is_100_or_5_on_http_1_and_a_burst_all_gets_through() {
    for (is_http1, bulkhead, at_once) in [(false, true, 100), (true, true, 5), (true, false, 400)] {
        let (world, tab) = with_policy(json!({ "bulkhead": bulkhead }));
        world.is_http1.set(is_http1);
        assert_eq!(gists(&tab.start_many(400, "/a")), ["200"; 400]);
        assert_eq!(world.server.times().iter().filter(|time| **time == 0.0).count(), at_once);
    }
}

#[test]
fn on_http_1_the_routes_seen_to_hang_share_five_connections() {
    let (world, tab) = with_policy(json!({ "breaker": false }));
    world.is_http1.set(true);
    for route in ["/a", "/b"] {
        world.server.script(route, [hang()]);
        tab.fetch(route);
    }
    tab.start_many(10, "/a");
    tab.start_many(10, "/b");
    assert_eq!(tab.fetch("/well").took, 10.0);
    assert_eq!(world.server.connections(), 5);
    world.finish();
}

#[test]
fn on_http_1_a_queue_behind_hung_routes_comes_to_share_five_connections_too() {
    let (world, tab) = with_policy(json!({ "breaker": false, "timeout": { "attempt": "1s" } }));
    world.is_http1.set(true);
    world.server.handle(|_| hang());
    tab.start_many(20, "/a");
    tab.start_many(20, "/b");
    world.wait(1.5 * SECOND);
    assert_eq!(world.server.connections(), 5);
}

#[test]
fn on_http_1_routes_that_start_to_hang_together_leave_a_connection_free_throughout() {
    for routes in 1..=5 {
        let (world, tab) = open(json!({}));
        world.is_http1.set(true);
        world.server.handle(|request| if request.url.path() == "/well" { ok() } else { hang() });
        for _ in 0..300 {
            (0..routes).for_each(|route| drop(tab.start(format!("/hung-{route}"))));
            world.wait(190.0);
            assert!(world.server.connections() <= 5, "{routes} routes at {}", world.now());
            assert_eq!(tab.fetch("/well").took, 10.0);
        }
        world.finish();
    }
}

#[test]
fn on_http_1_a_route_that_once_hung_is_not_shut_out_by_five_long_requests() {
    let (world, tab) = open(json!({}));
    world.is_http1.set(true);
    world.server.script("/poll", [hang()]);
    world.server.script("/a", [hang(), ok()]);
    tab.start_many(5, ask("/poll").policy(json!({ "timeout": false })));
    assert_eq!(tab.fetch("/a"), "200");
}

#[test]
fn on_http_1_a_call_that_waits_for_a_connection_counts_as_queued() {
    let (world, tab) = open(json!({}));
    world.is_http1.set(true);
    let calls = [tab.start_many(5, "/a"), tab.start_many(3, "/b")].concat();
    world.wait(1.0);
    assert_eq!((&tab.metrics("/b")["inFlight"], &tab.metrics("/b")["queued"]), (&json!(1), &json!(2)));
    assert_eq!(gists(&calls), ["200"; 8]);
    world.finish();
}

#[test]
fn on_http_1_an_app_that_sets_a_limit_or_wants_no_queue_is_not_held_to_five_connections() {
    for (bulkhead, at_once) in [(json!({ "limit": 4 }), 8), (json!({ "queue": 0 }), 8), (json!({}), 5)] {
        let (world, tab) = with_policy(json!({ "bulkhead": bulkhead }));
        world.is_http1.set(true);
        gists(&[tab.start_many(4, "/a"), tab.start_many(4, "/b")].concat());
        assert_eq!(world.server.times().iter().filter(|time| **time == 0.0).count(), at_once);
    }
}

#[test]
fn on_http_1_the_queue_begins_after_five() {
    let (world, tab) = with_policy(json!({ "bulkhead": { "queue": 0 } }));
    world.is_http1.set(true);
    assert_eq!(gists(&tab.start_many(6, "/a"))[4..], ["200", "bulkhead-full"]);
}

#[test]
fn the_protocol_is_looked_up_again_after_a_second() {
    let (world, tab) = with_policy(json!({ "bulkhead": { "queue": 0 } }));
    world.wait(MINUTE);
    for (is_http1, last) in [(true, "bulkhead-full"), (false, "bulkhead-full"), (false, "200")] {
        world.is_http1.set(is_http1);
        assert_eq!(gists(&tab.start_many(6, "/a"))[5], last);
        world.wait(600.0);
    }
}
