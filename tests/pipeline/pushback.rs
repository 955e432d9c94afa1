use crate::prelude::*;

/// The pause that a response starts, in a world whose wall clock reads Fri, 01 Jan 2027 00:00:00 GMT.
fn pause_after(code: u16, headers: &[(&str, &str)]) -> Option<f64> {
    let (world, tab) = with_policy(json!({ "retry": false }));
    let step = headers.iter().fold(status(code).after(0.0), |step, (name, text)| step.header(name, text));
    world.server.script("/a", [step]);
    tab.fetch("/a");
    tab.metrics("/a")["pausedFor"].as_f64()
}

fn too_many(seconds: &str) -> Step {
    status(429).header("retry-after", seconds)
}

#[test]
fn every_form_of_pushback_pauses_the_dependency() {
    let forms: [(u16, &[(&str, &str)]); 11] = [
        (429, &[("retry-after", "7")]),
        (503, &[("retry-after", " 7.0 ")]),
        (503, &[("retry-after", "Fri, 01 Jan 2027 00:00:07 GMT")]),
        (503, &[("retry-after", "Sat, 02 Jan 2027 09:00:07 GMT"), ("date", "Sat, 02 Jan 2027 09:00:00 GMT")]),
        (429, &[("x-ratelimit-reset", "7")]),
        (429, &[("x-ratelimit-reset", "1798761607")]),
        (429, &[("x-ratelimit-reset", "1798761607000")]),
        (403, &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1798761607")]),
        (200, &[("ratelimit-remaining", "0"), ("ratelimit-reset", "7")]),
        (200, &[("ratelimit", "limit=10, remaining=0, reset=7")]),
        (200, &[("ratelimit", r#""day";r=50;t=9000, "burst";r=0;t=7"#)]),
    ];
    for (code, headers) in forms {
        assert_eq!(pause_after(code, headers), Some(7.0 * SECOND), "{headers:?}");
    }
}

#[test]
fn headers_that_ask_for_nothing_pause_nothing() {
    let forms: [(u16, &[(&str, &str)]); 6] = [
        (202, &[("retry-after", "7")]),
        (429, &[("retry-after", "soon")]),
        (429, &[("retry-after", "-7")]),
        (429, &[("retry-after", "Thu, 31 Dec 2026 00:00:00 GMT")]),
        (200, &[("x-ratelimit-remaining", "1"), ("x-ratelimit-reset", "7")]),
        (200, &[("x-ratelimit-reset", "7")]),
    ];
    for (code, headers) in forms {
        assert_eq!(pause_after(code, headers), None, "{headers:?}");
    }
}

#[test]
fn an_absurd_header_cannot_lock_the_user_out() {
    assert_eq!(pause_after(429, &[("retry-after", "31536000")]), Some(5.0 * MINUTE));
}

#[test]
fn retry_after_is_never_cut_short() {
    for (code, seconds) in [(429, 20), (500, 20), (503, 1000)] {
        let (world, tab) = with_policy(json!({ "retry": { "maxDelay": 50 }, "timeout": { "total": "1h" } }));
        world.server.script("/a", [status(code).header("retry-after", &seconds.to_string()), ok()]);
        let call = tab.start("/a");
        world.wait(SECOND);
        world.go_online();
        assert_eq!(call.end(), "200");
        assert!(world.server.times()[1] >= 10.0 + f64::from(seconds) * SECOND);
    }
}

#[test]
fn a_wait_that_does_not_fit_the_deadline_is_not_begun() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [too_many("60")]);
    let (first, second) = (tab.fetch("/a"), tab.fetch("/a"));
    assert_eq!((&*first.gist, first.took), ("429", 10.0));
    assert_eq!((&*second.gist, second.took, second.retry_after), ("rate-limited", 0.0, Some(MINUTE)));
    assert_eq!(tab.fetch("/b"), "200");
}

#[test]
fn calls_from_every_tab_wait_out_the_pause_and_resume_spread_out() {
    let (world, first) = open(json!({}));
    let second = world.tab(json!({}));
    world.server.script("/a", [too_many("2"), ok()]);
    first.start("/a");
    world.wait(20.0);
    let calls = [&first, &second, &world.tab(json!({}))].map(|tab| tab.start_many(20, "/a")).concat();
    assert_eq!(gists(&calls), ["200"; 60]);
    let resumed = &world.server.times()[1..];
    assert!(resumed[0] >= 2010.0);
    assert!(resumed.windows(20).all(|third| third[19] - third[0] > 50.0), "{resumed:?}");
}

#[test]
fn calls_already_in_the_queue_respect_a_new_pause() {
    let (world, tab) = with_policy(json!({ "bulkhead": { "limit": 1 } }));
    world.server.script("/a", [too_many("2"), ok()]);
    assert_eq!(gists(&tab.start_many(3, "/a")), ["200"; 3]);
    assert!(world.server.times()[1] >= 2010.0);
}

#[test]
fn a_shorter_pause_does_not_cut_a_longer_one() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [too_many("9"), too_many("1").after(20.0), ok()]);
    gists(&tab.start_many(2, "/a"));
    assert!(world.server.times()[2] >= 9010.0);
}

#[test]
fn an_old_pause_does_not_come_back_when_the_clock_is_set_back() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [too_many("2"), ok()]);
    tab.fetch("/a");
    world.move_wall_clock(-HOUR);
    assert_eq!(world.tab(json!({})).fetch("/a").took.round(), 10.0);
}

#[test]
fn a_response_that_may_come_from_a_cache_pauses_only_for_what_is_left() {
    let pause = |reset, header| {
        let spent = [("cache-control", "private, max-age=60"), ("x-ratelimit-remaining", "0")];
        pause_after(200, &[spent[0], spent[1], ("x-ratelimit-reset", reset), header]).map(|pause| pause / SECOND)
    };
    let (no_date, earlier) = (("server", "any"), ("date", "Thu, 31 Dec 2026 23:59:50 GMT"));
    assert_eq!(pause("1798761607", no_date), Some(7.0));
    assert_eq!(pause("1798761607", earlier), Some(8.0));
    assert_eq!(pause("1798761595", earlier), None);
    assert_eq!([pause("15", earlier), pause("7", earlier), pause("7", ("age", "3"))], [Some(6.0), None, Some(4.0)]);

    // Of unknown age.
    let pauses = |code, header| pause_after(code, &[("ratelimit", "remaining=0, reset=7"), header]).is_some();
    for header in [("cache-control", "Max-Age=60"), ("expires", earlier.1), ("last-modified", earlier.1)] {
        assert_eq!((pauses(200, header), pauses(429, header)), (false, true), "{header:?}");
    }
    for header in [("cache-control", "no-store"), ("cache-control", "max-age=0"), ("age", "0")] {
        assert!(pauses(200, header), "{header:?}");
    }
}

#[test]
fn spreading_never_pushes_a_retry_past_its_deadline() {
    let (world, tab) = with_policy(json!({ "timeout": { "total": "21s" } }));
    world.wait(HOUR);
    for _ in 0..10 {
        world.server.script("/a", [too_many("20"), ok()]);
        assert_eq!(tab.fetch("/a"), "200");
    }
}

#[test]
fn a_pause_that_several_answers_ask_for_at_once_is_reported_once() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [too_many("60")]);
    gists(&tab.start_many(3, "/a"));
    assert_eq!(tab.heard("pause", "duration"), [MINUTE]);
}

#[test]
fn the_longest_pause_reaches_another_tab_and_is_not_cut_short_there() {
    let (world, tab) = with_policy(json!({ "retry": false }));
    let other = world.tab(json!({}));
    world.server.script("/a", [too_many("300").after(10.7)]);
    tab.fetch("/a");
    world.wait(1.5);
    let [own, heard] = [tab, other].map(|tab| tab.metrics("/a")["pausedFor"].as_f64().unwrap());
    assert!((own..own + 2.0).contains(&heard), "{heard} for {own}");
}

#[test]
fn an_allowance_that_a_cache_has_held_for_a_while_pauses_for_the_rest() {
    assert_eq!(pause_after(200, &[("ratelimit-remaining", "0"), ("ratelimit-reset", "7"), ("age", "3")]), Some(4000.0));
}

#[test]
fn a_late_call_that_cannot_outlast_a_pause_is_refused_at_once() {
    let (world, tab) = with_policy(json!({ "retry": false }));
    world.wait(HOUR);
    world.server.script("/a", [too_many("40")]);
    let refused = tab.fetch_many(2, "/a").pop().unwrap();
    assert_eq!((&*refused.gist, refused.took), ("rate-limited", 0.0));
}

#[test]
fn retries_after_one_order_to_wait_are_spread_out() {
    let (world, tab) = open(json!({}));
    world.wait(HOUR);
    world.server.script("/a", [status(500).header("retry-after", "8"), ok()]);
    let delay = tab.fetch("/a").took - 20.0;
    assert!(delay > 8000.0 && delay <= 10_000.0, "{delay}");
}
