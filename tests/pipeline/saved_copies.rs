use crate::prelude::*;
use std::rc::Rc;

pub fn options(mut stale: Json) -> Json {
    stale["scope"] = json!("public");
    json!({ "defaults": { "stale": stale, "retry": false, "breaker": false } })
}

/// `/a` has been fetched once, and from now on gets these steps.
pub fn saved(stale: Json, steps: impl IntoIterator<Item = Step>) -> (Rc<World>, Tab) {
    let (world, tab) = open(options(stale));
    tab.fetch("/a");
    world.finish();
    world.server.script("/a", steps);
    (world, tab)
}

#[test]
fn a_passing_failure_gets_the_copy_marked_with_its_time_and_the_error() {
    for (step, code) in
        [(status(503), "http"), (status(429), "http"), (reset(), "network"), (ok().text("<"), "invalid-body")]
    {
        let (world, tab) = saved(json!({}), [step]);
        let saved_at = world.wall();
        world.wait(HOUR);
        let answer = tab.fetch(ask("/a").json());
        assert_eq!((&*answer.gist, answer.data, answer.is_stale), ("200 cache", json!(1), true));
        assert_eq!((answer.updated_at, answer.code), (saved_at, Some(code)));
    }
}

#[test]
fn a_local_refusal_or_a_deadline_gets_the_copy() {
    let (_, tab) = saved(json!({}), [hang()]);
    let answer = tab.fetch(ask("/a").policy(json!({ "timeout": { "total": 500 } })));
    assert_eq!((&*answer.gist, answer.took, answer.code), ("200 cache", 500.0, Some("timeout")));
    tab.client.isolate("/a").unwrap();
    let answer = tab.fetch("/a");
    assert_eq!((&*answer.gist, answer.took, answer.code), ("200 cache", 0.0, Some("circuit-open")));
}

#[test]
fn a_final_refusal_reaches_the_caller_and_some_delete_the_copy() {
    for code in [400, 401, 403, 404, 410, 422] {
        let (world, tab) = saved(json!({}), [status(code), status(503)]);
        assert_eq!(tab.fetch("/a").gist, code.to_string());
        let then = if matches!(code, 400 | 422) { "200 cache" } else { "503" };
        assert_eq!([tab.fetch("/a"), world.tab(options(json!({}))).fetch("/a")], [then; 2]);
    }
}

#[test]
fn a_copy_survives_a_reload_unless_it_was_kept_in_memory() {
    for (storage, gist) in [("indexeddb", "200 cache"), ("localstorage", "200 cache"), ("memory", "503")] {
        let (world, tab) = saved(json!({ "storage": storage }), [status(503)]);
        assert_eq!(tab.fetch("/a"), "200 cache");
        tab.kill();
        assert_eq!(world.tab(options(json!({ "storage": storage }))).fetch("/a"), gist);
    }
}

#[test]
fn a_copy_older_than_max_age_is_never_served() {
    let (world, tab) = saved(json!({ "maxAge": "1h" }), [status(503)]);
    world.wait(HOUR - 10.0);
    assert_eq!(tab.fetch_many(2, "/a"), ["200 cache", "503"]);
}

#[test]
fn within_fresh_for_no_request_is_made() {
    let (world, tab) = saved(json!({ "freshFor": "1m" }), [ok()]);
    let answer = tab.fetch("/a");
    assert_eq!((&*answer.gist, answer.is_stale, answer.attempts), ("200 cache", false, 0));
    assert_eq!(tab.fetch(ask("/a").option("cache", "reload")), "200");
    world.wait(MINUTE + 1.0);
    assert_eq!(tab.fetch("/a"), "200");
    world.move_wall_clock(-HOUR);
    assert_eq!(tab.fetch("/a"), "200", "a copy from the future is not fresh");
}

#[test]
fn a_slow_call_gets_the_copy_and_refreshes_it_in_the_background() {
    for (stale, took) in [(json!({}), 3.0 * SECOND), (json!({ "after": 0 }), 0.0)] {
        let (world, tab) = saved(stale, [ok().after(5.0 * SECOND), status(503)]);
        let answer = tab.fetch("/a");
        assert_eq!((answer.data, answer.took, answer.is_stale), (json!(1), took, true));
        world.finish();
        assert_eq!(tab.heard("refresh", "updatedAt"), [world.wall()]);
        assert_eq!(tab.fetch("/a").data, 2);
    }
}

#[test]
fn an_older_answer_never_overwrites_a_newer_one_in_any_tab() {
    let (world, first) = saved(json!({}), [ok().after(500.0), ok().after(400.0), ok(), status(503)]);
    let second = world.tab(options(json!({})));
    for tab in [&first, &second, &first] {
        tab.start("/a");
        world.wait(5.0);
    }
    world.finish();
    for tab in [first, second, world.tab(options(json!({})))] {
        assert_eq!(tab.fetch("/a").data, 4);
    }
}

#[test]
fn the_key_covers_all_that_can_change_the_answer_and_stores_none_of_it() {
    let query = |text| ask("POST /a").body(text).policy(json!({ "read": true }));
    let (world, tab) = saved(json!({}), [ok(), ok(), status(503)]);
    tab.fetch(query("one"));
    tab.fetch(ask("/a?key=secret").header("authorization", "secret"));
    let others = [
        ask("/a?key=secret"),
        ask("HEAD /a"),
        ask("/a").header("accept", "x"),
        ask("/a").option("credentials", "omit"),
    ];
    for other in others.into_iter().chain([query("two"), ask("PUT /a")]) {
        assert_eq!(tab.fetch(other), "503");
    }
    assert_eq!([tab.fetch(query("one")), tab.fetch(ask("/a").header("traceparent", "7"))], ["200 cache"; 2]);
    assert!(world.storage.labels().iter().all(|label| !format!("{}{}", label.key, label.resource).contains("secret")));
}

#[test]
fn some_answers_are_never_saved_and_an_event_says_why() {
    let cases = [
        (ok().header("cache-control", "max-age=0, No-Store"), "no-store"),
        (ok().header("cache-control", "private"), "private"),
        (status(206), "partial"),
        (status(0), "opaque"),
        (ok().header("content-type", "text/event-stream"), "stream"),
        (ok().flow(Flow::Chunks { count: u32::MAX, gap: SECOND }), "stream"),
        (ok().size(11e6), "too-large"),
        (ok().flow(Flow::Cut), "incomplete"),
    ];
    for (step, reason) in cases {
        let (world, tab) = open(options(json!({})));
        world.server.script("/a", [step, status(503)]);
        assert_eq!(tab.fetch("/a").took, 10.0);
        world.finish();
        assert_eq!(tab.heard("storage", "reason"), [reason]);
        assert_eq!(tab.fetch("/a"), "503");
    }
}

#[test]
fn the_apps_choice_overrides_no_cache_and_on_request_no_store() {
    for (directive, ignore) in [("no-cache, must-revalidate", false), ("no-store", true)] {
        let (_, tab) = saved(json!({ "ignoreNoStore": ignore }), [ok().header("cache-control", directive), reset()]);
        assert_eq!(tab.fetch_many(2, "/a")[1].data, 2);
    }
}

#[test]
fn data_that_fails_the_schema_is_never_saved_and_a_copy_that_fails_it_is_a_miss() {
    let (_, tab) = saved(json!({}), [ok(), status(503)]);
    tab.define("fn:never", |_| Err("wrong"));
    assert_eq!(tab.fetch(ask("/a").schema("fn:never")), "invalid-body");
    assert_eq!(tab.fetch("/a").data, 1);
}

#[test]
fn the_probe_of_a_server_that_hangs_gets_the_copy_at_once_and_then_renews_it() {
    let (world, tab) = saved(json!({}), [hang(), ok()]);
    let touchy = ask("/a").json().policy(json!({ "breaker": { "failures": 1 }, "timeout": { "total": 500 } }));
    tab.fetch(touchy.clone());
    world.wait(SECOND);
    let probe = tab.fetch(touchy);
    assert_eq!((&*probe.gist, probe.took), ("200 cache", 0.0));
    world.finish();
    assert_eq!((tab.events("refresh").len(), &tab.metrics("/a")["breaker"]), (1, &json!("closed")));
}

#[test]
fn after_a_write_of_unknown_outcome_a_copy_still_serves_but_is_no_longer_fresh() {
    let (world, tab) = with_policy(json!({ "retry": false, "stale": { "scope": "public", "freshFor": "1h" } }));
    world.server.script("/cart", [ok(), status(504), status(503), ok()]);
    tab.fetch("/cart");
    tab.fetch("/other");
    assert_eq!(tab.fetch("POST /cart").outcome, "unknown");
    let reads = ["/other", "/cart", "/cart", "/cart"].map(|path| tab.fetch(path));
    let seen: Vec<_> = reads.iter().map(|read| (&*read.gist, read.attempts)).collect();
    assert_eq!(seen, [("200 cache", 0), ("200 cache", 1), ("200", 1), ("200 cache", 0)]);
}

#[test]
fn of_two_requests_in_one_millisecond_the_later_is_the_newer() {
    let (world, tab) = saved(json!({}), [ok().after(10.0), ok().after(50.0), status(503)]);
    gists(&tab.start_many(2, "/a"));
    world.finish();
    assert_eq!(tab.fetch("/a").data, 3);
}

#[test]
fn a_copy_that_another_tab_saves_replaces_the_one_in_memory() {
    let (world, tab) = saved(json!({}), [ok(), status(503)]);
    world.tab(options(json!({}))).fetch("/a");
    world.finish();
    assert_eq!(tab.fetch("/a").data, 2);
}

#[test]
fn a_web_page_replaces_only_a_copy_that_is_one_too() {
    for (first_type, kept) in [("application/json", 1), ("text/html", 2)] {
        let (world, tab) = open(options(json!({})));
        let typed = |kind| ok().header("content-type", kind);
        world.server.script("/a", [typed(first_type), typed("Text/HTML; charset=utf-8"), status(503)]);
        for _ in 0..2 {
            tab.fetch("/a");
            world.finish();
        }
        assert_eq!(tab.fetch("/a").data, kept);
    }
}

#[test]
fn a_redirected_answer_replaces_a_direct_one_only_once_that_has_expired() {
    for (age, data) in [(HOUR, 1), (2.0 * DAY, 2)] {
        let (world, tab) = saved(json!({}), [ok().redirected(), status(503)]);
        world.wait(age);
        tab.fetch("/a");
        world.finish();
        assert_eq!(tab.fetch("/a").data, data);
    }
}

#[test]
fn a_status_gets_the_copy_if_it_is_a_passing_one_or_the_app_retries_it() {
    for code in [503, 418] {
        let (_, tab) = saved(json!({}), [status(code)]);
        assert_eq!(tab.fetch(ask("/a").policy(json!({ "retry": { "attempts": 1, "statuses": [418] } }))), "200 cache");
    }
}

#[test]
fn one_hang_does_not_make_the_next_call_take_the_copy_at_once() {
    let (_, tab) = saved(json!({}), [hang(), ok()]);
    tab.fetch(ask("/a").policy(json!({ "timeout": { "total": 100 } })));
    assert_eq!(tab.fetch("/a"), "200");
}

#[test]
fn a_read_with_a_stream_for_a_body_has_no_copy() {
    let (_, tab) = open(options(json!({})));
    tab.fetch(ask("POST /a").upload(Upload::Stream).policy(json!({ "read": true })));
    assert_eq!(tab.heard("storage", "reason"), ["no-key"]);
}

#[test]
fn the_key_is_the_one_that_format_1_stored_its_copies_under() {
    let (world, tab) = open(json!({ "user": "fn:user", "headers": { "x-app": "1" } }));
    tab.sign_in("ann");
    let read = ask("POST /menu?day=1").body("query").header("accept-language", "fr").header("x-b3-spanid", "1");
    tab.fetch(read.policy(json!({ "read": true, "stale": { "scope": "user" } })));
    world.finish();
    let label = &world.storage.labels()[0];
    assert_eq!(
        [&label.key, &label.user],
        ["cb125dce465b29ce5565389078192a94dd0b30e3b55600df63abb4138c018c0c", "6af0b4c4470e1bd84a2e9a25a77f32d9"]
    );
}
