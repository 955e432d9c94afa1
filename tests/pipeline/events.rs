use crate::prelude::*;

#[test]
fn a_call_reports_each_step_in_order_and_no_query() {
    let (world, tab) = with_policy(json!({ "retry": { "attempts": 2, "jitter": 0 }, "fallback": "discard" }));
    world.server.script("/a", [status(503), reset()]);
    tab.fetch("/a?token=secret");
    let expected = [
        json!({ "type": "attempt", "attempt": 1, "status": 503, "code": "http", "duration": 10.0 }),
        json!({ "type": "retry", "attempt": 2, "status": 503, "delay": 100.0 }),
        json!({ "type": "attempt", "attempt": 2, "status": null, "code": "network" }),
        json!({ "type": "degraded", "source": "fallback", "reason": "network" }),
        json!({ "type": "call", "attempts": 2, "status": 204, "source": "fallback", "duration": 120.0 }),
    ];
    let events = tab.events("*");
    assert_eq!(events.len(), expected.len());
    for (event, fields) in events.iter().zip(expected) {
        assert!(fields.as_object().unwrap().iter().all(|(name, field)| event[name] == *field), "{event}");
        assert_eq!([&event["dependency"], &event["url"]], ["https://shop.example/a"; 2]);
    }
}

#[test]
fn pauses_and_refusals_are_reported() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [status(429).header("retry-after", "60")]);
    tab.fetch_many(2, "/a");
    assert_eq!(tab.heard("pause", "duration"), [MINUTE]);
    assert_eq!(tab.heard("refused", "code"), ["rate-limited"]);
}

#[test]
fn a_listener_hears_its_own_type_until_it_unsubscribes() {
    let tab = Tab::new(&open(json!({})).0, json!({})).unwrap();
    let heard = std::rc::Rc::new(std::cell::RefCell::new(Vec::new()));
    let log = heard.clone();
    tab.define("fn:listen", move |event| {
        log.borrow_mut().push(event["type"].clone());
        Ok(json!(null))
    });
    let id = tab.client.subscribe("call", value("fn:listen")).unwrap();
    tab.fetch("/a");
    tab.client.unsubscribe(id);
    tab.fetch("/a");
    assert_eq!(*heard.borrow(), ["call"]);
}

#[test]
fn an_unknown_type_or_a_listener_that_is_no_function_is_refused() {
    let (_, tab) = open(json!({}));
    assert!(tab.client.subscribe("retries", value("fn:listen")).unwrap_err().message().contains("one of: call"));
    assert!(tab.client.subscribe("call", value(7)).unwrap_err().message().contains("must be a function"));
}

#[test]
fn a_listener_may_close_the_client_at_any_event() {
    for kind in ["attempt", "retry", "pause", "breaker", "degraded", "storage", "call"] {
        let (world, tab) =
            with_policy(json!({ "breaker": { "failures": 2 }, "stale": { "scope": "public" }, "fallback": "discard" }));
        world.storage.fault.set(Some(resilient_fetch::model::copy::StorageFault::Corrupt));
        world.server.script("/a", [status(503).header("retry-after", "1")]);
        let client = tab.client.clone();
        tab.define("fn:close", move |_| {
            client.close();
            Ok(json!(null))
        });
        tab.client.subscribe(kind, value("fn:close")).unwrap();
        tab.fetch("/a");
        world.assert_at_rest();
        assert_eq!(tab.fetch("/a"), "closed", "{kind}");
    }
}

#[test]
fn a_response_counts_as_a_failed_call_from_status_400() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [status(304), status(400)]);
    tab.fetch_many(2, "/a");
    assert_eq!(tab.heard("call", "code"), [Json::Null, json!("http")]);
}

#[test]
fn nothing_is_heard_after_close() {
    let (world, tab) = open(json!({}));
    let call = tab.start("/a");
    world.wait(5.0);
    tab.client.close();
    assert_eq!((&*call.end().gist, tab.events("*")), ("closed", Vec::new()));
}

#[test]
fn durations_count_from_the_call_and_from_its_attempt() {
    let (world, tab) = with_policy(json!({ "retry": { "jitter": 0 } }));
    world.server.script("/a", [status(503), ok().after(30.0)]);
    world.wait(SECOND);
    tab.fetch("/a");
    assert_eq!(tab.heard("attempt", "duration"), [10.0, 30.0]);
    assert_eq!(tab.heard("call", "duration"), [140.0]);
}
