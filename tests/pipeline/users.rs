use crate::prelude::*;
use std::{cell::RefCell, collections::BTreeSet, rc::Rc};

pub fn tab_of(world: &Rc<World>, user: &str) -> Tab {
    let tab = world.tab(json!({
        "user": "fn:user",
        "auth": { "token": "fn:user" },
        "endpoints": { "/me": { "stale": { "scope": "user" }, "retry": false }, "/one": { "bulkhead": { "limit": 1 } } },
    }));
    tab.sign_in(user);
    tab
}

pub fn ann() -> (Rc<World>, Tab) {
    let world = World::new(Rc::default(), 1);
    (world.clone(), tab_of(&world, "ann"))
}

#[test]
fn a_copy_goes_only_to_the_user_who_fetched_it() {
    let (world, tab) = ann();
    world.server.script("/me", [ok().header("cache-control", "private"), status(503)]);
    tab.fetch("/me");
    for (user, gist) in [(json!("bob"), "503"), (json!(null), "503"), (json!("ann"), "200 cache")] {
        tab.sign_in(user);
        assert_eq!(tab.fetch("/me"), gist);
    }
    assert!(world.server.log().iter().all(|request| request.bypasses_cache));
}

#[test]
fn a_users_copy_outlives_their_token() {
    let (world, tab) = ann();
    world.server.script("/me", [ok(), status(503)]);
    tab.configure(json!({ "user": "fn:user", "auth": { "token": "fn:token" } }));
    let me = ask("/me").policy(json!({ "stale": { "scope": "user" }, "retry": false }));
    for (token, gist) in [("old", "200"), ("new", "200 cache")] {
        tab.define("fn:token", move |_| Ok(json!(token)));
        assert_eq!(tab.fetch(me.clone()), gist);
    }
}

#[test]
fn a_calls_own_authorization_may_be_for_another_tenant_and_has_its_own_copy() {
    let (world, tab) = ann();
    world.server.script("/me", [ok(), status(503)]);
    let answers = ["acme", "globex", "acme"].map(|tenant| tab.fetch(ask("/me").header("authorization", tenant)));
    assert_eq!(answers, ["200", "503", "200 cache"]);
}

#[test]
fn nothing_is_saved_for_nobody_or_when_user_throws() {
    for user in [Ok(json!(null)), Err("bug")] {
        let (world, tab) = ann();
        tab.define("fn:user", move |_| user.clone());
        assert_eq!(tab.fetch(ask("/me").policy(json!({ "auth": false }))), "200");
        assert_eq!(tab.heard("storage", "reason"), ["no-user"]);
        assert!(world.storage.labels().is_empty());
    }
}

#[test]
fn neither_a_retry_nor_a_queued_call_is_sent_for_the_next_user() {
    let (world, tab) = ann();
    world.server.script("/one", [status(503)]);
    let calls = [tab.start("PUT /one"), tab.start("POST /one")];
    world.wait(5.0);
    tab.sign_in("bob");
    assert_eq!(gists(&calls), ["user-changed"; 2]);
    assert_eq!([calls[0].end().outcome, calls[1].end().outcome], ["unknown", "not-sent"]);
    assert_eq!(world.server.headers("authorization"), ["Bearer ann"]);
}

#[test]
fn after_a_change_in_flight_a_read_fails_unsaved_and_a_write_still_reports() {
    let (world, tab) = ann();
    let calls = [tab.start(ask("/me").policy(json!({ "fallback": "discard" }))), tab.start("POST /pay")];
    world.wait(5.0);
    tab.sign_in("bob");
    assert_eq!(gists(&calls), ["user-changed", "200"]);
    assert!(world.storage.labels().is_empty());
}

#[test]
fn forget_drops_one_users_copies_in_every_tab() {
    let (world, first) = ann();
    first.fetch("/me");
    first.sign_in("bob");
    first.fetch("/me");
    world.server.script("/me", [status(503)]);
    tab_of(&world, "bob").forget("ann");
    assert_eq!(first.fetch("/me"), "200 cache");
    first.sign_in("ann");
    assert_eq!(first.fetch("/me"), "503");
    assert_eq!(world.storage.labels().len(), 1);
}

#[test]
fn a_tab_that_lags_behind_a_sign_in_saves_nothing_and_sends_nothing_queued() {
    let (world, lagging) = ann();
    let other = tab_of(&world, "ann");
    other.fetch("/a");
    world.server.script("/one", [ok().after(500.0)]);
    let queued = lagging.start_many(2, "POST /one");
    world.wait(100.0);
    other.sign_in("bob");
    other.fetch("/a");
    assert_eq!(gists(&queued), ["200", "user-changed"]);
    lagging.fetch("/me");
    assert!(world.storage.labels().is_empty());
    lagging.sign_in("bob");
    lagging.fetch("/me");
    assert_eq!(world.storage.labels().len(), 1);
}

#[test]
fn a_call_never_leaves_with_the_token_of_a_user_who_came_and_went() {
    let (world, tab) = ann();
    let (user, timeline) = (tab.user.clone(), world.timeline.clone());
    tab.configure(json!({ "user": "fn:user", "auth": { "token": "fn:slow" } }));
    tab.define_async("fn:slow", move |_| {
        let (token, later) = (user.borrow().clone(), timeline.sleep(100.0));
        async {
            later.await;
            Ok(token)
        }
    });
    let call = tab.start("POST /pay");
    tab.sign_in("bob");
    world.wait(50.0);
    tab.sign_in("ann");
    assert_eq!((&*call.end().gist, world.server.count()), ("user-changed", 0));
}

/// A `token()` that looks at the account half way through its second.
fn with_late_token(world: &Rc<World>, tab: &Tab) {
    let (user, timeline) = (tab.user.clone(), world.timeline.clone());
    tab.configure(json!({ "user": "fn:user", "auth": { "token": "fn:late" } }));
    tab.define_async("fn:late", move |_| {
        let (user, timeline) = (user.clone(), timeline.clone());
        async move {
            timeline.sleep(500.0).await;
            let token = user.borrow().clone();
            timeline.sleep(500.0).await;
            Ok(token)
        }
    });
}

fn visit(world: &World, tab: &Tab, visitor: &str) {
    world.wait(350.0);
    tab.sign_in(visitor);
    world.wait(300.0);
    tab.sign_in("ann");
    world.wait(350.0);
}

#[test]
fn a_token_is_asked_for_again_if_the_user_went_and_came_back_while_it_was_pending() {
    let (world, tab) = ann();
    with_late_token(&world, &tab);
    let call = tab.start("POST /pay");
    visit(&world, &tab, "bob");
    assert_eq!(call.end(), "200");
    assert_eq!(world.server.headers("authorization"), ["Bearer ann"]);

    let call = tab.start("POST /pay");
    visit(&world, &tab, "bob");
    visit(&world, &tab, "eve");
    assert_eq!((&*call.end().gist, world.server.count()), ("user-changed", 1));
    assert_eq!(tab.heard("refused", "code"), ["user-changed"]);
}

#[test]
fn a_copy_is_not_found_by_the_token_of_a_user_who_came_and_went() {
    let (world, tab) = ann();
    let read = ask("/feed").policy(json!({ "stale": { "scope": "public", "freshFor": "1h" } }));
    with_late_token(&world, &tab);
    tab.sign_in("bob");
    tab.fetch(read.clone());
    tab.sign_in("ann");
    let call = tab.start(read);
    visit(&world, &tab, "bob");
    assert_eq!(call.end(), "200");
    assert_eq!(world.server.headers("authorization"), ["Bearer bob", "Bearer ann"]);
}

#[test]
fn a_read_made_before_the_session_has_loaded_passes_to_the_first_user_but_a_write_does_not() {
    let (world, tab) = ann();
    tab.sign_in(json!(null));
    world.server.script("/one", [ok().after(500.0)]);
    let saved = ask("/one").policy(json!({ "stale": { "scope": "public" } }));
    let calls = [tab.start("/one"), tab.start(saved), tab.start("POST /one")];
    world.wait(100.0);
    tab.sign_in("ann");
    assert_eq!(gists(&calls), ["200", "200", "user-changed"]);
    assert_eq!(world.server.log()[1].header("authorization"), Some("Bearer ann"));
    assert!(world.storage.labels().is_empty());
}

#[test]
fn such_a_read_does_not_pass_on_to_a_second_user() {
    for next in [json!("bob"), json!(null)] {
        let (world, tab) = ann();
        tab.sign_in(json!(null));
        world.server.script("/one", [ok().after(500.0)]);
        let calls = tab.start_many(2, "/one");
        world.wait(100.0);
        tab.sign_in("ann");
        world.wait(600.0);
        tab.sign_in(next);
        assert_eq!(gists(&calls), ["200", "user-changed"]);
    }
}

fn with_cookies(world: &Rc<World>, base_url: &str, user: &str) -> Tab {
    let tab = world.tab(json!({ "user": "fn:user", "baseUrl": base_url }));
    tab.sign_in(user);
    tab.fetch("/a");
    tab
}

#[test]
fn a_tab_that_lags_sends_no_new_write_with_the_next_users_cookies() {
    let world = World::new(Rc::default(), 1);
    let (lagging, other) = (with_cookies(&world, "/", "ann"), with_cookies(&world, "/", "bob"));
    let refused = lagging.fetch("POST /pay");
    assert_eq!((&*refused.gist, refused.outcome), ("user-changed", "not-sent"));
    assert_eq!(lagging.fetch(ask("POST https://pay.example/").option("credentials", "include")), "user-changed");
    assert_eq!(lagging.fetch("POST https://pay.example/"), "200");
    lagging.configure(json!({ "user": "fn:user", "auth": { "token": "fn:token" } }));
    for (token, gist) in [(json!("of ann"), "200"), (json!(null), "user-changed")] {
        lagging.define("fn:token", move |_| Ok(token.clone()));
        assert_eq!(lagging.fetch("POST /pay"), gist);
    }
    // It can still find out who is there, and sign in.
    assert_eq!(lagging.fetch("/me"), "200");
    assert_eq!(lagging.fetch(ask("POST /sign-in").policy(json!({ "auth": false }))), "200");
    // After a sign-out, the server's own 401 is what the app expects.
    other.sign_in(json!(null));
    other.fetch("/a");
    assert_eq!(lagging.fetch("POST /pay"), "200");
}

#[test]
fn clients_of_different_apis_do_not_take_each_others_users_for_a_sign_in() {
    let world = World::new(Rc::default(), 1);
    let shop = with_cookies(&world, "/", "42");
    let _chat = with_cookies(&world, "https://chat.example", "ann@example.com");
    assert_eq!(shop.fetch("POST /pay"), "200");
    assert!(!shop.client.signed_in().1 && shop.warnings().is_empty());

    let _same_api = with_cookies(&world, "/", "ann@example.com");
    assert!(shop.client.signed_in().1 && shop.client.signed_in().1);
    assert!(matches!(&shop.warnings()[..], [only] if only.contains("need a name each")));
}

#[test]
fn a_tab_that_lags_behind_a_sign_in_serves_public_copies_and_none_of_its_users() {
    let (world, tab) = ann();
    let public = ask("/news").policy(json!({ "stale": { "scope": "public" }, "retry": false }));
    gists(&[tab.start("/me"), tab.start(public.clone())]);
    world.wait(50.0);
    tab_of(&world, "bob").fetch("/other");
    world.server.handle(|_| reset());
    assert_eq!([tab.fetch("/me"), tab.fetch(public)], ["network", "200 cache"]);
}

#[test]
fn the_copies_listed_are_the_unexpired_ones_that_are_public_or_the_users_own() {
    let (world, tab) = ann();
    let saving = |path, scope, age| ask(path).policy(json!({ "stale": { "scope": scope, "maxAge": age } }));
    tab.fetch("/me");
    tab.fetch(ask("/held").policy(json!({ "stale": { "scope": "public", "storage": "memory" } })));
    tab.sign_in("bob");
    for read in [saving("/own", "user", HOUR), saving("/news", "public", HOUR), saving("/old", "public", 50.0)] {
        tab.fetch(read);
    }
    world.wait(SECOND);
    let listed = Rc::new(RefCell::new(BTreeSet::new()));
    let list = listed.clone();
    world.spawn(
        None,
        tab.client.list_copies(move |label| _ = list.borrow_mut().insert(label.resource.replace(ORIGIN, ""))),
    );
    world.finish();
    assert_eq!(Vec::from_iter(listed.take()), ["/held", "/news", "/own"]);
}

#[test]
fn a_call_that_waited_for_the_core_belongs_to_whoever_made_it() {
    let cases = [("POST /a", Some("ann"), "200"), ("POST /a", Some("bob"), "user-changed"), ("/a", None, "200")];
    for (line, maker, gist) in cases {
        assert_eq!(ann().1.fetch(Ask { earlier: Some((50.0, maker)), ..ask(line) }), gist);
    }
    let (world, tab) = ann();
    let read = tab.start(Ask { earlier: Some((50.0, None)), ..ask("/a") });
    world.wait(5.0);
    tab.sign_in("bob");
    assert_eq!(read.end(), "user-changed");
}

#[test]
fn the_client_knows_when_user_is_on_the_stack() {
    let (_, tab) = ann();
    let client = Rc::downgrade(&tab.client);
    tab.define("fn:user", move |_| Ok(json!(client.upgrade().unwrap().is_asking_user().to_string())));
    assert_eq!((tab.client.signed_in().0.as_deref(), tab.client.is_asking_user()), (Some("true"), false));
}

#[test]
fn a_public_copy_found_by_a_users_token_is_not_served_once_they_have_left() {
    let (world, tab) = ann();
    world.server.script("/a", [ok(), ok().after(5.0 * SECOND)]);
    let read = ask("/a").policy(json!({ "stale": { "scope": "public" } }));
    tab.fetch(read.clone());
    let call = tab.start(read);
    world.wait(SECOND);
    tab.sign_in(Json::Null);
    assert_eq!(call.end(), "user-changed");
}
