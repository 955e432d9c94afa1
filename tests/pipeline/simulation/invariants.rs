//! What must hold after every run, judged by what the server, the callers and the listeners saw.

use super::{
    faults::bearer,
    policies::{Limits, ROUTES},
    run::{Made, Run},
};
use crate::prelude::*;
use std::{collections::HashSet, rc::Rc};

/// Allows for rounding in sums of times.
const EPSILON: f64 = 1e-3;

type Requests = [Rc<Received>];

pub fn check(run: &Run) {
    let log = run.world.server.log();
    let only = |is_wanted: &dyn Fn(&Received) -> bool| -> Vec<_> {
        log.iter().filter(|request| is_wanted(request)).cloned().collect()
    };
    for (index, call) in run.calls.iter().enumerate() {
        let sent = only(&|request| Rc::ptr_eq(&request.ask, &call.handle.ask));
        credentials_are_the_callers(run, call, &sent, index);
        if call.handle.ask.method != "GET" {
            a_write_is_repeated_only_when_safe(call, &sent, index);
        }
        match call.handle.settled() {
            Some(settled) => {
                it_settles_in_time(run, call, settled, index);
                the_outcome_is_true(call, settled, &sent, index);
                the_data_is_the_callers_to_see(run, call, settled, &log, index);
            }
            None => assert!(run.tabs[call.tab].is_killed, "call {index} never settled"),
        }
    }
    let events: Vec<_> = run.tabs.iter().map(|visitor| visitor.tab.events("*")).collect();
    for (number, events) in events.iter().enumerate() {
        each_call_is_reported_once(run, number, events);
    }
    let urls = ROUTES.map(|route| resolve(route).unwrap());
    let dependency_of = |href: &str| {
        let (url, limits) = urls.iter().zip(&run.limits).find(|(url, _)| url.href() == href)?;
        Some(limits.dependency.unwrap_or(url.href()))
    };
    for (url, limits) in urls.iter().zip(&run.limits) {
        let (dependency, mut probes) = (dependency_of(url.href()), Vec::new());
        for (number, events) in events.iter().enumerate() {
            let sent = only(&|request| request.tab == number && dependency_of(request.url.href()) == dependency);
            let events: Vec<_> = events.iter().filter(|event| event["dependency"].as_str() == dependency).collect();
            limits_are_kept(limits, run.world.is_http1.get(), &sent);
            pauses_are_kept(&events, &sent);
            writes_leave_in_order(run, &only(&|request| request.tab == number && request.url.href() == url.href()));
            if limits.has_breaker {
                probes.extend(probes_among(&events, &sent));
            }
        }
        if !run.world.channel.lacks_locks.get() {
            for probe in &probes {
                let unlapsed: Vec<_> =
                    probes.iter().filter(|other| probe.at - other.at < 5.0 * SECOND).cloned().collect();
                assert_eq!(in_flight_at(probe, &unlapsed), 1, "request {} is a second probe", probe.number);
            }
        }
    }
}

fn it_settles_in_time(run: &Run, call: &Made, settled: &Settled, index: usize) {
    let policy = &call.policy;
    let total = policy["timeout"]["total"].as_f64().unwrap_or(30.0 * SECOND);
    // After the deadline, a saved copy has a second to be read and a second to be checked.
    let lookup = if policy["stale"].is_null() { 0.0 } else { 2.0 * SECOND };
    let fallbacks = policy["fallback"].as_array().map_or(usize::from(!policy["fallback"].is_null()), Vec::len);
    // A deadline that is slept through, the call's or a fallback's, waits a second more.
    let overslept = run
        .naps
        .iter()
        .filter(|(_, to)| (call.at + total + SECOND..=settled.at).contains(to))
        .count()
        .min(1 + fallbacks);
    let allowed = total + lookup + (fallbacks * 3 + overslept) as f64 * SECOND;
    let awake_since = |time: f64| {
        let asleep: f64 = run.naps.iter().map(|(from, to)| (to.min(settled.at) - from.max(time)).max(0.0)).sum();
        settled.at - time - asleep
    };
    assert!(awake_since(call.at) <= allowed + EPSILON, "call {index} overran {allowed} ms");
    assert!(call.aborted_at.is_none_or(|time| awake_since(time) <= EPSILON), "call {index} outlived its abort");
}

fn each_call_is_reported_once(run: &Run, tab: usize, events: &[Json]) {
    let reports: Vec<_> = events.iter().filter(|event| event["type"] == "call").collect();
    assert_eq!(reports.iter().map(|event| event["call"].as_u64()).collect::<HashSet<_>>().len(), reports.len());
    // A fallback's URL is a call too, and a closed client has no listeners.
    let own = reports.iter().filter(|event| event["url"] != "https://shop.example/spare").count();
    let settled = run.calls.iter().filter(|call| call.tab == tab && call.handle.settled().is_some()).count();
    assert!(own == settled || run.tabs[tab].is_closed && own < settled, "tab {tab} reported {own} of {settled} calls");
}

fn a_write_is_repeated_only_when_safe(call: &Made, sent: &Requests, index: usize) {
    let is_idempotent = call.policy["idempotent"].as_bool().unwrap_or(call.handle.ask.method == "PUT");
    let keys: HashSet<_> = sent.iter().map(|request| request.header("idempotency-key")).collect();
    assert!(keys.len() <= 1, "call {index} changed its key");
    if !is_idempotent && keys.contains(&None) {
        assert!(sent.len() == 1 || sent.len() == 2 && sent[0].status() == Some(401), "call {index} was repeated");
    }
    let was_handled = |request: &Rc<Received>| request.status() == Some(200) || request.was_redirected.get();
    assert!(!sent.iter().rev().skip(1).any(was_handled), "call {index} was repeated after it was carried out");
    let end = call.handle.settled().map_or(f64::INFINITY, |settled| settled.at);
    assert!(sent.iter().all(|request| request.at <= end), "call {index} was sent after it had settled");
}

fn the_outcome_is_true(call: &Made, settled: &Settled, sent: &Requests, index: usize) {
    if call.handle.ask.method == "GET" {
        return;
    }
    let was_refused =
        |request: &Rc<Received>| matches!(request.status(), Some(400..500)) && !request.was_redirected.get();
    let truth = match sent {
        [] => "not-sent",
        _ if sent.iter().any(|request| request.status() == Some(200)) => "accepted",
        _ if sent.iter().all(was_refused) => "rejected",
        _ => "unknown",
    };
    assert_eq!((settled.outcome, settled.attempts as usize), (truth, sent.len()), "call {index}");
    assert!(!settled.gist.contains(' '), "call {index} is a write, and got a substitute");
}

fn credentials_are_the_callers(run: &Run, call: &Made, sent: &Requests, index: usize) {
    let users: HashSet<_> = sent.iter().filter_map(|request| bearer(request)).collect();
    assert!(users.len() <= 1, "call {index} was sent for {users:?}");
    // Nobody's call may always go with no token: someone can sign in just after `token()` has given none.
    for request in sent.iter().filter(|request| call.user.is_some() || bearer(request).is_some()) {
        let rightful = run.owner(call, request.tick).filter(|_| request.url.origin() == ORIGIN);
        assert_eq!(bearer(request), rightful, "call {index}, request {}", request.number);
    }
}

fn the_data_is_the_callers_to_see(run: &Run, call: &Made, settled: &Settled, log: &Requests, index: usize) {
    let Some(source) = settled.data["request"].as_u64().map(|number| &log[number as usize - 1]) else { return };
    assert!(
        bearer(source).is_none() || bearer(source) == run.owner(call, settled.tick),
        "call {index} got another user's data"
    );
    if settled.gist.ends_with("fallback") {
        return;
    }
    assert_eq!(source.ask.reference, call.handle.ask.reference, "call {index} got another route's data");
    if call.policy["stale"]["scope"] == "user" {
        let fetcher = run.calls.iter().find(|other| Rc::ptr_eq(&other.handle.ask, &source.ask)).unwrap();
        assert_eq!(fetcher.user, call.user, "call {index} got a copy that another user fetched");
    }
    let is_between = |(tab, tick): &(usize, u64)| *tab == call.tab && (source.tick..call.tick).contains(tick);
    let was_dropped =
        source.tab == call.tab && source.url.origin() == ORIGIN && run.invalidations.iter().any(is_between);
    assert!(!was_dropped, "call {index} got data from before its tab invalidated it");
}

/// How many of `all` were waiting for their headers as `request` left, itself included.
fn in_flight_at(request: &Received, all: &Requests) -> usize {
    all.iter().filter(|other| (other.tick..other.ended.get().unwrap().1).contains(&request.tick)).count()
}

fn limits_are_kept(limits: &Limits, is_http1: bool, sent: &Requests) {
    for request in sent {
        let limit = limits.in_flight.unwrap_or(if is_http1 { 5 } else { 100 });
        assert!(in_flight_at(request, sent) <= limit, "request {} exceeds the bulkhead", request.number);
    }
    if let Some((calls, per)) = limits.rate {
        for span in sent.windows(calls + 1) {
            assert!(span[calls].at - span[0].at >= per - EPSILON, "request {} exceeds the rate", span[calls].number);
        }
    }
}

/// A tab knows of the pauses in its own responses, and of those that it has told its listeners of.
fn pauses_are_kept(events: &[&Json], sent: &Requests) {
    let told = events.iter().filter(|event| event["type"] == "pause").map(|event| {
        (event["tick"].as_u64().unwrap(), event["at"].as_f64().unwrap() + event["duration"].as_f64().unwrap())
    });
    let seen = sent.iter().filter_map(|request| {
        let seconds: f64 = request.answer.borrow().as_ref()?.headers.first()?.1.parse().unwrap();
        request.ended.get().map(|(at, tick)| (tick, at + seconds * SECOND))
    });
    for (tick, until) in told.chain(seen) {
        for request in sent.iter().filter(|request| request.tick > tick) {
            assert!(request.at >= until - EPSILON, "request {} broke a pause until {until}", request.number);
        }
    }
}

fn writes_leave_in_order(run: &Run, sent: &Requests) {
    let overwrites = sent.iter().filter(|request| matches!(&*request.ask.method, "PUT" | "PATCH"));
    let order: Vec<_> = overwrites
        .filter_map(|request| run.calls.iter().position(|call| Rc::ptr_eq(&call.handle.ask, &request.ask)))
        .collect();
    assert!(order.is_sorted(), "an older write left after a newer one: calls {order:?}");
}

/// The requests sent while half-open. None may be sent while open.
fn probes_among(events: &[&Json], sent: &Requests) -> Vec<Rc<Received>> {
    let is_probe = |request: &&Rc<Received>| {
        let change =
            events.iter().rfind(|event| event["type"] == "breaker" && event["tick"].as_u64() < Some(request.tick));
        assert!(
            change.is_none_or(|event| event["state"] != "open"),
            "request {} left through an open breaker",
            request.number
        );
        change.is_some_and(|event| event["state"] == "half-open")
    };
    sent.iter().filter(is_probe).cloned().collect()
}
