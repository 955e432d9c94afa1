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
fn a_call_made_during_a_refresh_waits_five_seconds_for_it() {
    let (account, tab) = Account::expired();
    tab.define_async("fn:refresh", |_| pending());
    tab.start("/a");
    account.world.wait(50.0);
    let answer = tab.fetch("/b");
    assert_eq!((&*answer.gist, answer.took), ("401", 5010.0));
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
fn with_no_user_a_write_is_not_repeated_under_a_token_that_no_refresh_explains() {
    for (write, step) in [(ask("PUT /a").policy(json!({ "retry": true })), status(503)), (ask("POST /a"), status(401))]
    {
        let (account, tab) = Account::expired();
        account.world.server.script("/a", [step, ok()]);
        let call = tab.start(write);
        account.world.wait(5.0);
        tab.define("fn:token", |_| Ok(json!("another-user")));
        assert_eq!((&*call.end().gist, account.world.server.count()), ("user-changed", 1));
    }
}

#[test]
fn with_no_user_a_write_that_waits_keeps_its_token_unless_a_refresh_explains_the_new_one() {
    let (account, tab) = Account::expired();
    let paced = |line| ask(line).policy(json!({ "rateLimit": { "calls": 1, "per": "1s" } }));
    let calls = [tab.start(paced("/a")), tab.start(paced("POST /a"))];
    assert_eq!(gists(&calls), ["200", "200"]);
    assert_eq!(account.world.server.headers("authorization"), ["Bearer t0", "Bearer t1", "Bearer t1"]);

    account.world.server.clear_log();
    let calls = [tab.start(paced("POST /a")), tab.start(paced("/a"))];
    account.world.wait(5.0);
    tab.define("fn:token", |_| Ok(json!("another-user")));
    assert_eq!(gists(&calls), ["200", "200"]);
    assert_eq!(account.world.server.headers("authorization"), ["Bearer t1", "Bearer another-user"]);
}

#[test]
fn with_no_user_a_slow_first_token_is_not_overtaken_by_the_next_users() {
    let (account, tab) = Account::expired();
    let queued = |line| ask(line).policy(json!({ "bulkhead": { "limit": 1 } }));
    let timeline = account.world.timeline.clone();
    tab.define_async("fn:token", move |_| {
        let done = timeline.sleep(300.0);
        async move {
            done.await;
            Ok(json!("ann"))
        }
    });
    let calls = [tab.start(queued("/a").header("authorization", "Basic own")), tab.start(queued("POST /a"))];
    account.world.wait(5.0);
    tab.define("fn:token", |_| Ok(json!("bob")));
    assert_eq!(gists(&calls), ["200", "200"]);
    assert_eq!(account.world.server.log()[1].header("authorization"), Some("Bearer ann"));
}

#[test]
fn a_write_is_replayed_after_a_refresh_in_another_tab() {
    let (account, first) = Account::expired();
    assert_eq!(gists(&[first.start("POST /a"), account.tab().start("POST /a")]), ["200", "200"]);
    assert_eq!(account.refreshes.get(), 1);
}

#[test]
fn a_write_is_retried_under_a_token_that_a_refresh_still_under_way_has_given() {
    let (account, tab) = Account::expired();
    tab.define_async("fn:refresh", |_| pending());
    account.world.server.script("/doc", [status(503), ok()]);
    let calls = [tab.start("/a"), tab.start(ask("PUT /doc").policy(json!({ "retry": true })))];
    account.world.wait(20.0);
    account.refreshes.set(1);
    assert_eq!(calls[1].end(), "200");
}

#[test]
fn a_token_may_come_with_its_scheme_and_replaces_a_blank_header() {
    for (token, own) in [("Bearer abc", "undefined"), ("bearer abc", "null"), ("abc", "")] {
        let (account, tab) = Account::expired();
        tab.define("fn:token", move |_| Ok(json!(token)));
        tab.fetch(ask("/a").header("authorization", own));
        assert_eq!(account.world.server.headers("authorization"), ["Bearer abc"]);
    }
}

#[test]
fn a_late_401_does_not_repeat_a_refresh_that_failed() {
    let (account, tab) = Account::expired();
    tab.define("fn:refresh", |_| Err("signed out"));
    account.world.server.script("/late", [status(401).after(500.0)]);
    assert_eq!(gists(&[tab.start("/a"), tab.start("/late")]), ["401"; 2]);
    assert_eq!(tab.warnings().len(), 1);
}

#[test]
fn a_call_made_during_one_refresh_waits_in_full_for_the_next() {
    let (account, tab) = Account::expired();
    account.world.server.script("/slow", [status(503).after(SECOND), status(401), ok()]);
    let (inner, timeline) = (tab.clone(), account.world.timeline.clone());
    let made = Rc::new(Cell::new(None));
    let (made_inside, slow) = (made.clone(), ask("/slow").policy(json!({ "retry": true })));
    let (slow_inside, is_first) = (slow.clone(), Cell::new(true));
    tab.define_async("fn:refresh", move |_| {
        let is_first = is_first.replace(false);
        if is_first {
            made_inside.set(Some(inner.start(slow_inside.clone())));
        }
        let done = timeline.sleep(if is_first { 100.0 } else { 8.0 * SECOND });
        async {
            done.await;
            Ok(Json::Null)
        }
    });
    tab.start("/a");
    account.world.wait(50.0);
    account.world.server.script("/also", [status(503).after(SECOND), status(401), ok()]);
    let later = tab.start(Ask { reference: "/also".into(), ..slow });
    assert_eq!(gists(&[made.take().unwrap(), later]), ["200"; 2]);
}

#[test]
fn a_timeout_is_not_blamed_on_a_token_that_came() {
    let (account, tab) = Account::expired();
    account.world.server.script("/a", [hang()]);
    let error = tab.fetch("POST /a");
    assert!(error == "timeout" && !error.message.contains("auth.token"), "{}", error.message);
}

#[test]
fn a_calls_own_header_beats_the_clients_and_the_token_beats_a_configured_authorization() {
    let headers = json!({ "authorization": "Basic app", "x-app": "shop", "x-tenant": "acme" });
    let (world, tab) = open(json!({ "headers": headers, "auth": { "token": "fn:token" } }));
    tab.define("fn:token", |_| Ok(json!("abc")));
    tab.fetch(ask("/a").header("x-tenant", ""));
    let sent = ["authorization", "x-app", "x-tenant"].map(|name| world.server.headers(name).concat());
    assert_eq!(sent, ["Bearer abc", "shop", ""]);
}

#[test]
fn a_refresh_for_another_api_does_not_explain_a_new_token() {
    let (account, tab) = Account::expired();
    let other = account.tab();
    other.configure(
        json!({ "baseUrl": "https://other.example", "auth": { "token": "fn:token", "refresh": "fn:refresh" } }),
    );
    account.world.server.script("/doc", [status(503).after(500.0), ok()]);
    let calls = [tab.start(ask("PUT /doc").policy(json!({ "retry": true }))), other.start("/a")];
    assert_eq!(gists(&calls), ["user-changed", "200"]);
}
