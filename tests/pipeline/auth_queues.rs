//! `token()` may wait for a call that is queued behind those that wait for it.

use crate::prelude::*;

#[test]
fn a_call_that_the_token_waits_for_is_not_queued_behind_those_that_wait_for_the_token() {
    let crowded = [json!({ "bulkhead": { "limit": 2 } }), json!({ "rateLimit": { "calls": 50, "per": "1s" } })];
    for mut policy in crowded {
        policy["dependency"] = "api".into();
        let (world, tab) = open(json!({ "auth": { "token": "fn:token" }, "defaults": policy }));
        let server = world.clone();
        tab.define_async("fn:token", move |_| {
            let world = server.clone();
            async move {
                while world.server.count() == 0 {
                    world.timeline.sleep(5.0).await;
                }
                Ok(json!("new"))
            }
        });
        let calls = tab.start_many(6, "/a");
        world.wait(50.0);
        assert_eq!(tab.fetch(ask("/token").policy(json!({ "auth": false }))), "200");
        assert_eq!(gists(&calls), ["200"; 6]);
    }
}

#[test]
fn a_call_that_the_token_waits_for_does_not_wait_for_a_long_poll_to_end() {
    let policy = json!({ "dependency": "api", "bulkhead": { "limit": 2 } });
    let (world, tab) = open(json!({ "auth": { "token": "fn:token" }, "defaults": policy }));
    world.server.script("/poll", [hang()]);
    tab.define("fn:token", |_| Ok(json!("old")));
    tab.start("/poll");
    world.wait(50.0);
    let inner = tab.clone();
    tab.define_async("fn:token", move |_| {
        let renewal = inner.start(ask("/token").policy(json!({ "auth": false })));
        async move { Ok(json!(renewal.ended().await.gist)) }
    });
    let answer = tab.fetch("/a");
    assert_eq!((&*answer.gist, answer.took), ("200", 120.0));
}

#[test]
fn a_call_with_no_token_keeps_its_place_in_a_queue_that_moves() {
    let (world, tab) = with_slow_token(5.0);
    let calls = [tab.start("/a"), tab.start("/a"), tab.start(ask("/a").policy(json!({ "auth": false })))];
    assert_eq!(gists(&calls), ["200"; 3]);
    let has_token: Vec<_> =
        world.server.log().iter().map(|request| request.header("authorization").is_some()).collect();
    assert_eq!(has_token, [true, true, false]);
}

/// One slot, and a token that takes `delay`.
fn with_slow_token(delay: f64) -> (std::rc::Rc<World>, Tab) {
    let (world, tab) = open(json!({ "auth": { "token": "fn:token" }, "defaults": { "bulkhead": { "limit": 1 } } }));
    let timeline = world.timeline.clone();
    tab.define_async("fn:token", move |_| {
        let later = timeline.sleep(delay);
        async {
            later.await;
            Ok(json!("new"))
        }
    });
    (world, tab)
}

#[test]
fn a_call_that_passes_the_queue_still_counts_against_the_limit() {
    let (world, tab) = with_slow_token(150.0);
    world.server.script("/a", [ok().after(200.0), ok()]);
    let calls = [tab.start("/a"), tab.start("/a"), tab.start(ask("/a").policy(json!({ "auth": false })))];
    world.wait(200.0);
    assert_eq!([&tab.metrics("/a")["inFlight"], &tab.metrics("/a")["queued"]], [1, 2]);
    gists(&calls);
    assert_eq!(world.server.times(), [100.0, 300.0, 460.0]);
}

#[test]
fn a_queue_that_waits_for_a_slow_server_is_not_passed() {
    let (world, tab) = with_slow_token(0.0);
    world.server.script("/a", [ok().after(SECOND)]);
    gists(&[tab.start("/a"), tab.start("/a"), tab.start(ask("/a").policy(json!({ "auth": false })))]);
    assert_eq!(world.server.headers("authorization"), ["Bearer new", "Bearer new", "-"]);
}

#[test]
fn a_call_that_the_token_waits_for_is_not_refused_for_a_full_queue() {
    let policy = json!({ "dependency": "api", "bulkhead": { "limit": 1, "queue": 0 } });
    let (_, tab) = open(json!({ "auth": { "token": "fn:token" }, "defaults": policy }));
    let inner = tab.clone();
    tab.define_async("fn:token", move |_| {
        let renewal = inner.start(ask("/token").policy(json!({ "auth": false })));
        async move { Ok(json!(renewal.ended().await.gist)) }
    });
    let calls = tab.start_many(2, "/a");
    assert_eq!(gists(&calls), ["200", "bulkhead-full"]);
    assert_eq!(tab.page.world.server.headers("authorization"), ["-", "Bearer 200"]);
}

#[test]
fn nor_is_one_that_the_token_of_a_queued_write_waits_for() {
    let policy = json!({ "dependency": "api", "bulkhead": { "limit": 1, "queue": 1 } });
    let (world, tab) = open(json!({ "auth": { "token": "fn:token" }, "defaults": policy }));
    let (inner, renewal) = (tab.clone(), std::cell::OnceCell::new());
    tab.define_async("fn:token", move |_| {
        let renewal = renewal.get_or_init(|| inner.start(ask("/token").policy(json!({ "auth": false })))).clone();
        async move { Ok(json!(renewal.ended().await.gist)) }
    });
    let calls = [tab.start(ask("/a").policy(json!({ "auth": false }))), tab.start("POST /a")];
    assert_eq!(gists(&calls), ["200", "200"]);
    assert_eq!(world.server.headers("authorization"), ["-", "-", "Bearer 200"]);
}
