use crate::prelude::*;

#[test]
fn under_latest_a_new_call_aborts_the_older_one_to_that_endpoint() {
    let (world, tab) = with_policy(json!({ "latest": true, "fallback": "discard" }));
    let older = [tab.start("/search?q=a"), tab.start("/other")];
    world.wait(5.0);
    assert_eq!(tab.fetch("/search?q=ab"), "200");
    assert_eq!(gists(&older), ["replaced", "200"]);
    assert!(world.server.log()[0].was_aborted.get());
    world.assert_at_rest();
}

#[test]
fn latest_reaches_a_write_only_from_a_rule_that_names_its_method_or_from_the_call() {
    let (_, tab) = open(json!({ "endpoints": { "/*": { "latest": true }, "POST /draft": { "latest": true } } }));
    assert_eq!(gists(&tab.start_many(2, "POST /pay")), ["200", "200"]);
    assert_eq!(gists(&tab.start_many(2, "POST /draft")), ["replaced", "200"]);
    assert_eq!(gists(&tab.start_many(2, ask("POST /pay").policy(json!({ "latest": true })))), ["replaced", "200"]);
}

#[test]
fn a_newer_write_to_a_url_ends_the_retries_of_an_older_one() {
    let cases = [("PUT /doc", 1), ("PATCH /doc", 1), ("DELETE /doc/", 1), ("POST /doc", 2), ("PUT /doc?id=2", 2)];
    for (newer, attempts) in cases {
        for head_start in [5.0, 50.0] {
            let (world, tab) = open(json!({}));
            world.server.script("/doc", [status(503), ok()]);
            let older = tab.start("PUT /doc");
            world.wait(head_start);
            tab.fetch(newer);
            assert_eq!(older.end().attempts, attempts, "{newer}");
        }
    }
}

#[test]
fn an_older_write_whose_retry_is_already_queued_is_not_sent_either() {
    let (world, tab) = with_policy(json!({ "rateLimit": { "calls": 1, "per": "1s" } }));
    world.server.script("/doc", [status(503), ok()]);
    let older = tab.start(ask("PUT /doc").body("old"));
    world.wait(500.0);
    tab.fetch(ask("PUT /doc").body("new"));
    assert_eq!(older.end(), "503");
    assert_eq!(world.server.count(), 2);
}

#[test]
fn writes_that_wait_out_a_pause_reach_the_server_with_the_newest_last() {
    for seed in 0..20 {
        let world = World::new(Default::default(), seed);
        let tab = world.tab(json!({}));
        world.server.script("/doc", [status(429).header("retry-after", "2"), ok()]);
        for text in ["one", "two", "three", "four"] {
            tab.start(ask("PUT /doc").body(text));
            world.wait(100.0);
        }
        world.finish();
        assert_eq!(world.server.log().last().unwrap().ask.body, "four", "seed {seed}");
    }
}

#[test]
fn writes_that_wait_behind_an_older_one_count_towards_the_queue() {
    let (world, tab) = with_policy(json!({ "bulkhead": { "limit": 1, "queue": 2 } }));
    let calls = tab.start_many(4, "PUT /doc");
    world.wait(5.0);
    assert_eq!(tab.metrics("/doc")["queued"], 2);
    assert_eq!(gists(&calls), ["200", "200", "200", "bulkhead-full"]);
}

#[test]
fn a_newer_write_ends_the_retries_however_its_url_is_encoded() {
    let (world, tab) = open(json!({}));
    world.server.script("/u/a@b", [status(503)]);
    let older = tab.start("PUT /u/a@b");
    world.wait(20.0);
    tab.fetch("PUT /u/a%40b");
    assert_eq!(older.end().attempts, 1);
}
