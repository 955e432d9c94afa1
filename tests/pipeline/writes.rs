use crate::prelude::*;

fn keyed(steps: impl IntoIterator<Item = Step>) -> (std::rc::Rc<World>, Tab) {
    let (world, tab) = with_policy(json!({ "idempotencyKey": true }));
    world.server.script("/pay", steps);
    (world, tab)
}

#[test]
fn a_write_is_repeated_only_if_it_is_declared_safe_to_repeat() {
    let cases = [
        ("POST", json!({}), 1),
        ("PATCH", json!({}), 1),
        ("PUT", json!({}), 3),
        ("DELETE", json!({}), 3),
        ("OPTIONS", json!({}), 3),
        ("PUT", json!({ "idempotent": false }), 1),
        ("GET", json!({ "read": false }), 1),
        ("POST", json!({ "idempotent": true }), 3),
        ("POST", json!({ "idempotencyKey": true }), 3),
        ("POST", json!({ "read": true }), 3),
    ];
    for (method, policy, attempts) in cases {
        let (world, tab) = with_policy(policy.clone());
        world.server.script("/a", [reset()]);
        tab.fetch(format!("{method} /a"));
        assert_eq!(world.server.count(), attempts, "{method} {policy}");
    }
}

#[test]
fn a_stream_or_a_key_that_no_cors_would_drop_is_never_repeated() {
    for write in [ask("POST /pay").upload(Upload::Stream), ask("POST /pay").option("mode", "no-cors")] {
        assert_eq!(keyed([reset()]).1.fetch(write).attempts, 1);
    }
}

#[test]
fn a_write_that_got_a_2xx_or_a_redirect_is_never_repeated() {
    for (step, outcome) in [(ok().flow(Flow::Cut), "accepted"), (status(503).redirected(), "unknown")] {
        let error = keyed([step]).1.fetch(ask("POST /pay").json());
        assert_eq!((error.attempts, error.outcome), (1, outcome));
    }
}

#[test]
fn each_write_has_one_uuid_from_its_first_attempt() {
    let (world, tab) = keyed([reset(), ok()]);
    let [first, second] = [(); 2].map(|()| tab.fetch("POST /pay").key.unwrap());
    tab.fetch("GET /pay");
    assert_eq!(world.server.headers("idempotency-key"), [&*first, &first, &second, "-"]);
    assert_ne!(first, second);
    assert_eq!(first.split('-').map(str::len).collect::<Vec<_>>(), [8, 4, 4, 4, 12]);
    assert!(&first[14..15] == "4" && "89ab".contains(&first[19..20]));
}

#[test]
fn the_key_can_be_quoted_renamed_or_given_by_the_caller() {
    let (world, tab) = with_policy(json!({ "idempotencyKey": { "header": "X-Key", "quoted": true } }));
    let literal = tab.fetch(ask("POST /pay").policy(json!({ "idempotencyKey": "a\"b" })));
    let own = tab.fetch(ask("POST /pay").header("x-key", "mine"));
    assert_eq!(world.server.headers("x-key"), [r#""a\"b""#, "mine"]);
    assert_eq!([literal.key.unwrap(), own.key.unwrap()], ["a\"b", "mine"]);
}

#[test]
fn a_409_is_retried_only_after_an_attempt_of_unknown_outcome() {
    assert_eq!(keyed([reset(), status(409), ok()]).1.fetch("POST /pay"), "200");
    assert_eq!(keyed([status(409), ok()]).1.fetch("POST /pay"), "409");
    assert_eq!(keyed([status(429), status(409), ok()]).1.fetch("POST /pay"), "409");
}

#[test]
fn the_outcome_says_what_is_known_of_every_attempt() {
    let cases = [
        (vec![status(201)], "accepted"),
        (vec![reset(), ok()], "accepted"),
        (vec![status(422)], "rejected"),
        (vec![status(429), status(400)], "rejected"),
        (vec![status(404).redirected()], "unknown"),
        (vec![status(504)], "unknown"),
        (vec![hang()], "unknown"),
        (vec![reset(), status(400)], "unknown"),
        (vec![status(500), status(429)], "unknown"),
    ];
    for (index, (steps, outcome)) in cases.into_iter().enumerate() {
        assert_eq!(keyed(steps).1.fetch("POST /pay").outcome, outcome, "case {index}");
    }
}

#[test]
fn a_write_that_never_left_says_so() {
    let (world, tab) = with_policy(json!({ "bulkhead": { "limit": 1 }, "timeout": { "total": 500 } }));
    world.server.script("/pay", [hang()]);
    let calls = tab.start_many(2, "POST /pay");
    assert_eq!([calls[0].end().outcome, calls[1].end().outcome], ["unknown", "not-sent"]);
    assert!(calls[0].end().message.contains("It may have taken effect"));
    assert_eq!(world.server.count(), 1);
}

#[test]
fn a_blank_key_in_the_calls_headers_is_no_key() {
    for blank in ["", "undefined", "null"] {
        let (world, tab) = with_policy(json!({ "idempotencyKey": true }));
        let key = tab.fetch(ask("POST /a").header("idempotency-key", blank)).key.unwrap();
        assert_eq!((key.len(), world.server.headers("idempotency-key")), (36, vec![key]));
    }
}

#[test]
fn a_redirect_to_a_page_which_may_be_a_sign_in_form_is_no_proof_of_a_write() {
    let cases = [
        (ok().redirected(), "Text/HTML; charset=utf-8", "unknown"),
        (ok().redirected(), "application/json", "accepted"),
        (ok(), "text/html", "accepted"),
    ];
    for (step, kind, outcome) in cases {
        let (world, tab) = open(json!({}));
        world.server.script("/a", [step.text("<form>").header("content-type", kind)]);
        let answer = tab.fetch(ask("PUT /a").json());
        assert_eq!((answer.outcome, answer.attempts), (outcome, 1));
    }
}

#[test]
fn only_a_put_or_a_delete_is_said_to_replace_its_url() {
    let (_, tab) = open(json!({ "endpoints": { "PUT /query": { "read": true } } }));
    let replaced = ["PUT /a?1", "DELETE /a", "PATCH /a", "PUT /query"].map(|line| tab.fetch(line).replaced_url);
    let url = |path| Some(format!("{ORIGIN}{path}"));
    assert_eq!(replaced, [url("/a?1"), url("/a"), None, None]);
}
