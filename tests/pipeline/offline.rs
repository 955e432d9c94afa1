use crate::prelude::*;

#[test]
fn being_offline_blocks_no_request_and_opens_no_breaker() {
    let (world, tab) = open(json!({}));
    world.is_offline.set(true);
    assert!(tab.fetch_many(20, "/a").iter().all(|error| *error == "network" && error.attempts == 3));
}

#[test]
fn offline_a_failed_attempt_goes_straight_to_the_saved_copy() {
    for coalesce in [false, true] {
        let (world, tab) = with_policy(json!({ "stale": { "scope": "public" }, "coalesce": coalesce }));
        tab.fetch("/a");
        world.is_offline.set(true);
        for call in tab.start_many(2, "/a") {
            let answer = call.end();
            assert_eq!((&*answer.gist, answer.took, answer.code), ("200 cache", 10.0, Some("network")));
        }
        world.finish();
    }
}

#[test]
fn coming_online_ends_a_backoff() {
    let (world, tab) = with_policy(json!({ "retry": { "baseDelay": "9s" } }));
    world.is_offline.set(true);
    let call = tab.start("/a");
    world.wait(100.0);
    world.go_online();
    assert_eq!((&*call.end().gist, call.end().took), ("200", 110.0));
}

#[test]
fn coming_online_ends_a_cool_down() {
    let (world, tab) = with_policy(json!({ "breaker": { "failures": 1, "coolDown": "20s" } }));
    world.server.script("/a", [reset(), ok()]);
    assert_eq!(tab.fetch_many(2, "/a"), ["network", "circuit-open"]);
    world.go_online();
    assert_eq!(tab.fetch("/a"), "200");
}
