use crate::prelude::*;
use std::rc::Rc;

fn failing(breaker: Json) -> (Rc<World>, Tab) {
    let (world, tab) = with_policy(json!({ "retry": false, "breaker": breaker }));
    world.server.script("/a", [status(500)]);
    (world, tab)
}

/// Open, with its cool-down just over.
fn due_for_a_probe() -> (Rc<World>, Tab) {
    let (world, tab) = failing(json!({}));
    tab.fetch_many(5, "/a");
    world.wait(SECOND);
    world.server.clear_log();
    (world, tab)
}

#[test]
fn five_failures_in_a_row_open_it_for_that_route_alone() {
    let (world, tab) = failing(json!({}));
    let refused = tab.fetch_many(6, "/a").pop().unwrap();
    assert_eq!((&*refused.gist, refused.outcome, refused.took), ("circuit-open", "not-sent", 0.0));
    assert!((700.0..=1000.0).contains(&refused.retry_after.unwrap()));
    assert_eq!(world.server.count(), 5);
    assert_eq!(tab.fetch("/b"), "200");
}

#[test]
fn timeouts_broken_connections_bad_bodies_and_5xx_count_but_4xx_do_not() {
    let counted = [hang(), reset(), ok().text("<"), ok().flow(Flow::Stalls), status(501)].map(|step| (step, "open"));
    for (step, state) in counted.into_iter().chain([404, 408, 429].map(|code| (status(code), "closed"))) {
        let (world, tab) = failing(json!({}));
        world.server.script("/a", [step]);
        tab.fetch_many(5, ask("/a").json());
        assert_eq!(tab.metrics("/a")["breaker"], state);
    }
}

#[test]
fn a_success_ends_the_run() {
    let (world, tab) = failing(json!({ "failures": 3 }));
    world.server.script("/a", [status(500), status(500), ok(), status(500)]);
    tab.fetch_many(10, "/a");
    assert_eq!(world.server.count(), 6);
}

#[test]
fn the_failure_rate_opens_it_once_enough_calls_were_seen_within_the_window() {
    for (gap, sent) in [(0.0, 10), (2.0 * SECOND, 30)] {
        let (world, tab) = with_policy(json!({
            "retry": false,
            "breaker": { "failureRate": 0.5, "minCalls": 10, "window": "5s" },
        }));
        world.server.handle(|request| if request.number % 2 == 0 { status(500) } else { ok() });
        for _ in 0..30 {
            tab.fetch("/a");
            world.wait(gap);
        }
        assert_eq!(world.server.count(), sent);
    }
}

#[test]
fn a_flaky_server_is_not_cut_off_but_is_when_it_dies() {
    let (mut answered, calls) = (0, 500);
    for seed in 0..20 {
        let (world, tab) = open(json!({}));
        let mut rng = fastrand::Rng::with_seed(seed);
        world.server.handle(move |_| if rng.f64() < 0.3 { status(503) } else { ok() });
        for _ in 0..calls {
            answered += usize::from(tab.fetch("/a") == "200");
            world.wait(50.0);
        }
        world.server.script("/a", [reset()]);
        world.server.clear_log();
        assert_eq!(tab.fetch_many(30, "/a")[29], "circuit-open");
        assert!(world.server.count() <= 20, "seed {seed}: {}", world.server.count());
    }
    assert!(answered * 100 >= 96 * 20 * calls, "{answered}");
}

#[test]
fn half_open_admits_one_probe_whose_success_closes_it() {
    let (world, tab) = due_for_a_probe();
    world.server.script("/a", [ok()]);
    let results = gists(&tab.start_many(20, "/a"));
    assert_eq!((&*results[0], world.server.count()), ("200", 1));
    assert_eq!(results[1..], ["circuit-open"; 19]);
    assert_eq!(gists(&tab.start_many(3, "/a")), ["200"; 3]);
    assert_eq!(tab.heard("breaker", "state"), ["open", "half-open", "closed"]);
}

#[test]
fn a_probe_that_is_aborted_decides_nothing_and_frees_the_turn() {
    let (world, tab) = due_for_a_probe();
    world.server.script("/a", [hang(), ok()]);
    let probe = tab.start("/a");
    world.wait(50.0);
    probe.abort();
    world.assert_at_rest();
    assert_eq!(tab.metrics("/a")["breaker"], "half-open");
    assert_eq!(tab.fetch("/a"), "200");
}

#[test]
fn a_result_from_before_a_change_of_state_does_not_undo_it() {
    let (world, tab) = failing(json!({ "failures": 1 }));
    world.server.script("/a", [ok().after(100.0), status(500).after(2.0 * SECOND), status(500), ok()]);
    let calls = tab.start_many(3, "/a");
    calls[0].end();
    assert_eq!(tab.metrics("/a")["breaker"], "open");
    world.wait(SECOND);
    tab.fetch("/a");
    calls[1].end();
    assert_eq!(tab.metrics("/a")["breaker"], "closed");
}

#[test]
fn the_cool_down_grows_to_a_quarter_of_the_outage_up_to_its_cap() {
    let (world, tab) = failing(json!({}));
    while world.now() < 5.0 * MINUTE {
        world.wait(tab.fetch("/a").retry_after.map_or(0.0, |wait| wait + 1.0));
    }
    let openings: Vec<_> = tab.events("breaker").into_iter().filter(|event| event["state"] == "open").collect();
    assert!(openings.len() > 20);
    for opening in openings {
        let longest = ((opening["at"].as_f64().unwrap() - 50.0) / 4.0).clamp(SECOND, 30.0 * SECOND);
        assert!((longest * 0.7..=longest).contains(&opening["retryAfter"].as_f64().unwrap()), "{opening}");
    }
}

#[test]
fn an_outage_that_nobody_probes_for_a_minute_lapses() {
    let (world, tab) = due_for_a_probe();
    world.server.script("/a", [ok()]);
    world.wait(MINUTE);
    assert_eq!(gists(&tab.start_many(3, "/a")), ["200"; 3]);
}

#[test]
fn it_is_asked_again_after_a_wait_in_the_queue() {
    let (world, tab) = failing(json!({ "failures": 2 }));
    let results = gists(&tab.start_many(4, ask("/a").policy(json!({ "bulkhead": { "limit": 1 } }))));
    assert_eq!(results, ["500", "500", "circuit-open", "circuit-open"]);
    world.assert_at_rest();
}

#[test]
fn isolate_holds_it_open_until_reset() {
    let (world, tab) = open(json!({}));
    tab.client.isolate("/a").unwrap();
    world.wait(DAY);
    assert_eq!(tab.fetch("/a"), "circuit-open");
    tab.client.reset("/a").unwrap();
    assert_eq!(tab.fetch("/a"), "200");
}

#[test]
fn it_can_be_turned_off() {
    assert_eq!(failing(json!(false)).1.fetch_many(50, "/a")[49], "500");
}

#[test]
fn an_outage_prints_one_warning_unless_someone_listens() {
    let (world, listening) = failing(json!({}));
    let deaf = Tab::new(&world, json!({ "name": "deaf" })).unwrap();
    for _ in 0..10 {
        listening.fetch("/a");
        deaf.fetch("/a");
        world.wait(SECOND);
    }
    assert_eq!([listening.warnings().len(), deaf.warnings().len()], [0, 1]);
}

#[test]
fn a_probe_that_hangs_makes_way_for_the_next() {
    let (world, tab) = due_for_a_probe();
    world.server.script("/a", [hang(), ok()]);
    let hung = tab.start("/a");
    world.wait(4.9 * SECOND);
    assert_eq!(tab.fetch("/a"), "circuit-open");
    world.wait(1.7 * SECOND);
    assert_eq!(tab.fetch("/a"), "200");
    assert_eq!(hung.end(), "timeout");
    assert_eq!(tab.metrics("/a")["breaker"], "closed");
}

#[test]
fn a_probe_has_five_seconds_however_short_its_attempt_limit() {
    let (world, tab) = due_for_a_probe();
    world.server.script("/a", [hang(), ok()]);
    let _hung = tab.start(ask("/a").policy(json!({ "timeout": { "attempt": "1s" }, "retry": false })));
    world.wait(4.9 * SECOND);
    assert_eq!(tab.heard("breaker", "state"), ["open", "half-open"]);
    world.wait(0.2 * SECOND);
    assert_eq!(tab.heard("breaker", "state"), ["open", "half-open", "open"]);
}

#[test]
fn a_probe_that_hangs_offline_makes_way_and_does_not_count() {
    let (world, tab) = due_for_a_probe();
    world.server.script("/a", [hang()]);
    let first = tab.start("/a");
    world.wait(SECOND);
    world.is_offline.set(true);
    world.wait(4.1 * SECOND);
    world.is_offline.set(false);
    tab.start("/a");
    world.wait(10.0);
    first.abort();
    assert_eq!(tab.fetch("/a"), "circuit-open");
    assert_eq!(world.server.count(), 2);
    assert_eq!(tab.heard("breaker", "state"), ["open", "half-open"]);
}

#[test]
fn a_slow_probe_still_gets_its_answer_and_closes_the_breaker() {
    let (world, tab) = due_for_a_probe();
    world.server.script("/a", [ok().after(20.0 * SECOND)]);
    assert_eq!(tab.fetch("/a"), "200");
    assert_eq!(tab.heard("breaker", "state"), ["open", "half-open", "open", "closed"]);
}

#[test]
fn a_long_poll_that_probes_an_origin_does_not_keep_its_other_routes_refused() {
    let (world, tab) = with_policy(json!({ "retry": false }));
    for route in ["/a", "/b", "/c", "/d", "/e"] {
        world.server.script(route, [status(503)]);
        tab.fetch(route);
    }
    world.wait(SECOND);
    world.server.script("/poll", [ok().after(60.0 * SECOND)]);
    let poll = tab.start(ask("/poll").policy(json!({ "timeout": false })));
    world.wait(SECOND);
    assert_eq!(tab.fetch("/ping"), "circuit-open");
    world.wait(5.6 * SECOND);
    assert_eq!(tab.fetch("/ping"), "200");
    assert_eq!(poll.end(), "200");
}

#[test]
fn after_a_reset_failures_are_counted_afresh_but_a_look_at_the_state_forgets_none() {
    let (world, tab) = with_policy(json!({ "retry": false, "breaker": { "failures": 2 } }));
    world.server.script("/a", [status(500)]);
    for _ in 0..2 {
        assert_eq!(tab.fetch("/a"), "500");
        assert_eq!(tab.metrics("/a")["breaker"], "closed");
        assert_eq!(tab.fetch_many(2, "/a"), ["500", "circuit-open"]);
        tab.client.reset("/a").unwrap();
    }
}

#[test]
fn even_a_probe_with_no_time_limit_makes_way() {
    let (world, tab) = due_for_a_probe();
    world.server.script("/a", [hang(), ok()]);
    let _hung = tab.start(ask("/a").policy(json!({ "timeout": false })));
    world.wait(40.0 * SECOND);
    assert_eq!(tab.fetch("/a"), "200");
}

#[test]
fn an_open_breaker_refuses_at_once_a_call_that_would_have_to_queue() {
    let (world, tab) = failing(json!({ "failures": 1 }));
    let paced = ask("/a").policy(json!({ "rateLimit": { "calls": 1, "per": 500 } }));
    let refused = tab.fetch_many(2, paced).pop().unwrap();
    assert_eq!((&*refused.gist, refused.took, world.server.count()), ("circuit-open", 0.0, 1));
}

#[test]
fn a_request_that_had_only_the_end_of_its_deadline_does_not_count_as_a_hang() {
    for (queued_for, state) in [(400.0, "open"), (600.0, "closed")] {
        let policy = json!({ "timeout": { "total": "1s" }, "bulkhead": { "limit": 1 }, "breaker": { "failures": 1 } });
        let (world, tab) = with_policy(policy);
        world.server.script("/a", [ok().after(queued_for), hang()]);
        gists(&tab.start_many(2, "/a"));
        assert_eq!(tab.metrics("/a")["breaker"], state);
    }
}

#[test]
fn the_late_success_of_a_probe_does_not_end_a_later_outage() {
    let (world, tab) = failing(json!({}));
    world.wait(MINUTE);
    tab.fetch_many(5, "/a");
    world.wait(SECOND);
    world.server.script("/a", [ok().after(9.0 * SECOND), status(500)]);
    let probe = tab.start("/a");
    world.wait(8.5 * SECOND);
    tab.client.reset("/a").unwrap();
    tab.fetch_many(5, "/a");
    assert_eq!((&*probe.end().gist, &*tab.fetch("/a").gist), ("200", "circuit-open"));
}

#[test]
fn the_late_failure_of_a_probe_does_not_count_again() {
    let (world, tab) = due_for_a_probe();
    world.server.script("/a", [status(500).after(9.0 * SECOND), ok()]);
    assert_eq!(tab.fetch_many(2, "/a"), ["500", "200"]);
}

#[test]
fn reset_forgets_the_failures_so_far_even_when_it_is_closed() {
    let (_, tab) = failing(json!({}));
    tab.fetch_many(4, "/a");
    tab.client.reset("/a").unwrap();
    assert_eq!(tab.fetch_many(2, "/a"), ["500"; 2]);
}

#[test]
fn by_default_the_failure_rate_is_that_of_the_last_30_seconds() {
    for (gap, state) in [(1.4, "open"), (1.7, "closed")] {
        let (world, tab) = failing(json!({ "failures": 1000 }));
        for _ in 0..20 {
            world.wait(gap * SECOND);
            tab.fetch("/a");
        }
        assert_eq!(tab.metrics("/a")["breaker"], state);
    }
}
