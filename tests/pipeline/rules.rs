use crate::prelude::*;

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
