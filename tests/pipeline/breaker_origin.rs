use crate::prelude::*;

fn after_five_routes_got(step: Step) -> (std::rc::Rc<World>, Tab) {
    let (world, tab) = with_policy(json!({ "retry": false }));
    for route in ["/a", "/b", "/c", "/d", "/e"] {
        world.server.script(route, [step.clone()]);
        tab.fetch(route);
    }
    (world, tab)
}

#[test]
fn five_silent_routes_open_the_breaker_of_their_origin() {
    for step in [reset(), hang(), status(502), status(503), status(504)] {
        let (_, tab) = after_five_routes_got(step);
        assert_eq!(tab.fetch("/f"), "circuit-open");
        assert_eq!(tab.metrics(ORIGIN)["breaker"], "open");
        assert_eq!(tab.fetch("https://other.example/f"), "200");
    }
}

#[test]
fn routes_that_answer_500_show_that_the_host_is_up() {
    assert_eq!(after_five_routes_got(status(500)).1.fetch("/f"), "200");
}

#[test]
fn any_route_may_be_the_probe() {
    let (world, tab) = after_five_routes_got(reset());
    world.wait(SECOND);
    assert_eq!(gists(&[tab.start("/f"), tab.start("/g")]), ["200", "circuit-open"]);
    assert_eq!(tab.fetch("/g"), "200");
}

#[test]
fn a_success_between_keeps_it_closed() {
    let (world, tab) = with_policy(json!({ "retry": false }));
    world.server.handle(|request| if request.url.path() == "/well" { ok() } else { reset() });
    for route in ["/a", "/b", "/c", "/d", "/well", "/e", "/f", "/g", "/h"] {
        tab.fetch(route);
    }
    assert_eq!(tab.fetch("/well"), "200");
}

#[test]
fn one_broken_widget_never_opens_it_whatever_its_ids() {
    let (world, tab) = open(json!({}));
    world.server.handle(|request| if request.url.path() == "/checkout" { ok() } else { reset() });
    for id in 0..100 {
        tab.fetch(format!("/widgets/{id}"));
        world.wait(SECOND);
    }
    assert_eq!(tab.fetch("POST /checkout"), "200");
}

#[test]
fn a_500_or_a_cut_body_neither_adds_to_the_silent_routes_nor_clears_them() {
    for step in [status(500), ok().flow(Flow::Cut)] {
        let (world, tab) = with_policy(json!({ "retry": false }));
        world.server.handle(move |request| if request.url.path() == "/broken" { step.clone() } else { reset() });
        let routes = ["/a", "/b", "/c", "/d", "/broken", "/e", "/f"];
        assert_eq!(routes.map(|route| tab.fetch(ask(route).json()))[5..], ["network", "circuit-open"]);
    }
}

#[test]
fn routes_that_were_silent_before_a_success_do_not_count_with_later_ones() {
    let (world, tab) = with_policy(json!({ "retry": false, "breaker": { "failures": 6 } }));
    world.server.handle(|request| if request.url.path() == "/well" { ok() } else { reset() });
    for route in ["/a", "/b", "/c", "/d"] {
        tab.fetch(route);
    }
    tab.fetch_many(500, "/well");
    for route in ["/e", "/f", "/g"].repeat(5) {
        tab.fetch(route);
    }
    assert_eq!(tab.fetch("/well"), "200");
}
