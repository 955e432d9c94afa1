//! Which requests fault injection strikes, and which rules it refuses.

#![cfg(all(feature = "chaos", not(target_arch = "wasm32")))]

#[allow(dead_code, unused_imports, reason = "the pipeline's tests use the rest")]
mod simulator;

use resilient_fetch::chaos::Chaos;
use serde_json::json;
use simulator::{Json, resolve, value};

fn chaos(rules: Json) -> Chaos {
    Chaos::new(&value(rules), &value(json!({})), &resolve).unwrap()
}

/// The injected status, or 0 where the request goes through.
fn status(chaos: &mut Chaos, line: &str) -> u16 {
    let (method, url) = line.split_once(' ').unwrap();
    chaos.decide(method, url, &resolve).and_then(|effect| effect.status).unwrap_or(0)
}

fn statuses(chaos: &mut Chaos, line: &str, count: usize) -> Vec<u16> {
    (0..count).map(|_| status(chaos, line)).collect()
}

#[test]
fn faults_in_a_list_strike_in_turn_and_then_the_wider_rule_does() {
    let faults = json!([{ "status": 503, "skip": 1, "times": 2 }, { "status": 429, "times": 2 }]);
    let mut chaos = chaos(json!({ "/a": faults, "*": { "status": 500, "times": 1 } }));
    assert_eq!(statuses(&mut chaos, "GET /a", 6), [429, 503, 503, 429, 500, 0]);
    assert_eq!(chaos.injected(), [("/a", 4), ("*", 1)]);
}

#[test]
fn keys_match_as_endpoint_keys_do_and_a_path_matches_on_any_origin() {
    let rules = json!({ "post /orders/:id": { "status": 500 }, "https://cdn.example/*": { "status": 502 } });
    let mut chaos = chaos(rules);
    let lines = [
        "POST /orders/7/?page=2",
        "post https://other.example/orders/7",
        "GET /orders/7",
        "POST /orders/7/items",
        "POST https://cdn.example/orders/7",
        "GET http://",
    ];
    assert_eq!(lines.map(|line| status(&mut chaos, line)), [500, 500, 0, 0, 502, 0]);
}

#[test]
fn with_a_base_url_paths_belong_to_it() {
    for (base, elsewhere) in [("https://shop.example/v1", 0), ("/v1", 500)] {
        let (rules, options) = (value(json!({ "/a": { "status": 500 } })), value(json!({ "baseUrl": base })));
        let mut chaos = Chaos::new(&rules, &options, &resolve).unwrap();
        let lines = ["GET https://shop.example/v1/a", "GET https://shop.example/a", "GET https://other.example/v1/a"];
        assert_eq!(lines.map(|line| status(&mut chaos, line)), [500, 0, elsewhere]);
    }
}

#[test]
fn a_probability_strikes_that_share_and_the_same_requests_on_every_run() {
    let run = |seed: u32| {
        statuses(&mut chaos(json!({ "/a": { "status": 500, "probability": 0.3, "seed": seed } })), "GET /a", 10_000)
    };
    assert!((2850..3150).contains(&run(1).iter().filter(|status| **status == 500).count()));
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn endpoints_neither_disturb_each_other_nor_fail_in_step() {
    let fault = json!({ "status": 500, "probability": 0.5 });
    let rules = json!({ "/a": fault, "/b": fault });
    let (mut quiet, mut busy) = (chaos(rules.clone()), chaos(rules));
    let of_b = statuses(&mut busy, "GET /b", 50);
    let of_a = statuses(&mut busy, "GET /a", 50);
    assert_eq!(of_a, statuses(&mut quiet, "GET /a", 50));
    assert_ne!(of_a, of_b);
}

#[test]
fn times_counts_strikes_and_not_draws() {
    let mut chaos = chaos(json!({ "/a": { "status": 500, "probability": 0.1, "times": 3 } }));
    statuses(&mut chaos, "GET /a", 1000);
    assert_eq!(chaos.injected(), [("/a", 3)]);
}

#[test]
fn a_wrong_rule_is_refused_with_its_path_and_the_cause() {
    let cases = [
        (json!([]), "rules must be a plain object"),
        (json!({ "stats": { "status": 500 } }), "rules['stats'] must be like '/path/:id'"),
        (json!({ "/a": { "status": 99 } }), "rules['/a'].status must be a status from 200 to 599"),
        (json!({ "/a": [{ "delay": 1 }, { "delay": "soon" }] }), "rules['/a'][1].delay must be milliseconds"),
        (json!({ "/a": { "fail": "boom" } }), "rules['/a'].fail must be 'network'"),
        (json!({ "/a": { "fail": "hang", "probability": 30 } }), "rules['/a'].probability must be a number from 0"),
        (json!({ "/a": { "fail": "hang", "seed": 1 } }), "rules['/a'].seed has no effect"),
        (json!({ "/a": { "fail": "hang", "status": 500 } }), "rules['/a'].fail gives no response"),
        (json!({ "/a": { "json": 1, "body": "1" } }), "rules['/a'] may have json or body"),
        (json!({ "/a": { "status": 204, "body": "1" } }), "rules['/a'].status is one that has no body"),
        (json!({ "/a": { "times": 2 } }), "rules['/a'] does nothing"),
    ];
    for (rules, start) in cases {
        let message = Chaos::new(&value(rules), &value(json!({})), &resolve).err().unwrap().message();
        assert!(message.starts_with(&format!("resilient-fetch: {start}")), "{message}");
    }
}
