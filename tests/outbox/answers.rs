//! What each answer means for an entry, and when it is sent again.

use crate::{device::Device, server::Step, tab::Tab};
use resilient_fetch::{
    host::outbox::Tidings,
    model::{
        failure::Outcome,
        outbox::State,
        time::{DAY, HOUR, MINUTE, SECOND},
    },
};
use std::rc::Rc;

fn queue_one(steps: &[Step]) -> (Rc<Device>, Tab) {
    let device = Device::new(1);
    device.server.will(steps);
    let tab = Tab::open(&device);
    tab.stored("ann 1");
    (device, tab)
}

#[test]
fn only_a_2xx_deletes_and_only_a_final_4xx_rejects() {
    for status in [301, 400, 401, 403, 404, 408, 410, 413, 422, 425, 429, 500, 501, 502, 503, 504, 599] {
        let (device, tab) = queue_one(&[Step::Status(status)]);
        device.wait(10.0 * MINUTE);
        let is_final = [400, 403, 404, 410, 413, 422].contains(&status);
        assert_eq!(tab.list()[0].state, if is_final { State::Rejected } else { State::Pending }, "{status}");
        assert_eq!(device.server.requests.borrow().len() == 1, is_final, "{status}");
    }
}

#[test]
fn the_backoff_doubles_up_to_its_cap_however_many_tabs_are_open() {
    let device = Device::new(1);
    device.server.will(&[Step::Status(503)]);
    let tabs = [(); 3].map(|()| Tab::open(&device));
    device.wait(SECOND);
    tabs[0].stored("ann 1");
    device.wait(10.0 * MINUTE);
    let gaps = device.server.gaps();
    assert!(gaps.len() > 10);
    for (earlier, gap) in gaps.iter().enumerate() {
        let centre = (SECOND * 2f64.powi(earlier as i32)).min(MINUTE);
        assert!((0.7 * centre..(1.3 * centre).min(MINUTE) + 50.0).contains(gap), "{gaps:?}");
    }
}

#[test]
fn nothing_but_retry_cuts_a_retry_after_short_and_an_absurd_one_lasts_an_hour() {
    let (device, tab) = queue_one(&[
        Step::RetryAfter(429, 600),
        Step::RetryAfter(503, 999_999),
        Step::RetryAfter(503, 600),
        Step::Accept,
    ]);
    device.wait(SECOND);
    tab.tell(Tidings::Online);
    assert_eq!(tab.ask(async |outbox| outbox.flush().await.ok()), Some(1));
    let _other = Tab::open(&device);
    device.wait(HOUR + 11.0 * MINUTE);
    let id = tab.list()[0].id.clone();
    let receipt = tab.ask(async move |outbox| outbox.retry(&id).await.ok().unwrap());
    assert!(tab.delivered(receipt).is_ok());
    let minutes: Vec<_> = device.server.gaps().iter().map(|gap| (gap / MINUTE) as u32).collect();
    assert_eq!(minutes, [10, 60, 0]);
}

#[test]
fn a_409_that_lasts_is_a_refusal_unless_an_earlier_request_may_be_its_cause() {
    let (device, tab) = queue_one(&[Step::Status(409)]);
    device.wait(15.0 * SECOND);
    assert_eq!(tab.list()[0].state, State::Rejected);

    let (device, tab) = queue_one(&[Step::AcceptThenReset, Step::Status(409)]);
    device.wait(4.0 * MINUTE);
    assert_eq!(tab.list()[0].state, State::Pending);
    device.wait(3.0 * MINUTE);
    assert_eq!(tab.list()[0].state, State::Unknown);

    let (device, tab) = queue_one(&[Step::RetryAfter(409, 30)]);
    device.wait(HOUR);
    assert_eq!(tab.list()[0].state, State::Pending);
}

#[test]
fn a_refusal_after_a_lost_answer_does_not_claim_that_nothing_happened() {
    let (device, tab) = queue_one(&[Step::AcceptThenReset, Step::Status(403)]);
    device.wait(MINUTE);
    assert_eq!((tab.list()[0].state, tab.list()[0].outcome()), (State::Rejected, Outcome::Unknown));
}

#[test]
fn days_offline_or_signed_out_do_not_use_up_the_key() {
    let (device, tab) = queue_one(&[Step::Status(401), Step::Accept]);
    device.wait(SECOND);
    device.is_offline.set(true);
    device.wait(HOUR);
    device.slept.set(7.0 * DAY);
    device.is_offline.set(false);
    tab.tell(Tidings::Online);
    device.wait(SECOND);
    assert_eq!(device.applied(), ["ann 1"]);
}

#[test]
fn a_request_that_the_client_holds_through_a_long_sleep_does_not_outlive_its_key() {
    let (device, tab) = queue_one(&[Step::AcceptThenReset, Step::Accept]);
    device.wait(100.0);
    tab.next_queueing.set(Some(SECOND));
    device.timeline.run(MINUTE, || tab.next_queueing.get().is_none());
    device.wait(500.0);
    device.slept.set(2.0 * DAY);
    device.wait(MINUTE);
    assert_eq!(device.applied(), ["ann 1"]);
    assert_eq!(tab.list()[0].state, State::Unknown);
}

#[test]
fn a_thousand_entries_share_their_flushes_to_disk() {
    let device = Device::new(1);
    let tab = Tab::open(&device);
    let mut adding: Vec<_> = (0..1000).map(|number| tab.start_adding("default", &format!("ann {number}"))).collect();
    assert!(tab.delivered(tab.finish(adding.pop().unwrap()).ok().unwrap()).is_ok());
    assert_eq!(device.applied().len(), 1000);
    assert!(device.disk.flushes.get() < 50, "{}", device.disk.flushes.get());
}
