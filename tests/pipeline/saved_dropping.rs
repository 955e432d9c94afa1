use crate::prelude::*;
use crate::saved_copies::{options, saved};
use resilient_fetch::model::copy::StorageFault;

#[test]
fn a_successful_write_drops_the_copies_of_its_url() {
    for (step, then) in [(ok(), "503"), (status(400), "200 cache")] {
        let (world, tab) = saved(json!({}), [step, status(503)]);
        let other = world.tab(options(json!({})));
        tab.fetch("POST /a?draft");
        assert_eq!([tab.fetch("/a"), other.fetch("/a")], [then; 2]);
    }
}

#[test]
fn invalidate_drops_what_matches_in_every_tab_and_in_storage() {
    for (pattern, kept) in [(Some("GET /items/:id"), "200 cache"), (None, "503")] {
        let (world, first) = open(options(json!({})));
        let second = world.tab(options(json!({})));
        for line in ["/items/1?full", "/other"] {
            gists(&[first.start(line), second.start(line)]);
        }
        world.server.handle(|_| status(503));
        first.invalidate(pattern);
        for tab in [first, second, world.tab(options(json!({})))] {
            assert_eq!([tab.fetch("/items/1?full"), tab.fetch("/other")], ["503", kept]);
        }
    }
}

#[test]
fn a_read_in_flight_does_not_bring_back_what_was_dropped() {
    let drops: [fn(&Tab); 2] = [|tab| tab.invalidate(Some("/a")), |tab| drop(tab.fetch("PUT /a"))];
    for (drop_it, is_same_tab) in drops.into_iter().flat_map(|drop_it| [(drop_it, true), (drop_it, false)]) {
        let (world, tab) = saved(json!({}), [ok().after(500.0), ok()]);
        let other = world.tab(options(json!({})));
        tab.start("/a");
        world.wait(100.0);
        drop_it(if is_same_tab { &tab } else { &other });
        world.finish();
        world.server.script("/a", [status(503)]);
        assert_eq!(tab.fetch("/a"), "503");
    }
}

#[test]
fn a_copy_is_a_miss_from_the_moment_it_is_dropped_however_slow_storage_is() {
    let (world, _) = saved(json!({}), [status(503)]);
    world.storage.latency.set(300.0);
    let tab = world.tab(options(json!({})));
    let early = tab.start("/a");
    world.wait(100.0);
    tab.invalidate(Some("/a"));
    assert_eq!(gists(&[early, tab.start("/a")]), ["503", "503"]);
    assert_eq!(tab.fetch("/a"), "503");
}

#[test]
fn a_copy_that_storage_failed_to_drop_is_not_served() {
    for clock_change in [0.0, -HOUR] {
        let (world, tab) = saved(json!({}), [status(503)]);
        world.move_wall_clock(clock_change);
        world.storage.fault.set(Some(StorageFault::Unavailable));
        tab.invalidate(None);
        world.finish();
        world.storage.fault.set(None);
        assert_eq!(tab.fetch("/a"), "503");
    }
}

#[test]
fn a_page_back_from_the_cache_does_not_serve_what_was_dropped_meanwhile() {
    let (world, tab) = saved(json!({}), [status(503)]);
    tab.while_away(|| {
        world.tab(options(json!({}))).invalidate(None);
        world.finish();
    });
    assert_eq!(tab.fetch("/a"), "503");
}
