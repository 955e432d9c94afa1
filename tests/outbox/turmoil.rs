//! Seeded runs in which everything goes wrong at once. `SEEDS` says how many, and `FIRST_SEED` where they start.

mod invariants;

use crate::{device::Device, seeds::for_each_seed, tab::Tab};
use resilient_fetch::{
    host::{Clock, outbox::Tidings},
    model::{
        copy::StorageFault,
        failure::Outcome,
        outbox::{OutboxError, State},
        time::{HOUR, MINUTE, SECOND},
    },
};
use serde_json::json;
use std::{cell::RefCell, rc::Rc};

const USERS: [&str; 2] = ["ann", "bob"];

/// What the app was told about one write.
#[derive(Default)]
struct Told {
    body: String,
    lane: &'static str,
    tab: usize,
    id: Option<String>,
    was_refused: bool,
    removal_asked: bool,
    removed_as: Option<Outcome>,
    delivered: Option<Result<u16, OutboxError>>,
}

struct Run {
    device: Rc<Device>,
    tabs: Vec<Tab>,
    writes: Rc<RefCell<Vec<Told>>>,
    /// A clock that is set back across a long sleep hides the sleep, so a run has one or the other.
    has_wrong_clock: bool,
}

#[test]
fn no_entry_is_lost_repeated_reordered_or_sent_as_another_user() {
    for_each_seed(1000, run);
}

#[test]
fn a_sender_that_lost_its_lease_leaves_its_keyless_entries_to_be_repeated_in_order() {
    run(296_176);
}

fn run(seed: u64) {
    let device = Device::new(seed);
    device.lacks_locks.set(device.chance(0.4));
    device.hostility.set(device.pick(&[0.0, 0.1, 0.4]));
    device.message_loss.set(device.pick(&[0.0, 0.0, 0.3, 1.0]));
    device.message_delay.set(device.pick(&[0.0, 0.0, 700.0]));
    device.disk.flakiness.set(device.pick(&[0.0, 0.0, 0.03]));
    let mut run = Run { has_wrong_clock: device.chance(0.3), device, tabs: Vec::new(), writes: Rc::default() };
    for _ in 0..50 {
        run.act();
        run.device.wait(run.device.pick(&[0.0, 3.0, 20.0, 500.0, 9.0 * SECOND]) * run.device.random());
    }
    run.recover();
    run.check();
    run.check_events();
    run.tabs.iter().for_each(|tab| tab.outbox.close());
    run.device.assert_at_rest();
    assert!(run.tabs.iter().all(|tab| Rc::strong_count(&tab.outbox) == 1), "something holds a closed outbox");
}

impl Run {
    fn open(&mut self) {
        let device = &self.device;
        let options = json!({
            "baseDelay": device.pick(&[50, 1000, 1000]),
            "maxDelay": device.pick(&["5s", "1m"]),
            "keyLifetime": device.pick(&["20s", "1h", "24h", "24h"]),
            "maxEntries": device.pick(&[8, 50_000, 50_000]),
        });
        self.tabs.push(Tab::with_options(device, options));
    }

    fn act(&mut self) {
        let device = self.device.clone();
        if self.tabs.is_empty() {
            self.open();
        }
        let at = device.rng.borrow_mut().usize(..self.tabs.len());
        let (tab, action) = (&self.tabs[at], device.rng.borrow_mut().u32(..43));
        let outbox = tab.outbox.clone();
        match action {
            0..12 => (0..device.pick(&[1, 1, 2, 9])).for_each(|_| self.add(at)),
            12..16 if self.tabs.len() < 4 => self.open(),
            16..18 => self.tabs.remove(at).crash(),
            18 => tab.hide(),
            19..21 => tab.freeze(),
            21..25 => tab.thaw(),
            25 => {
                self.tabs.drain(..).for_each(|tab| tab.crash());
                device.disk.records.replace(device.disk.flushed.borrow().clone());
            }
            26 => device.is_offline.set(true),
            27..30 => self.mend(),
            30 => device.disk.fault.set(Some(device.pick(&[
                StorageFault::Full,
                StorageFault::Unavailable,
                StorageFault::Hung,
            ]))),
            31 => {
                tab.user.set(device.pick(&USERS));
                device.cookie.set(tab.user.get());
            }
            32..34 => tab.user.set(device.cookie.get()),
            34 if self.has_wrong_clock => device.clock_error.set(device.pick(&[-30.0, -0.1, 0.1, 30.0]) * HOUR),
            34 => device.slept.set(device.slept.get() + device.pick(&[0.1, 13.0, 25.0]) * HOUR),
            35 => tab.spawn(Box::pin(async move { drop(outbox.flush().await) })),
            36..38 => self.remove(tab),
            38 => self.retry(tab),
            39..41 => self.list(tab),
            41 => {
                let tab = self.tabs.remove(at);
                tab.thaw();
                tab.outbox.close();
            }
            42 => tab.write_directly("doc", device.pick(&[0.0, 20.0, 5.0 * SECOND]), device.chance(0.5)),
            _ => {}
        }
    }

    fn add(&self, at: usize) {
        let tab = &self.tabs[at];
        let (writes, index) = (self.writes.clone(), self.writes.borrow().len());
        let (body, lane) =
            (format!("{} {index}", tab.user.get()), self.device.pick(&["default", "default", "other", "doc"]));
        let adding = tab.start_adding(lane, &body);
        writes.borrow_mut().push(Told { body, lane, tab: tab.number, ..Told::default() });
        tab.spawn(Box::pin(async move {
            let Ok(receipt) = adding.await else { return writes.borrow_mut()[index].was_refused = true };
            writes.borrow_mut()[index].id = Some(receipt.id.clone());
            let delivered = receipt.delivered().await.map(|answer| answer.status);
            writes.borrow_mut()[index].delivered = Some(delivered);
        }));
    }

    fn remove(&self, tab: &Tab) {
        let (writes, outbox) = (self.writes.clone(), tab.outbox.clone());
        let Some(index) = writes.borrow().len().checked_sub(self.device.pick(&[1, 2, 5])) else { return };
        let Some(id) = writes.borrow()[index].id.clone() else { return };
        writes.borrow_mut()[index].removal_asked = true;
        tab.spawn(Box::pin(async move {
            if let Ok(Some(entry)) = outbox.remove(&id).await {
                writes.borrow_mut()[index].removed_as = Some(entry.outcome());
            }
        }));
    }

    fn list(&self, tab: &Tab) {
        let (writes, outbox, window) = (self.writes.clone(), tab.outbox.clone(), (**tab).clone());
        tab.spawn(Box::pin(async move {
            let sent_before = window.device.server.requests.borrow().len();
            for entry in outbox.list().await.unwrap_or_default() {
                let writes = writes.borrow();
                let Some(Told { body, .. }) = writes.iter().find(|told| told.id.as_ref() == Some(&entry.id)) else {
                    continue;
                };
                assert!(body.starts_with(window.user.get()), "{body} was listed for another user");
                let was_sent = window.device.server.requests.borrow()[..sent_before].iter().any(|(_, own)| own == body);
                assert!(!was_sent || entry.outcome() != Outcome::NotSent, "{body} was sent, and is listed as not sent");
            }
        }));
    }

    /// As a careful app would: only a write that is known not to have taken effect.
    fn retry(&self, tab: &Tab) {
        let outbox = tab.outbox.clone();
        tab.spawn(Box::pin(async move {
            let entries = outbox.list().await.unwrap_or_default();
            if let Some(entry) =
                entries.iter().find(|own| own.state == State::Rejected && own.outcome() == Outcome::Rejected)
            {
                drop(outbox.retry(&entry.id).await);
            }
        }));
    }

    fn mend(&self) {
        self.device.disk.fault.set(None);
        if self.device.is_offline.replace(false) {
            self.tabs.iter().for_each(|tab| tab.tell(Tidings::Online));
        }
    }

    /// Nothing calls `flush()` here: the outbox has to find its work by itself.
    fn recover(&mut self) {
        let device = self.device.clone();
        device.hostility.set(0.0);
        device.disk.flakiness.set(0.0);
        self.mend();
        if self.tabs.is_empty() {
            self.open();
        }
        for user in USERS {
            device.cookie.set(user);
            for tab in &self.tabs {
                tab.user.set(user);
                tab.thaw();
            }
            device.wait(2.0 * MINUTE);
        }
    }
}
