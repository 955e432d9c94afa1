use crate::prelude::*;
use crate::saved_copies::{options, saved};
use resilient_fetch::model::copy::StorageFault::{Corrupt, Full, Hung, Unavailable};

fn stored(world: &World) -> Vec<String> {
    world.finish();
    let mut paths: Vec<_> = world.storage.labels().iter().map(|label| label.resource.replace(ORIGIN, "")).collect();
    paths.sort();
    paths
}

#[test]
fn past_its_bytes_a_store_evicts_the_least_recently_used() {
    let (world, tab) = open(options(json!({ "storage": "localstorage", "freshFor": "1h" })));
    world.server.handle(|_| ok().size(600e3));
    for line in ["/a", "/b", "/c", "/a", "/d"] {
        tab.fetch(line);
        world.wait(5.0);
    }
    assert_eq!(stored(&world), ["/a", "/c", "/d"]);
}

#[test]
fn memory_is_bounded_too() {
    let (world, tab) = open(options(json!({ "storage": "memory" })));
    world.server.handle(|_| ok().size(10e6));
    let fetch_all = || ["/a", "/b", "/c", "/d"].map(|line| tab.fetch(line));
    fetch_all();
    world.server.handle(|_| reset());
    assert_eq!(fetch_all(), ["network", "200 cache", "200 cache", "200 cache"]);
}

#[test]
fn tabs_keep_a_shared_store_within_its_entries() {
    let (world, first) = open(options(json!({ "storage": "localstorage" })));
    let tabs = [first, world.tab(options(json!({ "storage": "localstorage" })))];
    for index in 0..600 {
        tabs[index % 2].fetch(format!("/{index:03}"));
    }
    assert_eq!(stored(&world), (100..600).map(|index| format!("/{index:03}")).collect::<Vec<_>>());
}

#[test]
fn a_later_visit_clears_away_expired_copies() {
    let (world, _) = saved(json!({}), [ok()]);
    world.wait(2.0 * DAY);
    world.tab(options(json!({}))).fetch("/b");
    assert_eq!(stored(&world), ["/b"]);
}

#[test]
fn when_saving_fails_the_answer_is_not_delayed_and_memory_stands_in() {
    for fault in [Full, Unavailable, Hung] {
        let (world, tab) = open(options(json!({})));
        world.storage.fault.set(Some(fault));
        world.server.script("/a", [ok(), status(503)]);
        let answers = tab.fetch_many(2, "/a");
        assert_eq!((answers[0].took, answers[1].took, &*answers[1].gist), (10.0, 10.0, "200 cache"));
        world.finish();
        assert_eq!(tab.heard("storage", "reason"), [fault.name()]);
    }
}

#[test]
fn when_reading_fails_it_is_a_miss_and_an_event_within_a_second() {
    for (fault, took) in [(Corrupt, 10.0), (Unavailable, 10.0), (Hung, 1010.0)] {
        let (world, _) = saved(json!({}), [status(503)]);
        world.storage.fault.set(Some(fault));
        let tab = world.tab(options(json!({})));
        let answers = tab.fetch_many(2, "/a");
        assert_eq!((&*answers[0].gist, answers[0].took, answers[1].took), ("503", took, 10.0));
        assert_eq!(tab.heard("storage", "reason")[0], fault.name());
    }
}

#[test]
fn hung_storage_leaves_a_short_call_the_time_for_its_request() {
    let (world, tab) = open(options(json!({ "freshFor": "1h" })));
    world.storage.fault.set(Some(Hung));
    assert_eq!(tab.fetch(ask("/a").policy(json!({ "timeout": { "total": 200 } }))), "200");
}

#[test]
fn a_copy_that_is_replaced_or_dropped_gives_its_room_back() {
    let (world, tab) = open(options(json!({ "storage": "localstorage" })));
    world.server.handle(|_| ok().size(600e3));
    for line in ["/a", "/b", "/b", "/b", "/c", "PUT /c", "/d"] {
        tab.fetch(line);
        world.wait(5.0);
    }
    assert_eq!(stored(&world), ["/a", "/b", "/d"]);
}

#[test]
fn a_copy_counts_as_its_body_its_headers_and_its_url() {
    let (world, tab) = open(options(json!({})));
    world.server.script("/a", [ok().size(1000.0).header("etag", "abc")]);
    tab.fetch("/a");
    world.finish();
    assert_eq!(world.storage.labels()[0].size, (1000 + "etagabc".len() + "https://shop.example/a".len()) as f64);
}
