use crate::prelude::*;

fn attempts(policy: Json, ask: impl Into<Ask>, step: Step) -> u32 {
    let (world, tab) = with_policy(policy);
    world.server.script("/a", [step]);
    let attempts = tab.fetch(ask).attempts;
    assert_eq!(attempts as usize, world.server.count());
    world.assert_at_rest();
    attempts
}

#[test]
fn only_the_passing_statuses_are_retried() {
    let retried: Vec<_> = (200..600).filter(|code| attempts(json!({}), "/a", status(*code)) > 1).collect();
    assert_eq!(retried, [408, 429, 500, 502, 503, 504]);
}

#[test]
fn a_broken_connection_and_a_bad_body_are_retried() {
    for step in [reset(), ok().flow(Flow::Cut), ok().flow(Flow::Stalls), ok().text("<html>")] {
        assert_eq!(attempts(json!({ "timeout": { "idle": 100 } }), ask("/a").json(), step), 3);
    }
}

#[test]
fn when_retries_run_out_the_caller_gets_the_last_result() {
    let (world, tab) = with_policy(json!({ "breaker": false }));
    world.server.script("/a", [reset(), status(500), status(503)]);
    let answer = tab.fetch("/a");
    assert_eq!((&*answer.gist, answer.data), ("503", json!(3)));
    assert_eq!(tab.fetch(ask("/a").json()), "http");
    world.server.script("/a", [status(503), ok().text("<html>")]);
    assert_eq!(tab.fetch(ask("/a").json()), "invalid-body");
}

#[test]
fn the_backoff_doubles_up_to_its_cap() {
    let (world, tab) =
        with_policy(json!({ "retry": { "attempts": 6, "maxDelay": 500, "jitter": 0 }, "breaker": false }));
    world.server.script("/a", [status(503).after(0.0)]);
    tab.fetch("/a");
    assert_eq!(world.server.times(), [0.0, 100.0, 300.0, 700.0, 1200.0, 1700.0]);
}

#[test]
fn jitter_spreads_the_waits_over_their_whole_range() {
    let (world, tab) = with_policy(json!({ "retry": { "attempts": 2, "budget": false }, "breaker": false }));
    world.server.script("/a", [status(503)]);
    tab.fetch_many(300, "/a");
    let mut tenths = [0; 6];
    for delay in tab.heard("retry", "delay") {
        tenths[((delay.as_f64().unwrap() - 70.0) / 10.0).floor() as i64 as usize] += 1;
    }
    assert!(tenths.iter().all(|count| (30..=70).contains(count)), "{tenths:?}");
}

#[test]
fn the_statuses_can_be_chosen() {
    let policy = json!({ "retry": { "statuses": [404] } });
    assert_eq!(attempts(policy.clone(), "/a", status(404)), 3);
    assert_eq!(attempts(policy.clone(), "/a", status(503)), 1);
    assert_eq!(attempts(policy, "/a", reset()), 3);
}

#[test]
fn when_overrules_the_table_but_cannot_make_a_write_safe() {
    let (world, tab) = with_policy(json!({ "retry": { "when": "fn:when" } }));
    tab.define("fn:when", |outcome| Ok(json!(outcome["status"] == 404 && outcome["attempt"] == 1)));
    world.server.script("/missing", [status(404)]);
    world.server.script("/down", [status(503)]);
    assert_eq!(["/missing", "/down", "POST /missing"].map(|line| tab.fetch(line).attempts), [2, 1, 1]);
}

#[test]
fn a_when_that_throws_leaves_the_table_in_force_and_is_reported() {
    let (world, tab) = with_policy(json!({ "retry": { "when": "fn:when" } }));
    tab.define("fn:when", |_| Err("bug"));
    world.server.script("/a", [status(503), ok()]);
    assert_eq!(tab.fetch("/a"), "200");
    assert!(tab.warnings()[0].contains("retry.when"));
}

#[test]
fn a_retry_that_is_refused_gives_the_last_real_result() {
    let (world, tab) = with_policy(json!({ "dependency": "api" }));
    world.server.script("/a", [status(503)]);
    let call = tab.start("/a");
    world.wait(20.0);
    tab.client.isolate("api").unwrap();
    assert_eq!((&*call.end().gist, call.end().data), ("503", json!(1)));
}

#[test]
fn data_is_the_schemas_output_and_a_failure_of_it_is_not_retried() {
    let (_, tab) = open(json!({}));
    tab.define("fn:schema", |data| if data == 1 { Ok(json!("one")) } else { Err("not one") });
    assert_eq!(tab.fetch(ask("/a").schema("fn:schema")).data, "one");
    let error = tab.fetch(ask("/a").schema("fn:schema"));
    assert_eq!((&*error.gist, error.attempts), ("invalid-body", 1));
}

#[test]
fn an_empty_body_is_not_a_bad_one() {
    assert_eq!(attempts(json!({}), ask("/a").json(), status(204).text("")), 1);
}

#[test]
fn a_retry_is_waited_for_only_if_the_breaker_will_by_then_admit_it() {
    for (cool_down, gist, took) in [(50, "200", 120.0), (500, "503", 10.0)] {
        let breaker = json!({ "failures": 1, "coolDown": cool_down });
        let (world, tab) = with_policy(json!({ "retry": { "jitter": 0 }, "breaker": breaker }));
        world.channel.lacks_locks.set(true);
        world.server.script("/a", [status(503), ok()]);
        let answer = tab.fetch("/a");
        assert_eq!((&*answer.gist, answer.took), (gist, took));
    }
}
