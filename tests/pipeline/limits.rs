//! The rows of docs/limits.md, from both sides. Those that a feature's own tests pin are not repeated.

use crate::{
    prelude::*,
    saved_copies::{options, saved},
};
use resilient_fetch::model::copy::StorageFault::Hung;
use std::future::pending;

const MB: f64 = 1024.0 * 1024.0;

fn try_rules(keys: impl Iterator<Item = String>) -> Result<Tab, String> {
    let endpoints: Json = keys.map(|key| (key, json!({ "dependency": "ruled" }))).collect();
    Tab::new(&open(json!({})).0, json!({ "endpoints": endpoints }))
}

#[test]
fn there_may_be_10000_rules() {
    let with = |count| try_rules((0..count).map(|index| format!("/page-{index}")));
    assert_eq!(with(10_000).unwrap().fetch("/page-9999").dependency, "ruled");
    assert!(with(10_001).err().unwrap().contains("endpoints must be a plain object of at most 10,000"));
}

#[test]
fn a_pattern_may_have_64_segments_and_a_call_any_number() {
    let with = |count| try_rules([("/a".repeat(count))].into_iter());
    let tab = with(64).unwrap();
    assert_eq!(tab.fetch("/a".repeat(64)).dependency, "ruled");
    assert_eq!(tab.fetch("/a".repeat(100_000)), "200");
    assert!(with(65).err().unwrap().contains("may have at most 64 segments"));
}

#[test]
fn a_list_of_fallbacks_cannot_be_nested() {
    let refusal = Tab::new(&open(json!({})).0, json!({ "defaults": { "fallback": [["discard"]] } })).err().unwrap();
    assert!(refusal.contains("defaults.fallback[0] must be"), "{refusal}");
}

#[test]
fn a_queue_holds_10000_calls() {
    let (world, tab) = open(json!({}));
    world.server.script("/a", [hang()]);
    let calls = tab.start_many(100 + 10_000 + 1, "/a");
    world.wait(0.0);
    let refused: Vec<_> = calls.iter().filter_map(Handle::settled).map(|settled| &*settled.gist).collect();
    assert_eq!((refused, &tab.metrics("/a")["queued"]), (vec!["bulkhead-full"], &json!(10_000)));
}

#[test]
fn json_buffers_256_mb_and_more_is_neither_retried_nor_held_against_the_server() {
    let (world, tab) = with_policy(json!({ "breaker": { "failures": 1 } }));
    world.server.script("/a", [ok().size(256.0 * MB), ok().size(256.0 * MB + 1.0)]);
    assert_eq!(tab.fetch(ask("/a").json()), "200");
    let error = tab.fetch(ask("/a").json());
    assert_eq!((&*error.gist, error.attempts), ("invalid-body", 1));
    assert!(error.message.contains("too large for json()"));
    assert_eq!(tab.fetch("/a"), "200");
}

#[test]
fn a_saved_body_may_have_10_mb_or_1_mb_in_localstorage() {
    for (storage, largest) in [("indexeddb", 10.0 * MB), ("memory", 10.0 * MB), ("localstorage", MB)] {
        for read in [ask("/a"), ask("/a").json()] {
            for (size, gist, reasons) in [(largest, "200 cache", &[][..]), (largest + 1.0, "network", &["too-large"])] {
                let (world, tab) = open(options(json!({ "storage": storage })));
                world.server.script("/a", [ok().size(size), reset()]);
                assert_eq!(tab.fetch_many(2, read.clone()), ["200", gist], "{storage}");
                assert_eq!(tab.heard("storage", "reason"), reasons);
            }
        }
    }
}

#[test]
fn a_body_has_a_minute_to_arrive_and_be_saved() {
    for (seconds, count) in [(58, 1), (62, 0)] {
        let (world, tab) = open(options(json!({})));
        world.server.script("/a", [ok().flow(Flow::Chunks { count: seconds, gap: SECOND })]);
        tab.fetch("/a");
        world.finish();
        assert_eq!(world.storage.labels().len(), count);
    }
}

/// Which of the first two copies are left after `count` of this size were saved.
fn first_two_kept(storage: &str, count: usize, size: f64) -> [bool; 2] {
    let (world, tab) = open(options(json!({ "storage": storage })));
    world.server.handle(move |_| ok().size(size));
    for index in 0..count {
        tab.fetch(format!("/{index}"));
    }
    world.finish();
    world.server.handle(|_| reset());
    let reader = if storage == "memory" { tab } else { world.tab(options(json!({ "storage": storage }))) };
    ["/0", "/1"].map(|line| reader.fetch(line) == "200 cache")
}

#[test]
fn each_storage_holds_its_number_of_copies_and_no_more() {
    for (storage, entries) in [("indexeddb", 10_000), ("localstorage", 500), ("memory", 10_000)] {
        assert_eq!(first_two_kept(storage, entries + 1, 1.0), [false, true], "{storage}");
    }
}

#[test]
fn each_storage_holds_its_megabytes_and_no_more() {
    for (storage, megabytes) in [("indexeddb", 100), ("localstorage", 2), ("memory", 32)] {
        assert_eq!(first_two_kept(storage, megabytes + 1, MB - 100.0), [false, true], "{storage}");
    }
}

#[test]
fn a_schema_has_a_second_to_check_a_copy() {
    let (_, tab) = saved(json!({}), [status(503)]);
    tab.define_async("fn:hang", |_| pending());
    let error = tab.fetch(ask("/a").schema("fn:hang"));
    assert_eq!((&*error.gist, error.took), ("http", 10.0 + SECOND));
}

#[test]
fn storage_has_ten_seconds_to_save_or_drop() {
    let acts: [fn(&Tab); 2] = [|tab| drop(tab.start("/b")), |tab| tab.invalidate(None)];
    for act in acts {
        let (world, tab) = saved(json!({}), [ok()]);
        world.storage.fault.set(Some(Hung));
        act(&tab);
        world.wait(9.9 * SECOND);
        assert!(tab.events("storage").is_empty());
        world.wait(0.2 * SECOND);
        assert_eq!(tab.heard("storage", "reason"), ["hung"]);
    }
}

#[test]
fn refresh_has_30_seconds() {
    let (world, tab) = open(json!({ "auth": { "refresh": "fn:hang" }, "defaults": { "timeout": false } }));
    tab.define_async("fn:hang", |_| pending());
    world.server.script("/a", [status(401)]);
    let answer = tab.fetch("/a");
    assert_eq!((&*answer.gist, answer.took), ("401", 10.0 + 30.0 * SECOND));
}

#[test]
fn storage_that_hung_on_a_read_is_left_alone_for_five_seconds() {
    for (wait, gist) in [(4.9 * SECOND, "503"), (5.0 * SECOND, "200 cache")] {
        let (world, _) = saved(json!({}), [status(503)]);
        let reloaded = world.tab(options(json!({})));
        world.storage.fault.set(Some(Hung));
        assert_eq!(reloaded.fetch("/a"), "503");
        world.storage.fault.set(None);
        world.wait(wait);
        assert_eq!(reloaded.fetch("/a"), gist);
    }
}
