//! Seeded runs in which everything goes wrong at once. `SEEDS` says how many, and `FIRST_SEED` where they start.

use crate::{
    device::{Device, FIRST_WALL_TIME},
    seeds::for_each_seed,
    tab::Tab,
};
use resilient_fetch::{
    host::{
        Clock,
        outbox::{Shelf, Tidings},
    },
    model::{
        copy::StorageFault,
        failure::Outcome,
        outbox::{Change, ChangeKind, OutboxError, State},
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
    tabs: Vec<(usize, Tab)>,
    writes: Rc<RefCell<Vec<Told>>>,
    /// A clock that is set back across a long sleep hides the sleep, so a run has one or the other.
    has_wrong_clock: bool,
}

#[test]
fn no_entry_is_lost_repeated_reordered_or_sent_as_another_user() {
    for_each_seed(1000, run);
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
    run.tabs.iter().for_each(|(_, tab)| tab.outbox.close());
    run.device.assert_at_rest();
    assert!(run.tabs.iter().all(|(_, tab)| Rc::strong_count(&tab.outbox) == 1), "something holds a closed outbox");
}

impl Run {
    fn open(&mut self) {
        let (device, number) = (&self.device, self.device.windows.borrow().len());
        let options = json!({
            "baseDelay": device.pick(&[50, 1000, 1000]),
            "maxDelay": device.pick(&["5s", "1m"]),
            "keyLifetime": device.pick(&["20s", "1h", "24h", "24h"]),
            "maxEntries": device.pick(&[8, 50_000, 50_000]),
        });
        self.tabs.push((number, Tab::with_options(device, options)));
    }

    fn act(&mut self) {
        let device = self.device.clone();
        if self.tabs.is_empty() {
            self.open();
        }
        let at = device.rng.borrow_mut().usize(..self.tabs.len());
        let (tab, action) = (&self.tabs[at].1, device.rng.borrow_mut().u32(..42));
        let outbox = tab.outbox.clone();
        match action {
            0..12 => (0..device.pick(&[1, 1, 2, 9])).for_each(|_| self.add(at)),
            12..16 if self.tabs.len() < 4 => self.open(),
            16..18 => self.tabs.remove(at).1.crash(),
            18 => tab.hide(),
            19..21 => tab.freeze(),
            21..25 => tab.thaw(),
            25 => {
                self.tabs.drain(..).for_each(|(_, tab)| tab.crash());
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
                let (_, tab) = self.tabs.remove(at);
                tab.thaw();
                tab.outbox.close();
            }
            _ => {}
        }
    }

    fn add(&self, at: usize) {
        let (number, tab) = &self.tabs[at];
        let (writes, index) = (self.writes.clone(), self.writes.borrow().len());
        let (body, lane) =
            (format!("{} {index}", tab.user.get()), self.device.pick(&["default", "default", "other", "doc"]));
        let adding = tab.start_adding(lane, &body);
        writes.borrow_mut().push(Told { body, lane, tab: *number, ..Told::default() });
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
            self.tabs.iter().for_each(|(_, tab)| tab.tell(Tidings::Online));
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
            for (_, tab) in &self.tabs {
                tab.user.set(user);
                tab.thaw();
            }
            device.wait(2.0 * MINUTE);
        }
    }

    fn check_events(&self) {
        let (writes, requests) = (self.writes.borrow(), self.device.server.requests.borrow());
        for (at, user, Change { kind, entry, .. }) in self.device.announced.borrow().iter() {
            let Some(Told { body, .. }) = writes.iter().find(|told| told.id.as_ref() == Some(&entry.id)) else {
                continue;
            };
            assert!(body.starts_with(user), "{user} heard of {body}");
            let status = entry.problem.as_ref().and_then(|problem| problem.status);
            if *kind == ChangeKind::Postponed && status == Some(429) && !self.has_wrong_clock {
                let pause = *at..entry.wait.unwrap().since - FIRST_WALL_TIME + 2.0 * SECOND;
                assert!(!requests.iter().any(|(at, own)| own == body && pause.contains(at)), "{body} broke a pause");
            }
        }
    }

    fn check(&self) {
        let (disk, applied, writes) = (&self.device.disk, self.device.applied(), self.writes.borrow());
        let (parked, ever_parked) = (disk.on(Shelf::Parked), disk.ever_parked.borrow());
        assert_eq!(disk.on(Shelf::Queue), [], "entries were never sent");
        assert_eq!(disk.on(Shelf::Bodies).len(), parked.len(), "bodies and entries differ");
        if let Some((_, totals)) = disk.on(Shelf::Books).iter().find(|(key, _)| key == "totals") {
            let bytes: f64 = parked.iter().map(|(_, entry)| entry["size"].as_f64().unwrap()).sum();
            assert!(totals["entries"] == parked.len() as f64 && totals["bytes"] == bytes, "the totals are wrong");
        }

        for told @ Told { body, .. } in writes.iter() {
            let times = applied.iter().filter(|own| *own == body).count();
            let was_sent = self.device.server.requests.borrow().iter().any(|(_, own)| own == body);
            let kept = parked.iter().find(|(id, _)| Some(id) == told.id.as_ref());
            assert!(times <= 1 || told.lane == "doc", "{body} was applied twice");
            assert!(told.id.is_none() || times > 0 || kept.is_some() || told.removal_asked, "{body} was lost");
            assert!(!(was_sent && (told.was_refused || told.removed_as == Some(Outcome::NotSent))), "{body} was sent");
            let is_said_to_have_failed =
                told.removed_as == Some(Outcome::Rejected) || kept.is_some_and(|(_, entry)| entry["sentAt"].is_null());
            assert!(times == 0 || !is_said_to_have_failed, "{body} took effect, and the app was told otherwise");
            assert!(times > 0 || !matches!(told.delivered, Some(Ok(_))), "{body} was said to be delivered");
            let is_awaited = self.tabs.iter().any(|(number, _)| *number == told.tab) && !told.was_refused;
            assert!(told.delivered.is_some() || !is_awaited, "the receipt of {body} never settled");
        }

        let is_in_line =
            |told: &&Told| !told.removal_asked && told.id.as_ref().is_some_and(|id| !ever_parked.contains(id));
        let in_line: Vec<_> = writes.iter().filter(is_in_line).collect();
        // With no key a write may be applied again, and then it is the last time that counts.
        let last_applied = |told: &Told| applied.iter().rposition(|body| *body == told.body);
        for (index, earlier) in in_line.iter().enumerate() {
            let follows = |later: &&&Told| {
                (later.tab, later.lane, &later.body[..3]) == (earlier.tab, earlier.lane, &earlier.body[..3])
            };
            if let Some(later) = in_line[index + 1..].iter().find(follows) {
                assert!(last_applied(earlier) < last_applied(later), "{} overtook {}", later.body, earlier.body);
            }
        }
    }
}
