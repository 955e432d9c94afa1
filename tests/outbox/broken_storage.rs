//! Storage that is full, hung or damaged costs no entry.

use crate::{device::Device, json::Json, server::Step, tab::Tab};
use resilient_fetch::{
    host::outbox::Shelf,
    model::{
        copy::StorageFault,
        time::{HOUR, MINUTE, SECOND},
    },
};
use serde_json::json;

#[test]
fn add_rejects_while_storage_is_broken_and_never_stores_the_write_later() {
    let faults = [
        (StorageFault::Full, "storage-full"),
        (StorageFault::Unavailable, "storage-unavailable"),
        (StorageFault::Hung, "storage-unavailable"),
    ];
    for (fault, code) in faults {
        let device = Device::new(1);
        device.server.will(&[Step::Status(503), Step::Accept]);
        let tab = Tab::open(&device);
        tab.stored("ann 1");
        device.wait(100.0);
        device.disk.fault.set(Some(fault));
        assert_eq!(tab.add("ann 2").err().map(|error| error.code()), Some(code));
        assert!(tab.faults.borrow().contains(&fault));
        device.wait(MINUTE);
        device.disk.fault.set(None);
        device.wait(2.0 * MINUTE);
        assert_eq!(device.applied(), ["ann 1"]);
    }
}

#[test]
fn full_storage_still_lets_go_of_what_is_delivered_or_removed() {
    let device = Device::new(1);
    let tab = Tab::open(&device);
    tab.next_queueing.set(Some(100.0));
    let (first, second) = (tab.stored("ann 1"), tab.stored("ann 2"));
    device.wait(50.0);
    device.disk.fault.set(Some(StorageFault::Full));
    assert!(tab.delivered(first).is_ok());
    assert!(tab.ask(async move |outbox| matches!(outbox.remove(&second.id).await, Ok(Some(_)))));
    assert_eq!(device.disk.on(Shelf::Bodies), []);
}

#[test]
fn after_a_failed_checkpoint_a_delivered_entry_with_no_key_is_deleted_only_by_the_holder_of_its_lease() {
    for (loses_lease, entries_left) in [(false, 0), (true, 1)] {
        let device = Device::new(1);
        let tab = Tab::open(&device);
        tab.next_queueing.set(Some(100.0));
        tab.finish(tab.start_adding("doc", "ann 1")).ok().unwrap();
        device.wait(50.0);
        if loses_lease {
            let (lane, _) = device.disk.on(Shelf::Books).into_iter().find(|(key, _)| key != "totals").unwrap();
            device.disk.set(Shelf::Books, &lane, json!({ "token": "another", "beat": 1, "locked": false }));
        }
        device.disk.refuses_next.set(true);
        device.wait(100.0);
        assert_eq!((device.applied().len(), device.disk.on(Shelf::Queue).len()), (1, entries_left));
    }
}

#[test]
fn a_late_answer_deletes_nothing_from_a_database_that_was_cleared_meanwhile() {
    let device = Device::new(1);
    device.server.will(&[Step::Accept, Step::Status(503)]);
    let tab = Tab::open(&device);
    tab.next_queueing.set(Some(100.0));
    tab.stored("ann 1");
    device.wait(50.0);
    device.disk.records.take();
    let second = tab.stored("ann 2");
    device.wait(MINUTE);
    assert_eq!(tab.list().iter().map(|entry| &entry.id).collect::<Vec<_>>(), [&second.id]);
}

fn damage(json: &mut Json, device: &Device) {
    let size = json.as_object().map(|fields| fields.len()).or(json.as_array().map(Vec::len)).unwrap_or(0);
    if size == 0 || device.chance(0.2) {
        let garbage = [
            json!(null),
            json!(-1),
            json!(2),
            json!(1e300),
            json!(""),
            json!("é.\u{ffff}."),
            json!([[]]),
            json!({}),
            json!(true),
        ];
        *json = garbage[device.rng.borrow_mut().usize(..garbage.len())].clone();
        return;
    }
    let at = device.rng.borrow_mut().usize(..size);
    match json {
        Json::Object(fields) => damage(fields.values_mut().nth(at).unwrap(), device),
        _ => damage(&mut json[at], device),
    }
}

#[test]
fn whatever_is_damaged_the_entry_is_sent_or_kept_and_the_next_is_sent() {
    for seed in 0..1500 {
        let device = Device::new(seed);
        device.server.will(&[Step::Reset, Step::RetryAfter(409, 1), Step::AcceptThenHang, Step::Accept]);
        let tab = Tab::open(&device);
        let id = tab.stored("ann 1").id;
        device.wait(7.0 * SECOND);
        tab.crash();
        device.server.applied.take();
        let records: Vec<_> = device.disk.records.borrow().clone().into_iter().collect();
        let ((shelf, key), record) = &records[device.pick(&[0, 0, 0, 2, records.len() - 1])];
        let mut record = Json::clone(record);
        damage(&mut record, &device);
        device.disk.set(*shelf, key, record.clone());

        let (tab, before) = (Tab::open(&device), device.server.requests.borrow().len());
        let next = tab.add("ann 2").unwrap_or_else(|error| panic!("{}: {record}", error.code()));
        let began = device.timeline.now();
        assert!(tab.delivered(next).is_ok() && device.timeline.now() - began < 2.0 * HOUR, "{record}");
        let was_sent = device.server.requests.borrow()[before..].iter().any(|(_, body)| body == "ann 1");
        assert!(was_sent != tab.list().iter().any(|entry| entry.id == id), "{record}");
    }
}
