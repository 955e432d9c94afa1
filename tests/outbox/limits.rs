//! The outbox's rows of docs/limits.md that need no browser.

use crate::{device::Device, server::Step, tab::Tab};
use resilient_fetch::{
    host::outbox::Shelf,
    model::time::{MINUTE, SECOND},
};
use serde_json::json;

#[test]
fn by_default_it_holds_50000_entries_and_100_mb() {
    let is_refused = |entries: u32, bytes: f64| {
        let device = Device::new(1);
        device.is_offline.set(true);
        let tab = Tab::open(&device);
        // Totals at a limit are counted afresh, but only once a minute.
        for _ in 0..2 {
            device.wait(SECOND);
            device.disk.set(Shelf::Books, "totals", json!({ "last": 60_000, "entries": entries, "bytes": bytes }));
            if let Err(error) = tab.add("ann 1") {
                return Some(error.message());
            }
        }
        None
    };
    assert_eq!(is_refused(49_999, 100e6 - 1000.0), None);
    assert!(is_refused(50_000, 0.0).unwrap().contains("maxEntries"));
    assert!(is_refused(1, 100e6).unwrap().contains("maxBytes"));
}

#[test]
fn a_tab_sends_16_lanes_at_once_and_the_others_follow() {
    let device = Device::new(1);
    device.server.will(&[Step::AcceptThenHang]);
    let tab = Tab::open(&device);
    let adding: Vec<_> = (0..20).map(|lane| tab.start_adding(&lane.to_string(), &format!("ann {lane}"))).collect();
    device.wait(5.0 * SECOND);
    assert_eq!(device.applied().len(), 16);
    device.wait(MINUTE);
    assert_eq!(device.applied().len(), adding.len());
}

#[test]
fn a_crash_leaves_at_most_64_entries_in_doubt() {
    let device = Device::new(1);
    let tab = Tab::open(&device);
    let _adding: Vec<_> = (0..600).map(|number| tab.start_adding("default", &format!("ann {number}"))).collect();
    let in_doubt = || device.disk.on(Shelf::Queue).iter().filter(|(_, entry)| !entry["sentAt"].is_null()).count();
    let most = (0..100).map(|_| {
        device.wait(20.0);
        in_doubt()
    });
    assert_eq!(most.max(), Some(64));
}
