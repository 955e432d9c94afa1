use crate::prelude::*;
use resilient_fetch::model::copy::StorageFault;
use std::{future::pending, rc::Rc};

/// Sets the scene, and gives a call that will be in the named phase 50 ms after it is made.
type Phase = (&'static str, fn(&World, &Tab) -> Ask);

fn after(world: &World, steps: impl IntoIterator<Item = Step>, policy: Json) -> Ask {
    world.server.script("/a", steps);
    ask("/a").json().policy(policy)
}

const PHASES: [Phase; 14] = [
    ("token", |_, tab| {
        tab.define_async("fn:token", |_| pending());
        ask("/a")
    }),
    ("headers", |world, _| after(world, [hang()], json!({}))),
    ("body", |world, _| after(world, [ok().flow(Flow::Stalls)], json!({}))),
    ("backoff", |world, _| after(world, [status(503)], json!({}))),
    ("hedge", |world, _| after(world, [hang()], json!({ "hedge": { "after": 20 } }))),
    ("shared request", |world, _| after(world, [hang()], json!({ "coalesce": true }))),
    ("fallback url", |world, _| {
        after(world, [reset(), hang()], json!({ "retry": false, "fallback": { "url": "/a" } }))
    }),
    ("fallback function", |world, _| after(world, [reset()], json!({ "retry": false, "fallback": "fn:hang" }))),
    ("schema", |_, _| ask("/a").schema("fn:hang")),
    ("pause", |world, tab| {
        let call = after(world, [status(429).header("retry-after", "1")], json!({ "retry": false }));
        tab.fetch(call.clone());
        call
    }),
    ("rate limit", |world, tab| {
        let call = after(world, [ok()], json!({ "rateLimit": { "calls": 1, "per": "1s" } }));
        tab.fetch(call.clone());
        call
    }),
    ("probe", |world, tab| {
        let call = after(world, [reset(), hang()], json!({ "breaker": { "failures": 1 } }));
        tab.fetch(call.clone());
        world.wait(SECOND);
        call
    }),
    ("fresh copy", |world, _| {
        world.storage.fault.set(Some(StorageFault::Hung));
        after(world, [ok()], json!({ "stale": { "scope": "public", "freshFor": "1m" } }))
    }),
    ("stale copy", |world, _| {
        world.storage.fault.set(Some(StorageFault::Hung));
        after(world, [reset()], json!({ "retry": false, "stale": { "scope": "public" } }))
    }),
];

fn scene() -> (Rc<World>, Tab) {
    let auth = json!({ "token": "fn:token", "refresh": "fn:hang" });
    let (world, tab) = open(json!({ "auth": auth, "defaults": { "bulkhead": { "limit": 2 }, "fallback": "discard" } }));
    tab.define("fn:token", |_| Ok(json!("token")));
    tab.define_async("fn:hang", |_| pending());
    (world, tab)
}

/// Three calls, so that one is also in the bulkhead's queue. All but a probe's rivals must still be waiting.
fn cancel_in(phase: Phase, expected: &str, cancel: fn(&Tab, &Handle)) -> (Rc<World>, Tab) {
    let (world, tab) = scene();
    let count = if matches!(phase.0, "probe" | "hedge" | "fallback url") { 1 } else { 3 };
    let calls = tab.start_many(count, phase.1(&world, &tab));
    world.wait(50.0);
    let sent = world.server.count();
    calls.iter().for_each(|call| cancel(&tab, call));
    for call in calls {
        assert_eq!((&*call.end().gist, call.end().took), (expected, 50.0), "{}", phase.0);
    }
    world.assert_at_rest();
    assert_eq!(world.server.count(), sent, "{}", phase.0);
    (world, tab)
}

#[test]
fn an_abort_in_any_phase_ends_the_call_at_once_and_frees_its_slot() {
    for phase in PHASES {
        let (world, tab) = cancel_in(phase, "aborted", |_, call| call.abort());
        tab.define("fn:token", |_| Ok(json!("token")));
        world.server.script("/a", [ok()]);
        world.wait(SECOND);
        let alone = ask("/a").policy(json!({ "bulkhead": { "limit": 1, "queue": 0 } }));
        assert_eq!(tab.fetch(alone), "200", "{}", phase.0);
    }
}

#[test]
fn close_in_any_phase_ends_the_call_at_once_and_leaves_the_channel() {
    for phase in PHASES {
        let (world, tab) = cancel_in(phase, "closed", |tab, _| tab.client.close());
        assert_eq!(world.channel.members(), 0);
        let client = Rc::downgrade(&tab.client);
        drop(tab);
        assert!(client.upgrade().is_none(), "{}", phase.0);
    }
}

#[test]
fn close_ends_a_refresh_and_a_background_request() {
    let (world, tab) = scene();
    world.server.script("/expired", [status(401)]);
    world.server.script("/slow", [ok(), hang()]);
    tab.fetch_many(2, ask("/slow").policy(json!({ "stale": { "scope": "public", "after": 0 } })));
    let call = tab.start("/expired");
    world.wait(50.0);
    assert_eq!((world.channel.locks_held(), world.server.connections()), (1, 2));
    tab.client.close();
    world.assert_at_rest();
    assert_eq!(call.end(), "closed");
}

#[test]
fn a_call_that_is_aborted_from_the_start_sends_nothing_and_displaces_nothing() {
    let (world, tab) = with_policy(json!({ "latest": true }));
    let calls = tab.start_many(2, "/a");
    calls[1].abort();
    assert_eq!(gists(&calls), ["200", "aborted"]);
    assert_eq!(world.server.count(), 1);
}

#[test]
fn aborts_are_not_failures() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [hang()]);
    for _ in 0..30 {
        let call = tab.start("/a");
        world.wait(9.0 * SECOND);
        call.abort();
        call.end();
    }
    assert_eq!((&tab.metrics("/a")["breaker"], &tab.metrics("/a")["failures"]), (&json!("closed"), &json!({})));
    assert_eq!(tab.heard("call", "aborted"), [true; 30]);
}

#[test]
fn a_closed_client_still_locates_a_call_so_that_it_ends_as_closed() {
    let (_, tab) = open(json!({ "name": "shop", "baseUrl": "https://api.example/v1" }));
    assert!(!tab.client.is_closed());
    tab.client.close();
    let answer = tab.fetch("/a");
    assert_eq!((&*answer.gist, &*answer.dependency), ("closed", "https://api.example/v1/a"));
    assert_eq!((tab.client.is_closed(), tab.client.config().name()), (true, "shop"));
}
