use crate::prelude::*;

#[test]
fn an_attempt_that_hangs_is_aborted_and_the_next_one_answers() {
    let (world, tab) = with_policy(json!({ "timeout": { "attempt": 500 }, "retry": { "jitter": 0 } }));
    world.server.script("/a", [hang(), ok()]);
    assert_eq!(tab.fetch("/a"), "200");
    assert_eq!(world.server.times(), [0.0, 600.0]);
    assert!(world.server.log()[0].was_aborted.get());
}

#[test]
fn the_total_limit_ends_a_call_and_names_its_option() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [hang()]);
    let error = tab.fetch("/a?token=secret");
    assert_eq!((&*error.gist, error.took), ("timeout", 30.0 * SECOND));
    assert_eq!(error.message, "GET https://shop.example/a timed out after 30 s (timeout.total)");
    world.assert_at_rest();
}

#[test]
fn an_attempt_that_no_other_can_follow_gets_all_the_time_that_is_left() {
    for (line, attempts) in [("POST /a", 1), ("GET /a", 3)] {
        let (world, tab) = with_policy(json!({ "timeout": { "attempt": 500 } }));
        world.server.script("/a", [ok().after(20.0 * SECOND)]);
        let answer = tab.fetch(line);
        assert_eq!((&*answer.gist, answer.attempts), ("200", attempts));
    }
}

#[test]
fn a_merely_slow_endpoint_keeps_answering_under_the_defaults() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [ok().after(15.0 * SECOND)]);
    assert_eq!(tab.fetch("/a").attempts, 2);
    assert_eq!(gists(&tab.start_many(20, "/a")), ["200"; 20]);
    assert!(tab.fetch_many(40, "/a").iter().all(|answer| *answer == "200"));
}

#[test]
fn no_retry_starts_that_cannot_fit() {
    let (world, tab) = with_policy(json!({ "timeout": { "total": 1000 } }));
    world.server.script("/a", [ok().after(600.0), status(503).after(500.0)]);
    tab.fetch("/a");
    let answer = tab.fetch("/a");
    assert_eq!((&*answer.gist, answer.attempts, answer.took), ("503", 1, 500.0));
}

#[test]
fn the_attempt_clock_starts_at_the_send_and_not_in_the_queue() {
    let (world, tab) = with_policy(json!({ "timeout": { "attempt": 500 }, "bulkhead": { "limit": 1 } }));
    world.server.script("/a", [ok().after(400.0)]);
    assert!(tab.start_many(4, "/a").iter().all(|call| call.end().attempts == 1));
}

#[test]
fn default_limits_stretch_with_an_upload_and_chosen_ones_do_not() {
    let large = ask("PUT /a").upload(Upload::Bytes(50e6));
    let unmeasured = ask("PUT /a").body(&"x".repeat(2_000_000)).upload(Upload::Unmeasured);
    for upload in [large, unmeasured] {
        let (world, tab) = open(json!({}));
        world.server.script("/a", [ok().after(40.0 * SECOND)]);
        let answer = tab.fetch(upload.clone());
        assert_eq!((&*answer.gist, answer.attempts), ("200", 1));
        assert_eq!(tab.fetch(upload.policy(json!({ "timeout": { "total": "30s" } }))), "timeout");
    }
}

#[test]
fn the_idle_limit_is_on_silence_and_not_on_the_length_of_a_download() {
    let (world, tab) = with_policy(json!({ "timeout": { "idle": 200, "attempt": 300 }, "retry": false }));
    world.server.script("/a", [ok().flow(Flow::Chunks { count: 20, gap: 150.0 }), ok().flow(Flow::Stalls)]);
    assert_eq!(tab.fetch(ask("/a").json()), "200");
    let error = tab.fetch(ask("/a").json());
    assert_eq!((&*error.gist, error.took), ("timeout", 210.0));
    assert!(error.message.contains("timeout.idle"));
}

#[test]
fn a_response_is_handed_over_at_its_headers_with_no_timer_left() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [ok().flow(Flow::Stalls)]);
    assert_eq!(tab.fetch("/a").took, 10.0);
    world.assert_at_rest();
}

#[test]
fn limits_can_be_turned_off() {
    let (world, tab) = with_policy(json!({ "timeout": false }));
    world.server.script("/a", [ok().after(5.0 * HOUR)]);
    assert_eq!(tab.fetch("/a").attempts, 1);
}

#[test]
fn a_chosen_attempt_limit_holds_where_there_is_no_total() {
    let (world, tab) = with_policy(json!({ "timeout": { "total": false, "attempt": 500 } }));
    world.server.script("/a", [hang()]);
    let error = tab.fetch("POST /a");
    assert_eq!((&*error.gist, error.took), ("timeout", 500.0));
}

#[test]
fn a_jump_of_the_wall_clock_moves_no_deadline() {
    for jump in [-DAY, DAY] {
        let (world, tab) = open(json!({}));
        world.server.script("/a", [hang()]);
        let call = tab.start("/a");
        world.wait(SECOND);
        world.move_wall_clock(jump);
        assert_eq!(call.end().took, 30.0 * SECOND);
    }
}

#[test]
fn an_answer_that_is_next_in_line_when_a_blocked_page_wakes_is_not_a_timeout() {
    for (answered_after, gist) in [(40.1 * SECOND, "200"), (41.1 * SECOND, "timeout")] {
        let (world, tab) = open(json!({}));
        world.server.script("/pay", [ok().after(answered_after)]);
        let call = tab.start(ask("POST /pay").json());
        world.wait(0.0);
        world.timeline.skip_to(world.timeline.now() + 40.0 * SECOND);
        assert_eq!(call.end(), gist);
    }
}

#[test]
fn an_upload_earns_a_second_for_each_50_kb() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [hang()]);
    assert_eq!(tab.fetch(ask("POST /a").upload(Upload::Bytes(500e3))).took, 40.0 * SECOND);
}

#[test]
fn the_time_that_a_call_waited_for_the_core_counts() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [hang()]);
    assert_eq!(tab.fetch(Ask { earlier: Some((4.0 * SECOND, None)), ..ask("POST /a") }).took, 26.0 * SECOND);
}

#[test]
fn a_read_after_a_hang_goes_round_the_http_cache_which_would_queue_it_behind_that() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [hang(), ok()]);
    tab.fetch_many(2, "/a");
    assert_eq!(
        world.server.log().iter().map(|request| request.bypasses_cache).collect::<Vec<_>>(),
        [false, true, false]
    );
}
