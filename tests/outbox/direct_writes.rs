//! An entry does not land on top of a newer write that the app made directly.

use crate::{device::Device, server::Step, tab::Tab};
use resilient_fetch::model::{
    copy::StorageFault,
    failure::Outcome,
    time::{MINUTE, SECOND},
};
use std::rc::Rc;

/// Each of two tabs has tried `ann old`, or knows that the other has. The next try would be accepted.
fn with_old_entry() -> (Rc<Device>, [Tab; 2]) {
    let device = Device::new(1);
    device.server.will(&[Step::Status(429), Step::Accept]);
    let tabs = [(); 2].map(|()| Tab::open(&device));
    device.wait(SECOND);
    tabs[0].finish(tabs[0].start_adding("doc", "ann old")).ok().unwrap();
    device.wait(100.0);
    (device, tabs)
}

#[test]
fn an_older_entry_is_parked_for_every_tab_and_goes_only_on_retry() {
    let (device, tabs) = with_old_entry();
    tabs[1].write_directly("doc/", 5.0, true);
    device.wait(10.0 * MINUTE);
    let entry = tabs[0].list().remove(0);
    assert!(entry.is_superseded() && entry.outcome() == Outcome::Rejected);
    assert!(device.applied().is_empty());
    let receipt = tabs[0].ask(async move |outbox| outbox.retry(&entry.id).await).ok().unwrap();
    assert_eq!(tabs[0].delivered(receipt).unwrap().status, 201);
}

#[test]
fn it_waits_for_the_direct_write_and_goes_if_that_fails() {
    let (device, [tab, other]) = with_old_entry();
    other.crash();
    tab.write_directly("doc", MINUTE, false);
    device.wait(MINUTE);
    assert!(device.applied().is_empty());
    device.wait(2.0 * MINUTE);
    assert_eq!(device.applied(), ["ann old"]);
}

#[test]
fn a_request_that_the_client_had_queued_does_not_leave() {
    let device = Device::new(1);
    let tab = Tab::open(&device);
    tab.next_queueing.set(Some(100.0));
    tab.finish(tab.start_adding("doc", "ann old")).ok().unwrap();
    device.wait(50.0);
    tab.write_directly("doc", SECOND, true);
    device.wait(MINUTE);
    assert!(device.applied().is_empty() && tab.list()[0].is_superseded());
}

#[test]
fn it_stays_unsent_while_storage_cannot_park_it() {
    let (device, [tab, other]) = with_old_entry();
    other.crash();
    device.disk.fault.set(Some(StorageFault::Unavailable));
    tab.write_directly("doc", 5.0, true);
    device.wait(SECOND);
    device.disk.fault.set(None);
    device.wait(MINUTE);
    assert!(device.applied().is_empty() && tab.list()[0].is_superseded());
}

#[test]
fn writes_of_one_millisecond_count_in_the_order_made() {
    let device = Device::new(1);
    let tab = Tab::open(&device);
    let old = tab.start_adding("doc", "ann old");
    tab.write_directly("doc", 0.0, true);
    let new = tab.start_adding("doc", "ann new");
    let [old, new] = [old, new].map(|adding| tab.finish(adding).ok().unwrap());
    assert_eq!(tab.delivered(old).err(), Some("unknown"));
    assert!(tab.delivered(new).is_ok());
    assert_eq!(device.applied(), ["ann new"]);
}

#[test]
fn another_url_another_user_and_a_post_are_left_alone() {
    let (device, [tab, _]) = with_old_entry();
    tab.stored("ann post");
    for path in ["default", "doc?id=2", "doc/2"] {
        tab.write_directly(path, 5.0, true);
    }
    tab.user.set("bob");
    tab.write_directly("doc", 5.0, true);
    tab.user.set("ann");
    device.wait(MINUTE);
    assert_eq!(device.applied(), ["ann post", "ann old"]);
}
