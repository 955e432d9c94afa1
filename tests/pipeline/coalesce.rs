use crate::prelude::*;

fn coalescing(steps: impl IntoIterator<Item = Step>) -> (std::rc::Rc<World>, Tab) {
    let (world, tab) = open(json!({ "user": "fn:user", "defaults": { "coalesce": true } }));
    world.server.script("/a", steps);
    (world, tab)
}

#[test]
fn identical_reads_share_one_exchange_and_each_gets_the_body() {
    for read in [ask("/a"), ask("/a").json(), ask("POST /a").body("query").policy(json!({ "read": true }))] {
        let (world, tab) = coalescing([status(503), ok()]);
        for call in tab.start_many(9, read.clone()) {
            assert_eq!((call.end().data, call.end().attempts), (json!(2), 2));
        }
        assert_eq!(tab.fetch(read).data, 3);
        world.assert_at_rest();
    }
}

#[test]
fn calls_that_differ_share_nothing() {
    let query = |text| ask("POST /a").body(text).policy(json!({ "read": true }));
    let (world, tab) = coalescing([ok()]);
    let asks = [
        ask("/a"),
        ask("/a?page=2"),
        ask("HEAD /a"),
        ask("/a").header("accept-language", "fr"),
        ask("/a").option("credentials", "omit"),
        query("one"),
        query("two"),
        ask("PUT /a"),
        ask("PUT /a"),
    ];
    gists(&asks.map(|ask| tab.start(ask)));
    assert_eq!(world.server.count(), 9);
}

#[test]
fn one_user_never_joins_anothers_read() {
    let (world, tab) = coalescing([ok()]);
    tab.sign_in("ann");
    tab.start("/a");
    world.wait(5.0);
    tab.sign_in("bob");
    assert_eq!(tab.fetch("/a").data, 2);
}

#[test]
fn the_request_lasts_for_as_long_as_any_caller_waits() {
    let (world, tab) = coalescing([ok().after(500.0)]);
    let calls = tab.start_many(2, "/a");
    world.wait(100.0);
    calls[0].abort();
    assert_eq!(calls[0].end().took, 100.0);
    assert_eq!(calls[1].end().data, 1);
}

#[test]
fn each_caller_has_its_own_deadline() {
    let (_, tab) = coalescing([ok().after(500.0)]);
    let hasty = ask("/a").policy(json!({ "timeout": { "total": 100 } }));
    let calls = [tab.start(hasty.clone()), tab.start("/a"), tab.start(hasty)];
    assert_eq!(gists(&calls), ["timeout", "200", "timeout"]);
    assert_eq!(calls[1].end().data, 1);
}

#[test]
fn each_caller_has_its_own_schema() {
    let (_, tab) = coalescing([ok()]);
    tab.define("fn:never", |_| Err("wrong"));
    assert_eq!(gists(&[tab.start(ask("/a").schema("fn:never")), tab.start(ask("/a").json())]), ["invalid-body", "200"]);
}

#[test]
fn a_read_that_starts_after_a_write_never_joins_one_from_before() {
    let (_, tab) = coalescing([ok().after(500.0), ok()]);
    tab.start("/a");
    tab.fetch("POST /b");
    assert_eq!(tab.fetch("/a").data, 3);
}

#[test]
fn a_stream_of_callers_does_not_keep_a_hung_request_alive() {
    let (world, tab) = coalescing([hang(), hang(), ok()]);
    for _ in 0..4 {
        tab.start("/a");
        world.wait(9.0 * SECOND);
    }
    assert_eq!(tab.fetch("/a"), "200");
    world.finish();
}

#[test]
fn a_caller_who_leaves_during_a_backoff_does_not_end_the_retries() {
    let (world, tab) = coalescing([status(503), ok()]);
    tab.configure(json!({ "defaults": { "coalesce": true, "retry": { "baseDelay": "5s" } } }));
    let leader = tab.start("/a");
    let follower = tab.start(ask("/a").policy(json!({ "timeout": { "total": "1s" } })));
    assert_eq!((follower.end().took, follower.end().attempts), (SECOND, 1));
    assert_eq!(leader.end(), "200");
    world.assert_at_rest();
}

#[test]
fn every_caller_of_a_failed_exchange_gets_its_fallback() {
    let (_, tab) = coalescing([status(503)]);
    assert_eq!(gists(&tab.start_many(3, ask("/a").policy(json!({ "fallback": "discard" })))), ["204 fallback"; 3]);
}

#[test]
fn a_shared_answer_replaces_an_older_copy_whichever_caller_saves_it() {
    let saving = ask("/a").policy(json!({ "stale": { "scope": "public" }, "retry": false }));
    for pair in [[saving.clone(), ask("/a")], [ask("/a"), saving.clone()]] {
        let (world, tab) = coalescing([ok(), ok(), reset()]);
        tab.fetch(saving.clone());
        gists(&pair.map(|read| tab.start(read)));
        world.finish();
        assert_eq!(tab.fetch(saving.clone()).data, 2);
    }
}

#[test]
fn a_caller_who_leaves_as_the_answer_comes_does_not_cut_off_the_others() {
    for (count, leaver) in [(2, 0), (2, 1), (3, 0), (3, 2)] {
        let (world, tab) = coalescing([ok().flow(Flow::Chunks { count: 2, gap: 100.0 })]);
        let saving = ask("/a").policy(json!({ "stale": { "scope": "public" } }));
        let calls = tab.start_many(count, saving);
        let leaving = calls[leaver].clone();
        tab.define("fn:leave", move |_| {
            leaving.abort();
            Ok(Json::Null)
        });
        tab.client.subscribe("attempt", value("fn:leave")).unwrap();
        world.finish();
        assert_eq!((world.storage.labels().len(), tab.events("storage").len()), (1, 0));
    }
}

#[test]
fn every_caller_is_told_how_long_the_server_asked_to_wait() {
    let (_, tab) = coalescing([status(429).header("retry-after", "90")]);
    for call in tab.start_many(3, ask("/a").json()) {
        assert_eq!(call.end().retry_after, Some(90.0 * SECOND));
    }
}
