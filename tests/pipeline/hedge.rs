use crate::prelude::*;

fn hedged(steps: impl IntoIterator<Item = Step>) -> (std::rc::Rc<World>, Tab) {
    let (world, tab) = with_policy(json!({ "hedge": { "after": 100 }, "retry": false }));
    world.server.script("/a", steps);
    (world, tab)
}

#[test]
fn the_first_good_answer_wins_and_the_loser_is_aborted() {
    for (steps, winner, took) in [([hang(), ok()], 2, 110.0), ([ok().after(150.0), hang()], 1, 150.0)] {
        let (world, tab) = hedged(steps);
        let answer = tab.fetch("/a");
        assert_eq!((answer.data, answer.took, answer.attempts), (json!(winner), took, 2));
        assert!(world.server.log()[1].bypasses_cache);
        world.assert_at_rest();
    }
}

#[test]
fn an_error_does_not_win_while_the_other_may_succeed() {
    for steps in [[ok().after(500.0), status(503)], [reset().after(150.0), ok().after(400.0)]] {
        let answer = hedged(steps).1.fetch("/a");
        assert_eq!((&*answer.gist, answer.took), ("200", 500.0));
    }
}

#[test]
fn a_write_is_never_hedged() {
    assert_eq!(hedged([ok().after(500.0)]).1.fetch("PUT /a").attempts, 1);
}

#[test]
fn hedges_add_at_most_a_tenth() {
    let (world, tab) = hedged([ok().after(500.0)]);
    tab.fetch_many(100, "/a");
    assert_eq!(world.server.count(), 110);
}

#[test]
fn a_dependency_that_is_failing_paused_or_queueing_gets_no_hedge() {
    let paused = status(429).header("retry-after", "1");
    for (other, limit) in [(status(500), 2), (paused, 2), (ok(), 1)] {
        let (_, tab) = hedged([ok().after(500.0), other]);
        gists(&tab.start_many(2, ask("/a").policy(json!({ "bulkhead": { "limit": limit } }))));
        assert!(tab.events("hedge").is_empty());
    }
}

#[test]
fn the_learned_delay_stays_below_the_tail_however_common_that_is() {
    for share_slow in [0.04, 0.3, 0.6] {
        let (world, tab) = with_policy(json!({ "hedge": true }));
        let mut rng = fastrand::Rng::with_seed(1);
        world.server.handle(move |_| ok().after(if rng.f64() < share_slow { 1500.0 } else { 20.0 }));
        tab.fetch_many(500, "/a");
        let delays = tab.heard("hedge", "after");
        assert!(delays.len() >= 10 && delays.iter().all(|delay| *delay == 50.0), "{share_slow}: {delays:?}");
    }
}

#[test]
fn a_hedge_that_found_no_room_follows_when_there_is_some() {
    let (world, tab) = hedged([hang(), ok().after(150.0), ok()]);
    let limited = ask("/a").policy(json!({ "bulkhead": { "limit": 2 } }));
    assert_eq!(gists(&tab.start_many(2, limited)), ["200"; 2]);
    assert_eq!(world.server.times(), [0.0, 0.0, 200.0]);
}

#[test]
fn the_delay_counts_from_when_the_request_left_the_queue() {
    let (world, tab) = hedged([ok().after(300.0), ok().after(300.0), hang(), ok()]);
    let limit = |limit, hedge| ask("/a").policy(json!({ "bulkhead": { "limit": limit }, "hedge": hedge }));
    tab.start_many(2, limit(2, false));
    assert_eq!(tab.fetch(limit(2, true)), "200");
    assert_eq!(world.server.times(), [0.0, 0.0, 300.0, 400.0]);
}

#[test]
fn a_final_refusal_wins_at_once_and_a_passing_or_server_error_does_not() {
    for (code, gist, took) in [(404, "404", 110.0), (429, "200", 500.0), (500, "200", 500.0), (501, "200", 500.0)] {
        let (_, tab) = hedged([ok().after(500.0), status(code)]);
        let answer = tab.fetch("/a");
        assert_eq!((&*answer.gist, answer.took), (gist, took));
        assert_eq!(tab.metrics("/a")["hedges"], 1.0);
    }
}

#[test]
fn when_both_fail_the_first_requests_result_stands() {
    for hedge_takes in [10.0, 500.0] {
        assert_eq!(hedged([status(503).after(200.0), status(502).after(hedge_takes)]).1.fetch("/a"), "503");
    }
}

#[test]
fn a_hedge_needs_a_free_turn_under_the_rate_limit() {
    for calls in [1, 2] {
        let (_, tab) = hedged([ok().after(500.0)]);
        tab.fetch(ask("/a").policy(json!({ "rateLimit": { "calls": calls, "per": "1s" } })));
        assert_eq!(tab.events("hedge").len(), calls - 1);
    }
}

#[test]
fn a_quiet_spell_saves_up_ten_hedges_and_no_more() {
    let (world, tab) = hedged([ok()]);
    tab.fetch_many(500, "/a");
    world.server.script("/a", [ok().after(500.0)]);
    gists(&tab.start_many(30, "/a"));
    assert_eq!(tab.events("hedge").len(), 10);
}
