use crate::prelude::*;
use resilient_fetch::model::message::Message;
use std::rc::Rc;

fn options() -> Json {
    json!({ "defaults": { "retry": false } })
}

/// The first of two tabs has opened the breaker.
fn outage() -> (Rc<World>, Tab, Tab) {
    let (world, first) = open(options());
    let second = world.tab(options());
    world.server.script("/a", [status(500)]);
    first.fetch_many(5, "/a");
    world.wait(5.0);
    world.server.clear_log();
    (world, first, second)
}

#[test]
fn tabs_pool_their_failures() {
    let (world, first) = open(options());
    let second = world.tab(options());
    world.server.script("/a", [status(500)]);
    for tab in [&first, &second].repeat(5) {
        tab.fetch("/a");
        world.wait(5.0);
    }
    assert_eq!(world.server.count(), 5);
}

#[test]
fn every_tab_of_the_name_opens_and_closes_together() {
    let (world, first, second) = outage();
    assert_eq!(second.fetch("/a"), "circuit-open");
    assert_eq!(world.tab(json!({ "name": "other", "defaults": { "retry": false } })).fetch("/a"), "500");
    world.server.script("/a", [ok()]);
    world.wait(SECOND);
    second.fetch("/a");
    world.wait(5.0);
    assert_eq!(first.heard("breaker", "state"), ["open", "closed"]);
}

#[test]
fn a_reloaded_tab_knows_the_state_before_its_first_call() {
    let (world, first, second) = outage();
    first.kill();
    second.kill();
    assert_eq!(world.tab(options()).fetch("/a"), "circuit-open");
}

#[test]
fn a_worker_with_no_notes_learns_the_state_by_asking() {
    let (world, first) = open(options());
    world.channel.lacks_notes.set(true);
    world.server.script("/a", [status(500)]);
    first.fetch_many(5, "/a");
    let worker = world.tab(options());
    world.wait(5.0);
    assert_eq!(worker.fetch("/a"), "circuit-open");
}

#[test]
fn a_tab_that_joins_while_a_probe_hangs_sends_no_second_one() {
    let (world, first, _second) = outage();
    world.server.script("/a", [hang()]);
    world.wait(SECOND);
    first.start("/a");
    world.wait(SECOND);
    let late = world.tab(options());
    world.wait(5.0);
    assert_eq!(late.fetch("/a"), "circuit-open");
}

#[test]
fn one_probe_flies_for_all_tabs_and_the_death_of_its_tab_frees_the_turn() {
    let (world, first, second) = outage();
    world.server.script("/a", [hang(), ok()]);
    world.wait(SECOND);
    first.start("/a");
    assert_eq!(second.fetch("/a"), "circuit-open");
    first.kill();
    assert_eq!(second.fetch("/a"), "200");
    world.finish();
}

#[test]
fn with_no_locks_and_no_messages_each_tab_still_protects_itself() {
    let (world, first) = open(options());
    let second = world.tab(options());
    world.channel.lacks_locks.set(true);
    world.channel.loss.set(1.0);
    for tab in [first, second] {
        world.server.script("/a", [status(500)]);
        assert_eq!(tab.fetch_many(6, "/a")[5], "circuit-open");
        world.server.script("/a", [ok()]);
        world.wait(SECOND);
        assert_eq!(gists(&tab.start_many(2, "/a")), ["200", "circuit-open"]);
    }
}

#[test]
fn a_late_message_does_not_undo_a_newer_state() {
    let (world, first) = open(options());
    let second = world.tab(options());
    world.channel.lateness.set(500.0);
    world.server.script("/a", [status(500)]);
    first.fetch_many(5, "/a");
    world.wait(100.0);
    second.client.reset("/a").unwrap();
    world.finish();
    assert!(second.events("breaker").is_empty());
    assert_eq!(first.metrics("/a")["breaker"], "closed");
}

#[test]
fn a_page_back_from_the_cache_catches_up() {
    let (world, first) = open(options());
    let second = world.tab(options());
    world.server.script("/a", [status(500)]);
    second.while_away(|| drop(first.fetch_many(5, "/a")));
    assert_eq!(second.fetch("/a"), "circuit-open");
}

#[test]
fn a_late_message_brings_the_outages_own_times() {
    let (world, tab) = open(options());
    let peer = Tab::new(&world, json!({})).unwrap().client.host.platform.join("default", Rc::new(drop));
    world.server.script("/a", [status(500)]);
    world.wait(HOUR);
    let (dependency, at) = (format!("{ORIGIN}/a"), world.wall() - 400.0);
    peer.post(&Message::Opened { dependency: dependency.clone(), at, since: at - 39_000.0, until: at + 1000.0 });
    peer.post(&Message::Closed { dependency, at: at - 50.0 });
    world.wait(100.0);
    assert_eq!(tab.fetch("/a").retry_after, Some(500.0));
    world.wait(500.0);
    assert_eq!(tab.fetch("/a"), "500");
    // A quarter of the 40 s so far, less jitter.
    assert!((7000.0..10_010.0).contains(&tab.fetch("/a").retry_after.unwrap()));
}

#[test]
fn no_tab_probes_while_word_of_a_failed_probe_is_on_its_way() {
    let (world, first, second) = outage();
    world.channel.lateness.set(80.0);
    world.wait(SECOND);
    assert_eq!([first.fetch("/a"), second.fetch("/a")], ["500", "circuit-open"]);
}

#[test]
fn a_success_in_one_tab_ends_the_run_in_the_other() {
    let (world, first) = open(options());
    let second = world.tab(options());
    world.server.script("/a", [status(500), status(500), status(500), status(500), ok(), status(500)]);
    for tab in [&first, &first, &first, &first, &second, &first, &first] {
        assert_ne!(tab.fetch("/a").gist, "circuit-open");
        world.wait(5.0);
    }
}

#[test]
fn a_tab_that_takes_over_an_outage_knows_how_long_it_has_lasted() {
    let (world, first, second) = outage();
    for _ in 0..40 {
        world.wait(SECOND);
        first.fetch("/a");
    }
    world.wait(first.metrics("/a")["retryAfter"].as_f64().unwrap() + 5.0);
    let lasted = world.now();
    let wait = second.fetch_many(2, "/a")[1].retry_after.unwrap();
    assert!((0.69 * lasted / 4.0..=lasted / 4.0).contains(&wait), "{wait} after {lasted}");
}

#[test]
fn a_client_that_is_renamed_joins_the_tabs_of_its_new_name() {
    let (world, _first, _second) = outage();
    let tab = world.tab(json!({ "name": "other" }));
    tab.configure(options());
    assert_eq!(tab.fetch("/a"), "circuit-open");
}

#[test]
fn a_probe_is_not_sent_if_the_breaker_opened_again_while_it_took_the_lock() {
    let (world, _first, second) = outage();
    world.wait(SECOND);
    let call = second.start("/a");
    world.wait(0.5);
    second.client.isolate("/a").unwrap();
    assert_eq!((&*call.end().gist, world.server.count()), ("circuit-open", 0));
}

#[test]
fn the_note_of_a_cool_down_that_is_over_is_cleared_away_unheeded() {
    let (world, ..) = outage();
    world.wait(2.0 * SECOND);
    world.server.script("/a", [ok()]);
    assert_eq!(gists(&world.tab(options()).start_many(3, "/a")), ["200"; 3]);
    assert_eq!(world.channel.notes_left(), 0);
}
