//! What must hold once a run has recovered.

use super::{Run, Told};
use crate::device::FIRST_WALL_TIME;
use resilient_fetch::{
    host::outbox::Shelf,
    model::{
        failure::Outcome,
        outbox::{Change, ChangeKind},
        time::SECOND,
    },
};

impl Run {
    pub fn check_events(&self) {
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

    pub fn check(&self) {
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
            let is_awaited = self.tabs.iter().any(|tab| tab.number == told.tab) && !told.was_refused;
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
