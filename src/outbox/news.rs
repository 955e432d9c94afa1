//! Tells the app and the other tabs of changes, and acts on theirs.

use super::{Outbox, ids};
use crate::{
    host::{Lock, Task, outbox::Tidings},
    model::outbox::{Answer, Change, ChangeKind, Entry, Notice, OutboxError},
    wait::Signal,
};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

/// Proof that an entry is stored, and the way to await its delivery.
pub struct Receipt {
    pub id: String,
    pub idempotency_key: Option<String>,
    awaited: Rc<Awaited>,
}

#[derive(Default)]
pub struct Awaited {
    ending: RefCell<Option<Result<Answer, OutboxError>>>,
    ended: Signal,
    /// It was not in the queue at the last look.
    pub was_missing: Cell<bool>,
}

impl Receipt {
    pub async fn delivered(&self) -> Result<Answer, OutboxError> {
        self.awaited.ended.fired().await;
        self.awaited.ending.borrow().clone().unwrap_or(Err(OutboxError::Closed))
    }
}

impl Outbox {
    pub(super) fn join_tabs(self: &Rc<Self>) {
        let outbox = Rc::downgrade(self);
        let hear = move |tidings| {
            if let Some(outbox) = outbox.upgrade() {
                outbox.hear(tidings);
            }
        };
        self.tabs.replace(Some(self.host.page.join(Rc::new(hear))));
    }

    pub(super) fn post(&self, notice: &Notice) {
        if let Some(tabs) = &*self.tabs.borrow() {
            tabs.post(notice);
        }
    }

    pub(super) fn lock(&self, name: &str, wait: bool) -> Task<'static, Option<Lock>> {
        match &*self.tabs.borrow() {
            Some(tabs) => tabs.lock(name, wait),
            None => Box::pin(async { None }),
        }
    }

    /// For changes that are committed.
    pub(super) fn publish(self: &Rc<Self>, changes: Vec<Change>) {
        if !changes.is_empty() {
            let notice = Notice::Changed(changes);
            self.post(&notice);
            self.hear(Tidings::Notice(notice));
        }
    }

    fn hear(self: &Rc<Self>, tidings: Tidings) {
        match tidings {
            Tidings::Notice(Notice::Changed(changes)) => changes.iter().for_each(|change| self.apply(change)),
            Tidings::Notice(Notice::Released(token)) => {
                let lane = self.lanes.borrow().get(ids::lane_of(&token).unwrap_or_default()).cloned();
                if let Some(lane) = lane {
                    lane.abandoned.replace(Some(token));
                    lane.stirred.fire();
                }
            }
            Tidings::Online => self.all_lanes().iter().for_each(|lane| lane.hurry()),
            Tidings::Leaving => {
                self.is_away.set(true);
                self.stop_lanes();
            }
            Tidings::Resumed => {
                self.is_away.set(false);
                let outbox = self.clone();
                self.spawn(Box::pin(async move { drop(outbox.find_lanes(true).await) }));
            }
        }
    }

    fn apply(self: &Rc<Self>, change: &Change) {
        let Change { kind, entry, answer } = change;
        let Some(prefix) = ids::lane_of(&entry.id).filter(|_| !self.closed.has_fired()) else { return };
        let is_own = self.owner().is_some_and(|owner| entry.id.starts_with(&owner));
        if is_own && matches!(kind, ChangeKind::Added | ChangeKind::Retried) {
            self.lane(prefix);
        }
        let lane = self.lanes.borrow().get(prefix).cloned();
        // A new entry is last in line, so it changes nothing for a lane that is waiting.
        if let Some(lane) = lane.filter(|_| *kind != ChangeKind::Added) {
            let is_withdrawn = *kind == ChangeKind::Removed || entry.is_superseded();
            if let Some(withdrawn) = lane.withdrawn.borrow_mut().as_mut().filter(|_| is_withdrawn) {
                withdrawn.push(entry.id.clone());
            }
            lane.stirred.fire();
        }
        let boxed = || Box::new(entry.clone());
        match (kind, answer) {
            (ChangeKind::Delivered, Some(answer)) => self.end_receipt(&entry.id, Ok(answer.clone())),
            (ChangeKind::Rejected | ChangeKind::Unknown, _) => {
                self.end_receipt(&entry.id, Err(OutboxError::Parked(boxed())))
            }
            (ChangeKind::Removed, _) => self.end_receipt(&entry.id, Err(OutboxError::Removed(boxed()))),
            _ => {}
        }
        if is_own {
            self.host.page.announce(change);
        }
    }

    pub(super) fn receipt(&self, entry: &Entry) -> Receipt {
        let known = self.awaited.borrow().get(&entry.id).cloned();
        let awaited = known.unwrap_or_default();
        if self.closed.has_fired() {
            awaited.ended.fire();
        } else {
            self.awaited.borrow_mut().insert(&entry.id, awaited.clone());
        }
        Receipt { id: entry.id.clone(), idempotency_key: entry.write.key.as_ref().map(|key| key.text.clone()), awaited }
    }

    pub(super) fn end_receipt(&self, id: &str, ending: Result<Answer, OutboxError>) {
        if let Some(awaited) = self.awaited.borrow_mut().remove(id) {
            awaited.ending.replace(Some(ending));
            awaited.ended.fire();
        }
    }

    pub(super) fn abandon_receipts(&self) {
        self.awaited.take().iter().for_each(|(_, awaited)| awaited.ended.fire());
    }
}
