use crate::prelude::*;

fn exhausted() -> (std::rc::Rc<World>, Tab) {
    let (world, tab) = with_policy(json!({ "breaker": false }));
    world.server.handle(|request| if request.url.path() == "/well" { ok() } else { status(503) });
    let attempts: Vec<_> = tab.fetch_many(7, "/a").iter().map(|answer| answer.attempts).collect();
    assert_eq!(attempts, [3, 3, 3, 3, 3, 1, 1]);
    (world, tab)
}

#[test]
fn failed_retries_use_up_the_budget_of_their_origin_alone() {
    let (_, tab) = exhausted();
    assert_eq!(tab.fetch("/b").attempts, 1);
    assert_eq!(tab.fetch("https://other.example/a").attempts, 3);
}

#[test]
fn three_successes_earn_a_retry() {
    let (_, tab) = exhausted();
    tab.fetch_many(2, "/well");
    assert_eq!(tab.fetch("/a").attempts, 1);
    tab.fetch("/well");
    assert_eq!(tab.fetch("/a").attempts, 2);
}

#[test]
fn time_alone_gives_back_a_retry_every_30_s() {
    let (world, tab) = exhausted();
    world.wait(30.0 * SECOND);
    assert_eq!(tab.fetch("/a").attempts, 2);
}

#[test]
fn a_call_can_opt_out_of_the_budget() {
    assert_eq!(exhausted().1.fetch(ask("/a").policy(json!({ "retry": { "budget": false } }))).attempts, 3);
}

#[test]
fn retries_that_help_cost_nothing() {
    let (world, tab) = open(json!({}));
    world.server.handle(|request| if request.number % 2 == 1 { status(503) } else { ok() });
    assert!(tab.fetch_many(200, "/a").iter().all(|answer| *answer == "200"));
}

#[test]
fn an_overloaded_server_gets_almost_no_retries() {
    let (world, tab) = with_policy(json!({ "breaker": false }));
    let mut rng = fastrand::Rng::with_seed(1);
    world.server.handle(move |_| if rng.f64() < 0.8 { status(503) } else { ok() });
    tab.fetch_many(1000, "/a");
    assert!(world.server.count() < 1200, "{}", world.server.count());
}

#[test]
fn a_server_that_fails_two_requests_in_five_gets_the_retries_that_it_needs() {
    let (world, tab) = with_policy(json!({ "breaker": false }));
    let mut rng = fastrand::Rng::with_seed(1);
    world.server.handle(move |_| if rng.f64() < 0.4 { status(503) } else { ok() });
    let answered = tab.fetch_many(1000, "/a").iter().filter(|answer| **answer == "200").count();
    assert!(answered > 910, "{answered}");
}
