use super::{for_each_rng, noise};
use crate::seeds::pick;
use resilient_fetch::policy::pushback::{allowance_reset, retry_after};
use std::time::{Duration, UNIX_EPOCH};

const NOW: u64 = 1_798_761_600;
const WALL: f64 = NOW as f64 * 1000.0;

fn lookup<'a>(headers: &'a [(&str, String)]) -> impl Fn(&str) -> Option<String> + 'a {
    |name| headers.iter().find(|(own, _)| *own == name).map(|(_, text)| text.clone())
}

fn date(seconds: u64) -> String {
    httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_secs(seconds))
}

#[test]
fn every_way_to_write_a_wait_gives_that_wait_however_wrong_the_devices_clock_is() {
    for_each_rng(|rng| {
        let (wait, left, server_now) = (rng.u64(..100_000), rng.u8(..2), NOW - 100_000 + rng.u64(..200_000));
        let then = server_now + wait;
        let reset = pick(rng, &[wait.to_string(), then.to_string(), format!("{then}000"), date(then)]);
        let forms = [
            vec![("x-ratelimit-remaining", left.to_string()), ("x-ratelimit-reset", reset.clone())],
            vec![("ratelimit-remaining", left.to_string()), ("ratelimit-reset", reset)],
            vec![("ratelimit", format!("reset={wait},limit=9, remaining={left}"))],
            vec![("ratelimit", format!(r#""a";r=5;t=999999, "b"; t={wait}; r={left}, "c";r={left};t=0"#))],
        ];
        let mut headers = pick(rng, &forms);
        headers.extend([("date", date(server_now)), ("retry-after", pick(rng, &[wait.to_string(), date(then)]))]);
        let expected = Some(wait as f64 * 1000.0);
        assert_eq!(retry_after(&lookup(&headers), WALL), expected, "{headers:?}");
        assert_eq!(allowance_reset(200, &lookup(&headers), WALL), expected.filter(|_| left == 0), "{headers:?}");
    });
}

#[test]
fn any_text_gives_a_real_length_of_time_or_none() {
    for_each_rng(|rng| {
        let pieces =
            ["r=0", "t=", "reset=", "remaining=0", ";", ",", "5", "1798761600", &date(NOW), "Fri, 99 Jan 0000"];
        assert_waits_are_real(|| noise(rng, &pieces));
    });
}

pub fn assert_waits_are_real(mut next_value: impl FnMut() -> String) {
    let names = ["retry-after", "date", "ratelimit", "ratelimit-reset", "x-ratelimit-remaining", "x-ratelimit-reset"];
    let headers = names.map(|name| (name, next_value()));
    let waits = [retry_after(&lookup(&headers), WALL), allowance_reset(429, &lookup(&headers), WALL)];
    assert!(waits.iter().flatten().all(|wait| wait.is_finite() && *wait >= 0.0), "{headers:?}");
}
