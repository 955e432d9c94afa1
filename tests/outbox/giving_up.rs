//! Entries that are parked because time has passed, or may have.

use crate::{device::Device, server::Step, tab::Tab};
use resilient_fetch::model::{
    outbox::State,
    time::{HOUR, MINUTE},
};
use serde_json::json;

#[test]
fn a_keyless_entry_that_is_always_redirected_frees_its_lane_when_a_key_would_expire() {
    let device = Device::new(1);
    device.server.will(&[Step::Status(308)]);
    let tab = Tab::with_options(&device, json!({ "keyLifetime": "1h" }));
    for body in ["ann 1", "ann 2"] {
        tab.finish(tab.start_adding("doc", body)).ok().unwrap();
    }
    device.wait(50.0 * MINUTE);
    assert_eq!(tab.list()[0].state, State::Pending);
    device.wait(10.0 * MINUTE);
    device.server.will(&[Step::Accept]);
    device.wait(2.0 * MINUTE);
    let entry = tab.list().remove(0);
    assert_eq!((entry.state, &*entry.problem.unwrap().code), (State::Unknown, "redirected"));
    assert_eq!(device.applied(), ["ann 2"]);
}

#[test]
fn a_keyless_entry_in_doubt_for_days_still_waits_for_a_sign_in_after_its_first_redirects() {
    let device = Device::new(1);
    device.server.will(&[Step::Status(503)]);
    let tab = Tab::open(&device);
    tab.finish(tab.start_adding("doc", "ann 1")).ok().unwrap();
    device.wait(100.0);
    device.slept.set(72.0 * HOUR);
    device.server.will(&[Step::Status(308)]);
    device.wait(5.0 * MINUTE);
    device.server.will(&[Step::Accept]);
    device.wait(2.0 * MINUTE);
    assert_eq!(device.applied(), ["ann 1"]);
}

#[test]
fn a_clock_that_shows_a_time_before_the_request_ends_trust_in_its_key() {
    for (slept, set_back, state) in [(25.0 * HOUR, 26.0 * HOUR, Some(State::Unknown)), (0.0, 5.0 * MINUTE, None)] {
        let device = Device::new(1);
        device.server.will(&[Step::AcceptThenReset, Step::Accept]);
        let tab = Tab::open(&device);
        tab.stored("ann 1");
        device.wait(100.0);
        device.slept.set(slept);
        device.clock_error.set(-set_back);
        device.wait(MINUTE);
        assert_eq!(tab.list().first().map(|entry| entry.state), state);
        assert_eq!(device.applied(), ["ann 1"]);
    }
}
