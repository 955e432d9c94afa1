use crate::prelude::*;

#[test]
fn it_counts_calls_by_dependency_refused_ones_too() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [status(503), ok().after(30.0)]);
    tab.fetch("/a");
    tab.client.isolate("/a").unwrap();
    tab.fetch(ask("/a").policy(json!({ "fallback": "discard" })));
    assert_eq!(tab.snapshot().as_object().unwrap().len(), 1);
    let metrics = tab.metrics("/a");
    assert_eq!(
        ["calls", "attempts", "retries", "hedges", "degraded"].map(|name| &metrics[name]),
        [2.0, 2.0, 1.0, 0.0, 1.0].map(Json::from).each_ref()
    );
    assert_eq!((&metrics["breaker"], &metrics["failures"]), (&json!("open"), &json!({ "circuit-open": 1.0 })));
}

#[test]
fn it_shows_what_is_in_flight_and_queued_now() {
    let (world, tab) = with_policy(json!({ "bulkhead": { "limit": 2 } }));
    tab.start_many(5, "/a");
    for (in_flight, queued) in [(2, 3), (2, 1), (1, 0), (0, 0)] {
        world.wait(9.0);
        assert_eq!([&tab.metrics("/a")["inFlight"], &tab.metrics("/a")["queued"]], [in_flight, queued]);
    }
}

#[test]
fn latency_is_that_of_the_last_hundred_answers() {
    let (world, tab) = open(json!({}));
    world.server.handle(|request| ok().after(request.number as f64));
    tab.fetch_many(200, "/a");
    assert_eq!(tab.metrics("/a")["latency"], json!({ "p50": 150.0, "p95": 195.0, "p99": 199.0 }));
}

#[test]
fn idle_dependencies_are_evicted_least_recently_used_first() {
    let (world, tab) = with_policy(json!({ "timeout": false }));
    world.server.script("/busy", [hang()]);
    tab.start("/busy");
    tab.client.isolate("/isolated").unwrap();
    for index in 0..2500 {
        tab.fetch(format!("/page-{index}"));
        tab.fetch("/often");
    }
    assert!(tab.snapshot().as_object().unwrap().len() <= 2000);
    let is_kept = ["/page-0", "/page-2499", "/busy", "/isolated"].map(|route| !tab.metrics(route).is_null());
    assert_eq!(is_kept, [false, true, true, true]);
    assert_eq!(tab.metrics("/often")["calls"], 2500.0);
}

#[test]
fn the_review_is_told_of_each_kind_of_call_once_and_of_50_at_most() {
    let (_, tab) = with_policy(json!({ "dependency": "api" }));
    for line in ["/a", "POST /a", "/b", "/a"] {
        tab.fetch(line);
    }
    assert_eq!(tab.client.sightings().replace(ORIGIN, ""), "GET /a\nPOST /a\nGET /b\n");
    (0..60).for_each(|index| drop(tab.fetch(format!("/page-{index}"))));
    assert_eq!(tab.client.sightings().lines().count(), 50);
}

#[test]
fn a_dependency_that_holds_calls_back_is_the_last_to_be_evicted() {
    let (world, tab) = with_policy(json!({ "retry": false }));
    world.server.script("/paused", [status(429).header("retry-after", "200")]);
    world.server.script("/down", [status(500)]);
    let limited = |line, per| ask(line).policy(json!({ "rateLimit": { "calls": 1, "per": per } }));
    let down = ask("/down").policy(json!({ "breaker": { "failures": 1, "coolDown": "5m", "maxCoolDown": "5m" } }));
    let held = [ask("/paused"), limited("/limited", "1h"), down];
    gists(&held.clone().map(|ask| tab.start(ask)));
    tab.fetch(limited("/free", "5ms"));
    (0..2000).for_each(|index| drop(tab.fetch(format!("/page-{index}"))));
    assert_eq!(held.map(|ask| tab.fetch(ask)), ["rate-limited", "rate-limited", "circuit-open"]);
    assert!(tab.metrics("/free").is_null());
}

#[test]
fn a_call_that_waits_for_the_rate_limit_counts_as_queued() {
    let (world, tab) = with_policy(json!({ "rateLimit": { "calls": 1, "per": "1s" } }));
    tab.start_many(4, "/a");
    world.wait(100.0);
    assert_eq!(tab.metrics("/a")["queued"], 3);
}
