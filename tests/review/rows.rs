use super::*;

fn calls(review: &Review) -> Vec<&str> {
    review.rows.iter().map(|row| &*row.call).collect()
}

#[test]
fn each_method_of_each_rule_has_a_row_and_the_defaults_come_last() {
    let rules = json!({ "get|put /cart/": {}, "/news": {}, "/pay": { "idempotencyKey": true }, "//cdn.example/*": {} });
    let review = review(json!({ "baseUrl": "/v1", "endpoints": rules }));
    let expected = ["GET /cart", "PUT /cart", "GET /news", "GET /pay", "POST /pay", "GET https://cdn.example/*"];
    assert_eq!(calls(&review), [&expected[..], &["any other GET", "any other POST"]].concat());
    assert_eq!(review.rows[0].dependency.as_deref(), Some("/v1/cart"));
    assert_eq!(review.rows[5].dependency, None);
}

#[test]
fn a_url_that_only_starts_like_the_base_keeps_its_whole_name() {
    let rules = json!({ "https://shop.example/v10/a": {}, "https://shop.example/v1/a": {}, "/": {} });
    let review = review(json!({ "baseUrl": "https://shop.example/v1", "endpoints": rules }));
    assert_eq!(calls(&review)[..3], ["GET https://shop.example/v10/a", "GET /a", "GET /"]);
}

#[test]
fn a_row_shows_all_layers_merged() {
    let review = review(json!({
        "defaults": { "timeout": { "total": "90s" } },
        "endpoints": {
            "/shop/*": { "retry": { "attempts": 4, "statuses": [502, 503] }, "bulkhead": { "limit": 2 } },
            "GET /shop/cart": { "retry": { "jitter": 0.125 }, "breaker": { "failures": 1 }, "dependency": "cart" },
        },
    }));
    let row = &review.rows[1];
    assert_eq!(row.timeout, "90 s total, 10 s per attempt (default)");
    assert_eq!(row.retry, "4 attempts, backoff from 100 ms ±12.5%, on 502/503");
    assert_eq!(row.breaker, "opens after 1 failure, bulkhead of 2 requests, as `cart`");
}

#[test]
fn a_general_fallback_is_not_shown_for_a_write_since_it_never_reaches_one() {
    let defaults = json!({ "fallback": [{ "url": "/spare?key=secret" }, "fn:spare", "discard"] });
    let review = review(json!({ "defaults": defaults, "endpoints": { "GET|POST /a": {} } }));
    assert_eq!(review.rows[0].degradation, "`/spare`, then a function, then discarded");
    assert_eq!((&*review.rows[1].degradation, &*review.rows[1].retry), ("none", "never: not safe to repeat"));
}

#[test]
fn no_header_and_no_fallback_data_is_in_the_report() {
    let config = json!({ "headers": { "x-key": "secret" }, "defaults": { "fallback": { "json": "secret" } } });
    assert!(!serde_json::to_string(&review(config)).unwrap().contains("secret"));
}

#[test]
fn a_wrong_configuration_or_option_is_refused_with_its_path() {
    let refusal = |config, options| try_review(config, options).err().unwrap();
    assert!(refusal(json!({ "baseUrl": "v1" }), json!({})).contains("baseUrl must be"));
    assert!(refusal(json!({}), json!({ "budget": 0 })).contains("options.budget must be"));
    assert!(refusal(json!({}), json!({ "ignore": ["no-jitter", "all"] })).contains("options.ignore[1] must be one of"));
}

#[test]
fn a_breaker_that_its_failure_rate_opens_first_says_so() {
    let review = of_rule("/a", json!({ "breaker": { "failures": 100, "failureRate": 0.5 } }));
    assert_eq!(review.rows[0].breaker, "opens at 50% of 20 attempts failing, default bulkhead");
}

#[test]
fn rules_that_cross_have_a_row_for_what_they_share() {
    let calls = |one: &str, other: &str| -> Vec<_> {
        let rows = review(json!({ "endpoints": { one: {}, other: {} } })).rows;
        rows[2..rows.len() - 2].iter().map(|row| row.call.clone()).collect()
    };
    assert_eq!(calls("/shops/:id/report", "/shops/acme/*"), ["GET /shops/acme/report"]);
    assert_eq!(calls("PUT /:shop/cart", "/acme/:page"), ["PUT /acme/cart"]);
    for other in
        ["/shops/*", "/shops/:name/report", "POST /shops/acme/*", "/users/:id/*", "https://b.example/shops/a/*"]
    {
        assert!(calls("GET /shops/:id/report", other).is_empty(), "{other}");
    }
}
