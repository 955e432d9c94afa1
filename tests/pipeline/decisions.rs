//! The arithmetic of src/policy, too fine to see through whole calls.

use resilient_fetch::{
    model::{
        http::Head,
        time::{HOUR, MINUTE, Millis, SECOND},
    },
    policy::{
        breaker::{Breaker, Outage},
        evidence::Evidence,
        hedge::learned_delay,
        idempotency::uuid,
        latency::Latency,
        ledger::Ledger,
        pace::spread,
        plan::BreakerPlan,
        saving::storable,
        sign_in::{SignIn, SignIns, user_hash},
    },
};

fn by_rate(min_calls: u32) -> BreakerPlan {
    let failures = Some(u32::MAX);
    BreakerPlan { failures, failure_rate: 1.0, min_calls, window: SECOND, cool_down: SECOND, max_cool_down: SECOND }
}

#[test]
fn failures_leave_the_window_a_tenth_of_it_at_a_time() {
    let counted = |times: &[Millis]| {
        let mut evidence = Evidence::default();
        times.iter().for_each(|time| evidence.record(true, &by_rate(1), HOUR + time));
        (1..9).take_while(|calls| evidence.shows_outage(&by_rate(*calls), 0)).count()
    };
    assert_eq!(counted(&[0.0, 99.0, 100.0, 999.0]), 4);
    assert_eq!(counted(&[0.0, 99.0, 100.0, 1000.0]), 2);
    assert_eq!(counted(&[0.0, 99.0, 100.0, 1100.0]), 1);
}

#[test]
fn a_run_of_failures_is_forgotten_after_five_quiet_minutes() {
    for (gap, run) in [(5.0 * MINUTE, 2), (5.0 * MINUTE + 1.0, 1)] {
        let mut evidence = Evidence::default();
        evidence.pool(0, true, HOUR);
        evidence.pool(0, true, HOUR + gap);
        assert_eq!(evidence.run(), run);
    }
}

#[test]
fn the_run_that_shows_an_outage_follows_how_flaky_the_server_has_lately_been() {
    let mut evidence = Evidence::default();
    for (failures, successes, run) in [(0, 1, 5), (1, 9, 6), (1, 3, 9), (1, 1, 17), (9, 1, 30), (0, 9, 5)] {
        for _ in 0..500 {
            (0..failures).for_each(|_| evidence.pool(0, true, 0.0));
            evidence.pool(successes, false, 0.0);
        }
        assert_eq!(evidence.run_beyond_chance(), run, "{failures} failures to {successes} successes");
    }
}

#[test]
fn a_hedge_waits_two_and_a_half_times_the_typical_latency_once_five_are_known() {
    let after = |latencies: &[Millis]| {
        let mut latency = Latency::default();
        latencies.iter().for_each(|length| latency.record(*length));
        learned_delay(&latency)
    };
    assert_eq!(after(&[20.0; 4]), None);
    assert_eq!(after(&[1.0; 5]), Some(10.0));
    assert_eq!(after(&[20.0, 160.0, 160.0, 160.0, 160.0]), Some(400.0));
    assert_eq!(after(&[20.0, 161.0, 161.0, 161.0, 161.0]), Some(50.0));
}

#[test]
fn calls_resume_over_a_quarter_of_a_pause_within_5_s_and_half_the_time_that_they_have() {
    let cases = [(8000.0, HOUR, 1000.0), (HOUR, HOUR, 2500.0), (HOUR, 600.0, 150.0), (HOUR, -1.0, 0.0)];
    for (pause, room, middle) in cases {
        assert_eq!(spread(pause, room, 0.5), middle);
    }
}

#[test]
fn a_late_sign_in_counts_only_if_the_newest_one_is_from_before_the_clock_was_set_back() {
    let is_behind_after = |at, wall| {
        let mut sign_ins = SignIns::new(HOUR);
        sign_ins.observe(Some("ann"), HOUR);
        sign_ins.hear(SignIn { user: user_hash("bob"), at }, wall);
        sign_ins.is_behind()
    };
    assert!(is_behind_after(HOUR + 5.0, HOUR + 9.0));
    assert!(!is_behind_after(HOUR - 5.0, HOUR + 9.0));
    assert!(!is_behind_after(HOUR - 5.0, HOUR - 1.0));
    assert!(is_behind_after(HOUR - 5.0, HOUR - 2.0));
    assert!(!is_behind_after(HOUR + 11.0, HOUR + 9.0));
}

#[test]
fn a_key_keeps_every_random_bit_that_a_uuid_can() {
    assert_eq!(uuid([0; 16]), "00000000-0000-4000-8000-000000000000");
    assert_eq!(uuid([255; 16]), "ffffffff-ffff-4fff-bfff-ffffffffffff");
}

#[test]
fn a_copy_keeps_no_credential_and_no_header_of_the_transfer() {
    let headers = |names: &str| names.split(' ').map(|name| (name.to_owned(), "1".to_owned())).collect::<Vec<_>>();
    let kept = headers("etag x-author x-next-page-token");
    let dropped = headers("content-encoding content-length transfer-encoding set-cookie authorization access-token");
    assert_eq!(storable(Head { headers: [dropped, kept.clone()].concat(), ..Head::bare(200) }).headers, kept);
}

#[test]
fn another_tabs_outage_is_adopted_unless_it_is_older_or_the_same_within_the_slack_of_clocks() {
    for (at, until, is_adopted) in
        [(97.0, 2000.0, true), (90.0, 2000.0, false), (200.0, 1103.0, false), (200.0, 1110.0, true)]
    {
        let mut breaker = Breaker::default();
        breaker.open(&by_rate(1), 100.0, 0.0);
        breaker.adopt(Some(Outage { since: 100.0, until }), at);
        assert_eq!(breaker.outage().unwrap().until, if is_adopted { until } else { 1100.0 });
    }
}

#[test]
fn a_redirect_that_was_not_followed_counts_as_handled() {
    for (status, was_handled) in [(0, true), (302, true), (400, false)] {
        let mut ledger = Ledger::default();
        ledger.record_answer(status, false);
        assert_eq!(ledger.was_handled(), was_handled);
    }
}
