use crate::prelude::*;
use crate::saved_copies::{options, saved};
use resilient_fetch::model::copy::StorageFault;

#[test]
fn a_successful_write_drops_the_copies_of_its_url() {
    for (step, then) in
        [(ok(), "503"), (ok().redirected().header("content-type", "text/html"), "503"), (status(400), "200 cache")]
    {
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

#[test]
fn a_write_drops_the_copies_of_its_url_however_that_is_encoded() {
    let (_, tab) = open(options(json!({ "freshFor": "1h" })));
    assert_eq!(
        ["/u/a@b", "/u/a@b", "PUT /u/a%40b", "/u/a@b"].map(|line| tab.fetch(line)),
        ["200", "200 cache", "200", "200"]
    );
}

#[test]
fn a_copy_saved_after_a_drop_is_served_from_storage() {
    let (world, tab) = saved(json!({}), [ok(), status(503)]);
    tab.invalidate(None);
    world.finish();
    world.tab(options(json!({}))).fetch("/a");
    world.finish();
    assert_eq!(tab.fetch("/a"), "200 cache");
}

#[test]
fn the_next_visit_finishes_a_drop_that_failed_or_was_cut_short() {
    let drops: [fn(&Tab); 4] = [
        |tab| tab.invalidate(Some("/a")),
        |tab| drop(tab.fetch("PUT /a/")),
        |tab| (0..30).map(|index| format!("/{index}")).chain(["/a".into()]).for_each(|key| tab.invalidate(Some(&key))),
        |tab| {
            tab.page.world.storage.fault.set(Some(StorageFault::Hung));
            tab.fetch("PUT /a/");
            tab.kill();
        },
    ];
    for drop_it in drops {
        let (world, tab) = saved(json!({}), [status(503)]);
        world.storage.fault.set(Some(StorageFault::Unavailable));
        drop_it(&tab);
        world.finish();
        world.storage.fault.set(None);
        assert!((1..=20).contains(&world.channel.notes_left()));
        assert_eq!(world.tab(options(json!({}))).fetch("/a"), "503");
        world.finish();
        assert_eq!((world.storage.labels().len(), world.channel.notes_left()), (0, 0));
    }
}

#[test]
fn a_drop_that_is_due_takes_no_other_copy_with_it() {
    let (world, tab) = saved(json!({}), [status(503)]);
    for _ in 0..30 {
        tab.invalidate(Some("/other"));
    }
    tab.kill();
    assert_eq!(world.tab(options(json!({}))).fetch("/a"), "200 cache");
}

#[test]
fn a_tab_that_hears_of_a_drop_misses_the_copy_while_storage_still_has_it() {
    let (world, tab) = saved(json!({}), [status(503)]);
    let other = world.tab(options(json!({})));
    world.storage.latency.set(300.0);
    tab.invalidate(Some("/a"));
    world.wait(5.0);
    assert_eq!(other.fetch("/a"), "503");
}

#[test]
fn no_number_of_unknown_writes_makes_a_doubted_copy_fresh_again() {
    for (others, unrelated) in [(99, "200 cache"), (100, "200")] {
        let (world, tab) = saved(json!({ "freshFor": "1h" }), [status(504), ok()]);
        tab.fetch("/b");
        world.server.script("/other", [status(504)]);
        tab.fetch("POST /a");
        tab.fetch_many(others, "POST /other");
        assert_eq!([tab.fetch("/a"), tab.fetch("/b")], ["200", unrelated]);
    }
}

#[test]
fn a_burst_of_drops_that_succeed_leaves_no_note() {
    let (world, tab) = saved(json!({}), [status(503)]);
    (0..30).for_each(|index| tab.invalidate(Some(&format!("/{index}"))));
    assert_eq!(world.channel.notes_left(), 20);
    world.finish();
    assert_eq!(world.channel.notes_left(), 0);
}
