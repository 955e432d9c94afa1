use crate::prelude::*;
use std::{future::pending, rc::Rc};

fn down(fallback: Json) -> (Rc<World>, Tab) {
    let (world, tab) = with_policy(json!({ "retry": false, "fallback": fallback }));
    world.server.script("/a", [status(503)]);
    (world, tab)
}

#[test]
fn every_form_of_fallback_answers_and_is_marked() {
    let forms = [
        (json!({ "json": { "hits": [] } }), "200 fallback", json!({ "hits": [] })),
        (json!({ "url": "/spare" }), "200 fallback", json!(2)),
        (json!("discard"), "204 fallback", json!(null)),
        (json!("fn:echo"), "200 fallback", json!("http")),
    ];
    for (fallback, gist, data) in forms {
        for read in [ask("/a"), ask("/a").json()] {
            let (world, tab) = down(fallback.clone());
            tab.define("fn:echo", Ok);
            let answer = tab.fetch(read);
            assert_eq!((&*answer.gist, &answer.data, answer.code), (gist, &data, Some("http")));
            assert_eq!(tab.heard("degraded", "source"), ["fallback"]);
            world.assert_at_rest();
        }
    }
}

#[test]
fn a_list_is_tried_in_order_and_each_has_three_seconds() {
    let (world, tab) = down(
        json!([{ "url": "/gone" }, { "url": "/hung" }, "fn:throw", "fn:pass", "fn:hang", { "json": 7 }, "discard"]),
    );
    world.server.script("/gone", [status(404)]);
    world.server.script("/hung", [hang()]);
    tab.define("fn:throw", |_| Err("bug"));
    tab.define("fn:pass", |_| Ok(json!(null)));
    tab.define_async("fn:hang", |_| pending());
    let answer = tab.fetch("/a");
    assert_eq!((answer.data, answer.took), (json!(7), 6020.0));
    assert_eq!(tab.warnings(), ["a fallback function failed", "a fallback did not finish within 3 s"]);
    world.assert_at_rest();
}

#[test]
fn when_every_fallback_fails_the_caller_gets_the_first_failure() {
    let (world, tab) = down(json!({ "url": "/a" }));
    let answer = tab.fetch("/a");
    assert_eq!((&*answer.gist, answer.data, world.server.count()), ("503", json!(1), 2));
}

#[test]
fn a_final_4xx_gets_no_fallback() {
    let (world, tab) = down(json!("discard"));
    world.server.script("/a", [status(404)]);
    assert_eq!([tab.fetch("/a"), tab.fetch(ask("/a").json())], ["404", "http"]);
}

#[test]
fn a_saved_copy_comes_before_a_fallback() {
    let (world, tab) = with_policy(json!({ "stale": { "scope": "public" }, "fallback": "discard" }));
    world.server.script("/a", [ok(), reset()]);
    assert_eq!(["/a", "/a", "/a?new"].map(|line| tab.fetch(line)), ["200", "200 cache", "204 fallback"]);
}

#[test]
fn a_fallback_still_answers_after_the_deadline() {
    let (world, tab) = down(json!({ "url": "/spare" }));
    world.server.script("/a", [hang()]);
    let answer = tab.fetch("/a");
    assert_eq!((&*answer.gist, answer.took, answer.code), ("200 fallback", 30_010.0, Some("timeout")));
}

#[test]
fn a_fallback_url_is_fetched_although_its_dependency_and_origin_are_cut_off() {
    let (_, tab) = with_policy(json!({ "dependency": "api", "fallback": { "url": "/spare" } }));
    tab.client.isolate("api").unwrap();
    tab.client.isolate(ORIGIN).unwrap();
    assert_eq!(tab.fetch("/a"), "200 fallback");
}

#[test]
fn a_general_fallback_never_makes_a_failed_write_look_done() {
    let endpoints = json!({ "/*": { "fallback": "discard" }, "POST /track": { "fallback": "discard" } });
    let (world, tab) = open(json!({ "defaults": { "fallback": "discard" }, "endpoints": endpoints }));
    world.server.handle(|_| reset());
    assert_eq!(tab.fetch("POST /pay"), "network");
    for write in [ask("POST /track"), ask("POST /pay").policy(json!({ "fallback": "discard" }))] {
        let answer = tab.fetch(write);
        assert_eq!((&*answer.gist, answer.outcome), ("204 fallback", "unknown"));
    }
}

#[test]
fn a_rule_that_names_no_method_can_still_turn_fallback_and_latest_off_for_a_write() {
    let [on, off] = [json!({ "fallback": "discard", "latest": true }), json!({ "fallback": false, "latest": false })];
    let (world, tab) = open(json!({ "endpoints": { "POST /*": on, "/pay": off } }));
    world.server.handle(|_| status(503));
    assert_eq!(gists(&tab.start_many(2, "POST /pay")), ["503", "503"]);
    assert_eq!(gists(&tab.start_many(2, "POST /track")), ["replaced", "204 fallback"]);
}

#[test]
fn a_calls_headers_follow_it_to_a_fallback_on_its_own_origin_only() {
    let (world, tab) = down(json!([{ "url": "/a" }, { "url": "https://cdn.example/spare" }]));
    tab.fetch(ask("/a").header("x-secret", "1"));
    assert_eq!(world.server.headers("x-secret"), ["1", "1", "-"]);
}

#[test]
fn a_fallback_must_pass_the_schema() {
    let (_, tab) = down(json!([{ "json": "text" }, { "json": 7 }]));
    tab.define("fn:number", |data| if data.is_number() { Ok(data) } else { Err("not a number") });
    assert_eq!(tab.fetch(ask("/a").schema("fn:number")).data, 7);
}

#[test]
fn a_fallback_url_gets_the_token_only_if_neither_the_call_nor_its_own_rule_opts_out() {
    for (of_call, of_rule, sent) in [(true, true, "Bearer ann"), (false, true, "-"), (true, false, "-")] {
        let endpoints =
            json!({ "/a": { "auth": of_call, "fallback": { "url": "/spare" } }, "/spare": { "auth": of_rule } });
        let (world, tab) = open(json!({ "auth": { "token": "fn:user" }, "endpoints": endpoints }));
        tab.sign_in("ann");
        world.server.script("/a", [status(503)]);
        assert_eq!(tab.fetch("/a"), "200 fallback");
        assert_eq!(world.server.headers("authorization").last().unwrap(), sent);
    }
}

#[test]
fn a_fallback_url_gets_no_header_that_was_about_the_failed_request() {
    let (world, tab) = with_policy(json!({ "retry": false }));
    world.server.script("/a", [status(503)]);
    let write = ask("POST /a").header("if-match", "1").header("idempotency-key", "k").header("accept", "*/*");
    tab.fetch(write.policy(json!({ "idempotencyKey": true, "fallback": { "url": "/spare" } })));
    assert_eq!(world.server.log()[1].headers, [("accept".to_owned(), "*/*".to_owned())]);
}
