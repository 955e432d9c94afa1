use crate::prelude::*;
use resilient_fetch::{
    model::options::{ClientConfig, Setting},
    policy::config::Config,
};

fn dependency_under(keys: &[&str], line: &str) -> String {
    let endpoints: Json = keys.iter().map(|key| (*key, json!({ "dependency": key }))).collect();
    open(json!({ "endpoints": endpoints })).1.fetch(line).dependency
}

#[test]
fn the_most_specific_rule_wins_in_whatever_order_they_are_written() {
    let by_rank = ["/*", "/a/*", "/a/:id", "GET|HEAD /a/:id", "GET /a/:id", "/a/b", "GET /a/b"];
    for count in 1..=by_rank.len() {
        let mut keys = by_rank[..count].to_vec();
        assert_eq!(dependency_under(&keys, "/a/b"), by_rank[count - 1]);
        keys.reverse();
        assert_eq!(dependency_under(&keys, "/a/b"), by_rank[count - 1]);
    }
}

#[test]
fn brackets_are_taken_for_another_routers_parameter_unless_they_are_percent_encoded() {
    for (segment, encoded) in [("{id}", "%7Bid%7D"), ("[id]", "%5Bid%5D"), ("<id>", "%3Cid%3E")] {
        let refusal = Tab::new(&open(json!({})).0, json!({ "endpoints": { format!("/a/{segment}?b"): {} } }));
        assert!(refusal.err().unwrap().contains("must write a parameter as :name"));
        let key = format!("/a/{encoded}");
        assert_eq!(dependency_under(&[&key], &format!("/a/{segment}")), key);
    }
}

#[test]
fn a_key_matches_an_origin_that_holds_percent_escapes() {
    assert_eq!(dependency_under(&["app://café/*"], "app://café/menu"), "app://café/*");
}

#[test]
fn a_key_with_a_query_is_refused_since_it_would_match_every_query() {
    let endpoints = json!({ "POST /api.php?action=search": { "read": true } });
    let refusal = Tab::new(&open(json!({})).0, json!({ "endpoints": endpoints }));
    assert!(refusal.err().unwrap().contains("may have no query"));
}

#[test]
fn a_key_matches_however_it_is_spelt() {
    for key in
        ["get /café/:id", "GET   /caf%C3%A9/:id/", "post | Get /caf%c3%a9/:id", "https://SHOP.example:443/café/*"]
    {
        for line in ["/café/1", "/caf%C3%A9/1/?page=2#top"] {
            assert_eq!(dependency_under(&[key], line), key, "{line}");
        }
    }
}

#[test]
fn a_key_does_not_match_another_method_origin_or_depth() {
    for line in ["POST /a/1", "https://other.example/a/1", "/a", "/a/1/2", "/ab/1"] {
        assert_ne!(dependency_under(&["GET /a/:id"], line), "GET /a/:id", "{line}");
    }
}

#[test]
fn policies_merge_field_by_field() {
    let (world, tab) = open(json!({
        "defaults": { "retry": { "jitter": 0, "attempts": 9, "baseDelay": 1, "maxDelay": 1 } },
        "endpoints": {
            "/a/b": { "retry": { "baseDelay": "0.5s", "maxDelay": 2 } },
            "/a/*": { "retry": { "attempts": 3, "baseDelay": 2 } },
        },
    }));
    world.server.script("/a/b", [status(503)]);
    tab.fetch(ask("/a/b").policy(json!({ "retry": { "maxDelay": 700 } })));
    assert_eq!(world.server.times(), [0.0, 510.0, 1220.0]);
}

#[test]
fn a_more_specific_policy_turns_a_feature_off_or_on_again() {
    let (world, tab) =
        open(json!({ "defaults": { "retry": { "attempts": 2 } }, "endpoints": { "/a": { "retry": false } } }));
    world.server.script("/a", [status(503)]);
    assert_eq!(tab.fetch("/a").attempts, 1);
    assert_eq!(tab.fetch(ask("/a").policy(json!({ "retry": true }))).attempts, 2);
}

#[test]
fn calls_and_rules_go_under_the_path_of_the_base_url() {
    let endpoints = json!({ "/cart": { "dependency": "cart" } });
    let (world, tab) = open(json!({ "baseUrl": "https://api.example/v1/", "endpoints": endpoints }));
    for line in ["/cart", "cart", "https://api.example/v1/cart"] {
        assert_eq!(tab.fetch(line).dependency, "cart");
    }
    assert!(world.server.log().iter().all(|request| request.url.href() == "https://api.example/v1/cart"));
}

#[test]
fn a_route_is_named_by_its_pattern_or_else_by_its_path_with_ids_collapsed() {
    let (_, tab) = open(json!({ "endpoints": { "/stats/:repo": {}, "/files/*": {} } }));
    let cases = [
        ("/stats/acme?x=1", "/stats/:repo"),
        ("/files/report", "/files/report"),
        ("/users/42/orders/", "/users/:id/orders"),
        ("/users/0b9f3c1e-7a52-4d08-9c66-1f2e3d4c5b6a", "/users/:id"),
        ("/commits/deadbeefcafe0123", "/commits/:id"),
        ("/v2/feed", "/v2/feed"),
    ];
    for (line, route) in cases {
        assert_eq!(tab.fetch(line).dependency, format!("{ORIGIN}{route}"));
    }
}

#[test]
fn a_key_that_would_miss_its_calls_or_catch_others_is_refused_with_the_cause() {
    let cases: [(&str, &[&str]); 5] = [
        ("alone in its segment", &["POST /jobs/:id:status", "/a/:id.json", "/a/:id%3Ab", "/a/:path+", "/a/:from-:to"]),
        ("as :name", &["/a/{id}.json", "/a/{id}:cancel", "/a/user-:id", "/a/@:name", "/a/$id", "/a/$userId"]),
        ("misspelt method", &["PSOT /a", "get|gte /a", "DELTE /a", "OPTION /a", "PUTS /a", "POOSTT /a"]),
        ("misspelt scheme", &["htps://a.example/*", "GET htp://a.example/a"]),
        ("one pattern", &["/a, /b", "/a /b", "/a|/b", "/a POST", "/a/:id GET|PUT", "/a, https://b.example/b"]),
    ];
    for (cause, keys) in cases {
        for key in keys {
            let refusal = Tab::new(&open(json!({})).0, json!({ "endpoints": { *key: {} } })).err();
            assert!(refusal.as_ref().is_some_and(|message| message.contains(cause)), "{key}: {refusal:?}");
        }
    }
}

#[test]
fn what_may_be_literal_in_a_key_is_matched_as_written() {
    let paths =
        ["/$metadata", "/$batch", "/jobs:list", "/(default):export", "/a[1].png", "GET /my files", "/a,b", "/POST"];
    for key in paths.into_iter().chain(["PROPFIND /a", "QUERY /a", "REPORT /a", "PURGE /a", "http://[::1]/a"]) {
        assert_eq!(dependency_under(&[key], key), key);
    }
    let spellings =
        [("/%24id", "/$id"), ("/a-%3Ab", "/a-:b"), ("/%3Aa.b", "/:a.b"), ("/a%20POST", "/a%20POST"), ("/:a_é-1", "/7")];
    for (key, line) in spellings.into_iter().chain([("\u{feff}/a\u{a0}", "/a"), ("/a\u{200b}", "/a")]) {
        let (_, tab) = open(json!({ "endpoints": { key: { "dependency": "ruled" } } }));
        assert_eq!(tab.fetch(line).dependency, "ruled", "{key}");
    }
}

#[test]
fn a_random_id_has_sixteen_letters_digits_or_underscores_of_which_three_are_digits() {
    let (_, tab) = open(json!({}));
    for id in ["wxyzwxyzwxyzw123", "cus_wxyzwxyzw123", "01ARZ3NDEKTSV4RRFFQ69G5FAV", "abcdefabcdef"] {
        assert_eq!(tab.fetch(&*format!("/{id}")).dependency, format!("{ORIGIN}/:id"));
    }
    for word in ["wxyzwxyzwxyz123", "wxyzwxyzwxyzwx12", "annual-report-2024", "abcdefabcde"] {
        assert_eq!(tab.fetch(&*format!("/{word}")).dependency, format!("{ORIGIN}/{word}"));
    }
}

#[test]
fn a_url_with_no_server_behind_it_gets_one_attempt_and_no_breaker() {
    let options = ClientConfig::read(&value(json!({}))).unwrap();
    let config = Config::new(options, &resolve).unwrap();
    for (url, expected) in [("blob:https://a.example/1", (1, false)), ("data:,a", (1, false)), ("/a", (3, true))] {
        let plan = config.plan("GET", &resolve(url).unwrap(), None).unwrap();
        assert_eq!((plan.retry.attempts, plan.breaker.is_some()), expected, "{url}");
    }
}

fn tab_with_routes() -> (std::rc::Rc<World>, Tab) {
    open(json!({ "endpoints": {
        "/s/:r": {},
        "POST /w/:key": {},
        "/f/*": {},
        "/g/*": { "dependency": "group" },
        "/named": { "dependency": "/label" },
    } }))
}

#[test]
fn a_breaker_is_found_by_its_name_or_by_any_key_for_its_calls() {
    let route = ["/s/:r", "GET /s/:r", " /s/:r ", "/s/acme", "/s/:id/", "https://shop.example/s/acme"];
    let others = [("/w/1", "POST /w/2"), ("/u/7", "/u/8"), ("/g/*", "/g/a"), (" group", "/g/a"), ("/label", "/named")];
    for (name, line) in route.map(|name| (name, "/s/b")).into_iter().chain(others) {
        let (_world, tab) = tab_with_routes();
        tab.client.isolate(name).unwrap();
        assert_eq!(gists(&[tab.start(line), tab.start("/label")]), ["circuit-open", "200"], "{name}");
        tab.client.reset(name).unwrap();
        assert_eq!(tab.fetch(line), "200", "{name}");
    }
}

#[test]
fn a_breaker_that_a_call_named_is_found_though_its_name_looks_like_a_key() {
    let (_world, tab) = tab_with_routes();
    let call = || tab.fetch(ask("/a").policy(json!({ "dependency": "/f/*" })));
    call();
    tab.client.isolate("/f/*").unwrap();
    assert_eq!(call(), "circuit-open");
}

#[test]
fn a_key_that_stands_for_no_one_breaker_is_refused() {
    let (_world, tab) = tab_with_routes();
    assert!(tab.client.isolate("/f/*").unwrap_err().message().contains("the breaker's name covers many routes"));
    assert!(tab.client.reset("/s/{r}").unwrap_err().message().contains("must write a parameter as :name"));
}
