use crate::prelude::*;
use resilient_fetch::{
    model::options::{ClientConfig, Setting},
    policy::config::Config,
};

fn refusal(options: Json) -> String {
    Tab::new(&open(json!({})).0, options).err().expect("the options were accepted")
}

#[test]
fn a_wrong_option_is_refused_with_its_path_and_what_is_accepted() {
    let cases = [
        (json!(7), "the configuration must be a plain object"),
        (json!({ "baseURL": "/" }), "baseURL is not an option; accepted here: baseUrl"),
        (json!({ "baseUrl": "shop.example" }), "baseUrl must be a URL"),
        (json!({ "baseUrl": "/v1?key=1" }), "with no query"),
        (json!({ "endpoints": { "all /a": {} } }), "endpoints['all /a'] must be like"),
        (json!({ "endpoints": { "GET,PUT /a": {} } }), "endpoints['GET,PUT /a'] must be like"),
        (json!({ "baseUrl": "htps://shop.example" }), "baseUrl must be a URL"),
        (json!({ "baseUrl": "https://ann:secret@shop.example" }), "baseUrl must be a URL"),
        (json!({ "auth": { "origins": ["https://*.example.com"] } }), "with no *"),
        (json!({ "auth": { "origins": ["htp://a.example/"] } }), "auth.origins[0] must be an origin"),
        (json!({ "user": "ann" }), "user must be a function"),
        (json!({ "headers": { "a b": "1" } }), "headers must be valid headers"),
        (json!({ "auth": { "origins": ["https://a.example/path"] } }), "auth.origins[0] must be an origin"),
        (json!({ "endpoints": { "stats": {} } }), "endpoints['stats'] must be like '/path/:id'"),
        (json!({ "endpoints": { "/a/*/b": {} } }), "endpoints['/a/*/b'] may have * only"),
        (json!({ "endpoints": { "/a": { "retry": { "tries": 2 } } } }), "endpoints['/a'].retry.tries is not an option"),
    ];
    for (options, expected) in cases {
        let message = refusal(options);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_wrong_policy_is_refused_with_its_path_and_what_is_accepted() {
    let cases = [
        (json!({ "timeout": { "total": "5 sec" } }), "timeout.total must be milliseconds above 0"),
        (json!({ "timeout": { "attempt": 0 } }), "timeout.attempt must be milliseconds above 0"),
        (json!({ "retry": { "attempts": 1.5 } }), "retry.attempts must be a whole number, 1 or more"),
        (json!({ "retry": { "jitter": 2 } }), "retry.jitter must be a number from 0 to 1"),
        (json!({ "retry": { "statuses": [200] } }), "retry.statuses must be a list of statuses"),
        (json!({ "bulkhead": { "limit": 0 } }), "bulkhead.limit must be a whole number, 1 or more"),
        (json!({ "rateLimit": { "calls": 1 } }), "rateLimit needs both calls and per"),
        (json!({ "stale": {} }), "stale.scope is required"),
        (json!({ "stale": { "scope": "user" } }), "stale.scope is 'user', so the configuration needs a user"),
        (json!({ "fallback": ["discard", { "uri": "/a" }] }), "fallback[1].uri is not an option"),
    ];
    for (policy, expected) in cases {
        let message = refusal(json!({ "defaults": policy }));
        assert!(message.contains(&format!("defaults.{expected}")), "{message}");
        let message = open(json!({})).1.try_start(ask("/a").policy(policy)).err().unwrap();
        assert!(message.contains(&format!("policy.{expected}")), "{message}");
    }
}

#[test]
fn a_literal_key_is_refused_in_a_rule() {
    let message = refusal(json!({ "endpoints": { "POST /pay": { "idempotencyKey": "order-1" } } }));
    assert!(message.contains("idempotencyKey may be a literal key only in init.policy"), "{message}");
}

#[test]
fn a_wrong_configuration_leaves_the_present_one_in_force() {
    let (_, tab) = with_policy(json!({ "dependency": "old" }));
    assert!(tab.client.configure(&value(json!({ "defaults": { "dependency": "new", "retry": 2 } }))).is_err());
    assert_eq!(tab.fetch("/a").dependency, "old");
}

#[test]
fn calls_in_flight_and_breakers_carry_on_through_a_new_configuration() {
    let (world, tab) = with_policy(json!({ "breaker": { "failures": 3 } }));
    world.server.script("/a", [status(503)]);
    let call = tab.start("/a");
    world.wait(5.0);
    tab.configure(json!({ "defaults": { "retry": false } }));
    assert_eq!(call.end().attempts, 3);
    tab.configure(json!({}));
    assert_eq!(tab.fetch("/a"), "circuit-open");
}

#[test]
fn the_defaults_add_nothing_to_a_healthy_request() {
    let (world, tab) = open(json!({}));
    for line in ["/a", "POST /a", "PUT https://other.example/a"] {
        let answer = tab.fetch(line);
        assert_eq!((&*answer.gist, answer.attempts, answer.took, answer.is_stale), ("200", 1, 10.0, false));
    }
    assert!(world.server.log().iter().all(|request| request.headers.is_empty() && !request.bypasses_cache));
    assert_eq!(world.channel.messages_posted.get(), 1, "only the greeting");
    world.assert_at_rest();
}

#[test]
fn the_clients_headers_go_only_to_trusted_origins_and_yield_to_the_calls() {
    let auth = json!({ "origins": ["https://files.example"] });
    let (world, tab) = open(json!({ "baseUrl": "https://api.example", "headers": { "X-App": "1" }, "auth": auth }));
    for line in ["/a", "https://files.example/a", "https://shop.example/a", "https://api.example.other.example/a"] {
        tab.fetch(line);
    }
    tab.fetch(ask("/a").header("x-app", "own"));
    assert_eq!(world.server.headers("x-app"), ["1", "1", "-", "-", "own"]);
}

#[test]
fn a_base_url_may_have_an_apps_own_scheme_or_pasted_space() {
    for base in ["capacitor://localhost/v1", "chrome-extension://abc/v1", "app://shop/v1", "http://a.example/v1"] {
        let (world, tab) = open(json!({ "baseUrl": format!(" {base}\u{a0}") }));
        tab.fetch("/a");
        assert_eq!(world.server.log()[0].url.href(), format!("{base}/a"));
    }
}

#[test]
fn auth_and_headers_that_can_go_nowhere_are_warned_of_once() {
    let warnings = |options: Json| {
        let without_page = |url: &str| resolve(url).filter(|_| !url.starts_with('/'));
        let config = Config::new(ClientConfig::read(&value(options)).unwrap(), &without_page).unwrap();
        (0..3).filter_map(|_| config.take_warning()).count()
    };
    assert_eq!(warnings(json!({ "headers": { "a": "1" } })), 1);
    assert_eq!(warnings(json!({ "auth": { "token": "fn:token" } })), 1);
    assert_eq!(warnings(json!({ "auth": { "refresh": "fn:refresh" } })), 1);
    assert_eq!(warnings(json!({})), 0);
    assert_eq!(warnings(json!({ "headers": { "a": "1" }, "baseUrl": ORIGIN })), 0);
    assert_eq!(warnings(json!({ "auth": { "token": "fn:token", "origins": [ORIGIN] } })), 0);
}
