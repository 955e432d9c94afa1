//! One tab sends at a time, and another steps in when it cannot.

use crate::{device::Device, server::Step, tab::Tab};
use resilient_fetch::model::time::{HOUR, MINUTE, Millis, SECOND};

/// How long after `mishap` befalls a sender whose request hangs the other tab delivers.
fn time_to_take_over(lacks_locks: bool, mishap: fn(Tab)) -> Millis {
    let device = Device::new(1);
    device.lacks_locks.set(lacks_locks);
    device.server.will(&[Step::AcceptThenHang, Step::Accept]);
    let sender = Tab::open(&device);
    sender.stored("ann 1");
    device.wait(100.0);
    let heir = Tab::open(&device);
    let receipt = heir.stored("ann 2");
    device.wait(SECOND);
    let began = device.timeline.now();
    mishap(sender);
    assert!(heir.delivered(receipt).is_ok());
    assert_eq!(device.applied(), ["ann 1", "ann 2"]);
    device.timeline.now() - began
}

#[test]
fn a_tab_that_closes_is_replaced_at_once() {
    for lacks_locks in [false, true] {
        assert!(time_to_take_over(lacks_locks, |tab| tab.hide()) < 100.0);
        assert!(time_to_take_over(lacks_locks, |tab| tab.outbox.close()) < 100.0);
    }
    assert!(time_to_take_over(false, Tab::crash) < 100.0);
}

#[test]
fn a_tab_that_freezes_or_crashes_with_no_lock_to_show_it_is_replaced_within_eight_seconds() {
    for time in [time_to_take_over(false, |tab| tab.freeze()), time_to_take_over(true, Tab::crash)] {
        assert!((4.0 * SECOND..8.0 * SECOND).contains(&time), "{time}");
    }
}

#[test]
fn a_slow_sender_keeps_its_lease_though_the_clock_jumps() {
    let device = Device::new(1);
    device.lacks_locks.set(true);
    device.server.will(&[Step::AcceptThenHang, Step::Accept]);
    let tabs = [(); 3].map(|()| Tab::open(&device));
    tabs[0].stored("ann 1");
    device.wait(SECOND);
    device.clock_error.set(HOUR);
    device.wait(8.9 * SECOND);
    assert_eq!(device.server.requests.borrow().len(), 1);
}

#[test]
fn a_tab_that_thaws_sends_nothing_behind_its_successor() {
    let device = Device::new(1);
    let sender = Tab::open(&device);
    sender.next_queueing.set(Some(SECOND));
    drop(sender.finish(sender.start_adding("doc", "ann old")));
    device.wait(500.0);
    sender.freeze();
    let heir = Tab::open(&device);
    drop(heir.finish(heir.start_adding("doc", "ann new")));
    device.wait(MINUTE);
    sender.thaw();
    device.wait(MINUTE);
    assert_eq!(device.applied(), ["ann old", "ann new"]);
}

#[test]
fn a_receipt_whose_news_was_lost_says_so() {
    let device = Device::new(1);
    device.message_loss.set(1.0);
    let (author, _sender) = (Tab::open(&device), Tab::open(&device));
    device.server.will(&[Step::Status(503), Step::Accept]);
    let receipt = author.stored("ann 1");
    device.wait(100.0);
    author.hide();
    device.wait(MINUTE);
    author.thaw();
    assert_eq!(author.delivered(receipt).err(), Some("missed"));
    assert_eq!(device.applied(), ["ann 1"]);
}
