use crate::prelude::*;
use std::{cell::Cell, future::pending, rc::Rc};

/// Tabs share the token, as they would through localStorage. The server takes any but the first.
struct Account {
    world: Rc<World>,
    refreshes: Rc<Cell<u32>>,
}

impl Account {
    fn expired() -> (Self, Tab) {
        let account = Self { world: World::new(Rc::default(), 1), refreshes: Rc::default() };
        let is_expired = |request: &Received| request.header("authorization") == Some("Bearer t0");
        account.world.server.handle(move |request| status(if is_expired(request) { 401 } else { 200 }));
        let tab = account.tab();
        (account, tab)
    }

    fn tab(&self) -> Tab {
        let auth = json!({ "token": "fn:token", "refresh": "fn:refresh" });
        let tab = self.world.tab(json!({ "auth": auth, "defaults": { "retry": false } }));
        let (refreshes, version, timeline) =
            (self.refreshes.clone(), self.refreshes.clone(), self.world.timeline.clone());
        tab.define("fn:token", move |_| Ok(json!(format!("t{}", version.get()))));
        tab.define_async("fn:refresh", move |_| {
            let (done, refreshes) = (timeline.sleep(100.0), refreshes.clone());
            async move {
                done.await;
                Ok(json!(refreshes.replace(refreshes.get() + 1)))
            }
        });
        tab
    }
}

#[test]
fn a_401_causes_one_refresh_and_one_replay_even_of_a_post() {
    let (account, tab) = Account::expired();
    let answer = tab.fetch("POST /a");
    assert_eq!((&*answer.gist, answer.outcome), ("200", "accepted"));
    assert_eq!(account.world.server.headers("authorization"), ["Bearer t0", "Bearer t1"]);
    account.world.finish();
}

#[test]
fn many_401s_cause_one_refresh_late_ones_included() {
    let (account, tab) = Account::expired();
    account.world.server.script("/late", [status(401).after(500.0), ok()]);
    assert_eq!(gists(&["/a", "/b", "/c", "/late"].map(|line| tab.start(line))), ["200"; 4]);
    assert_eq!(account.refreshes.get(), 1);
}

#[test]
fn a_second_401_reaches_the_caller() {
    let (account, tab) = Account::expired();
    account.world.server.script("/a", [status(401)]);
    let answer = tab.fetch("/a");
    assert_eq!((&*answer.gist, answer.attempts, account.refreshes.get()), ("401", 2, 1));
}

#[test]
fn a_redirected_post_and_a_stream_are_not_replayed() {
    for (write, step) in
        [(ask("POST /a"), status(401).redirected()), (ask("PUT /a").upload(Upload::Stream), status(401))]
    {
        let (account, tab) = Account::expired();
        account.world.server.script("/a", [step, ok()]);
        assert_eq!(tab.fetch(write), "401");
    }
}

#[test]
fn the_token_is_asked_for_on_every_attempt() {
    let (account, tab) = Account::expired();
    account.world.server.script("/a", [status(503), ok()]);
    let call = tab.start(ask("/a").policy(json!({ "retry": true })));
    account.world.wait(20.0);
    account.refreshes.set(7);
    call.end();
    assert_eq!(account.world.server.headers("authorization"), ["Bearer t0", "Bearer t7"]);
}

#[test]
fn other_origins_and_calls_that_opt_out_get_no_token_and_cause_no_refresh() {
    let (account, tab) = Account::expired();
    account.world.server.script("/a", [status(401)]);
    tab.fetch("https://other.example/a");
    tab.fetch(ask("/a").policy(json!({ "auth": false })));
    tab.fetch(ask("/a").header("authorization", "Basic own"));
    assert_eq!(account.world.server.headers("authorization"), ["-", "-", "Basic own"]);
    assert_eq!(account.refreshes.get(), 0);
}

#[test]
fn tabs_refresh_one_at_a_time_and_skip_it_once_the_token_has_changed() {
    let (account, first) = Account::expired();
    assert_eq!(gists(&[first.start("/a"), account.tab().start("/a")]), ["200", "200"]);
    assert_eq!(account.refreshes.get(), 1);
}

#[test]
fn a_tab_that_dies_while_refreshing_passes_the_turn_on() {
    let (account, first) = Account::expired();
    first.start("/a");
    let call = account.tab().start("/a");
    account.world.wait(50.0);
    first.kill();
    assert_eq!(call.end(), "200");
}

#[test]
fn the_abort_of_the_call_that_began_a_refresh_does_not_fail_the_others() {
    let (account, tab) = Account::expired();
    let calls = tab.start_many(2, "/a");
    account.world.wait(50.0);
    calls[0].abort();
    assert_eq!(gists(&calls), ["aborted", "200"]);
}

#[test]
fn a_refresh_that_fails_lets_the_401_through_and_is_tried_again_later() {
    let (account, tab) = Account::expired();
    tab.define("fn:refresh", |_| Err("signed out"));
    assert_eq!(gists(&tab.start_many(3, "/a")), ["401"; 3]);
    assert_eq!((tab.warnings().len(), account.world.server.count()), (1, 3));
    tab.fetch("/a");
    assert_eq!(tab.warnings().len(), 2);
}

#[test]
fn a_refresh_that_never_settles_holds_neither_callers_nor_the_lock() {
    let (account, tab) = Account::expired();
    tab.define_async("fn:refresh", |_| pending());
    let answer = tab.fetch(ask("POST /a").policy(json!({ "timeout": { "total": "1s" } })));
    assert_eq!((answer.took, answer.outcome), (SECOND, "rejected"));
    account.world.finish();
}

#[test]
fn a_refresh_that_calls_the_client_does_not_deadlock() {
    for delay in [0.0, 50.0] {
        let (account, tab) = Account::expired();
        let (inner, refreshes, timeline) = (tab.clone(), account.refreshes.clone(), account.world.timeline.clone());
        tab.define_async("fn:refresh", move |_| {
            let at_once = (delay == 0.0).then(|| inner.start("POST /renew"));
            let (inner, refreshes, later) = (inner.clone(), refreshes.clone(), timeline.sleep(delay));
            async move {
                later.await;
                let renewal = at_once.unwrap_or_else(|| inner.start("POST /renew")).ended().await;
                refreshes.set(1);
                Ok(json!(renewal.gist))
            }
        });
        assert_eq!(tab.fetch("/a"), "200");
    }
}

#[test]
fn a_token_that_cannot_be_had_sends_nothing_and_is_not_shown() {
    for token in [Err("locked"), Ok(json!("secret\nline")), Ok(json!(7))] {
        let (account, tab) = Account::expired();
        tab.define("fn:token", move |_| token.clone());
        let error = tab.fetch("POST /a");
        assert_eq!((error.outcome, account.world.server.count()), ("not-sent", 0));
        assert!(error.message.contains("auth.token") && !error.message.contains("secret"));
    }
}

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
    let (world, tab) = open(json!({ "auth": { "token": "fn:token" }, "defaults": { "bulkhead": { "limit": 1 } } }));
    let timeline = world.timeline.clone();
    tab.define_async("fn:token", move |_| {
        let later = timeline.sleep(5.0);
        async {
            later.await;
            Ok(json!("new"))
        }
    });
    let calls = [tab.start("/a"), tab.start("/a"), tab.start(ask("/a").policy(json!({ "auth": false })))];
    assert_eq!(gists(&calls), ["200"; 3]);
    let has_token: Vec<_> =
        world.server.log().iter().map(|request| request.header("authorization").is_some()).collect();
    assert_eq!(has_token, [true, true, false]);
}
