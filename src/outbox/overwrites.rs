//! Keeps an entry from landing on top of a newer PUT or DELETE that the app made directly.

use super::{Outbox, storage, verdict::park};
use crate::{
    host::{
        Task,
        outbox::{Access, Transaction},
    },
    model::{
        outbox::{Entry, Problem, State},
        time::EpochMillis,
        url::Url,
    },
    policy::overwrite::{overwritten, target_of},
    wait::unless,
};
use std::{cell::Cell, rc::Rc};

/// Accepted writes pile up only while storage fails.
const MOST_REMEMBERED: usize = 1000;

/// A direct write that is under way, or whose older entries have yet to be parked.
pub struct Overwrite {
    owner: String,
    target: String,
    made_at: EpochMillis,
    is_accepted: Cell<bool>,
}

fn is_replaced(entry: &Entry, writes: &[Rc<Overwrite>]) -> bool {
    let is_newer = |write: &&Rc<Overwrite>| entry.added_at < write.made_at && entry.id.starts_with(&write.owner);
    !writes.is_empty()
        && overwritten(&entry.write.method, &Url::new(entry.write.url.clone()))
            .is_some_and(|target| writes.iter().filter(is_newer).any(|write| write.target == target))
}

impl Outbox {
    /// For a direct write that is being made now. Older entries wait for its end, and are parked if it is accepted.
    /// One that `has_waited` for its client to load may be older than any entry added through this outbox.
    pub fn give_way_to(self: &Rc<Self>, url: Url, has_waited: bool, is_accepted: Task<'static, bool>) {
        let Some(owner) = self.owner() else { return };
        let made_at = if has_waited { self.opened_at } else { self.stamps.next(self.host.clock.wall()) };
        let write = Rc::new(Overwrite { owner, target: target_of(&url), made_at, is_accepted: Cell::new(false) });
        self.overwrites.borrow_mut().push(write.clone());
        let outbox = self.clone();
        self.spawn(Box::pin(async move {
            if unless(is_accepted, outbox.closed.fired()).await == Some(true) {
                write.is_accepted.set(true);
                outbox.park_overwritten().await;
            } else {
                outbox.forget_overwrites(&[write]);
            }
        }));
    }

    pub(super) fn must_give_way(&self, entry: &Entry) -> bool {
        is_replaced(entry, &self.overwrites.borrow())
    }

    /// If storage fails, the entries go on waiting, and the next sweep tries again.
    pub(super) async fn park_overwritten(self: &Rc<Self>) {
        // Each search reads the whole queue, so the writes that are accepted meanwhile share the next one.
        let _alone = self.parking.enter(1).await;
        let accepted: Vec<_> = self.overwrites.borrow().iter().filter(|own| own.is_accepted.get()).cloned().collect();
        if accepted.is_empty() {
            return;
        }
        let park_all = async |transaction: &dyn Transaction| {
            // An entry that `add` has taken but not yet stored would be missed.
            let is_complete = !self.is_storing.get();
            let mut changes = Vec::new();
            for entry in storage::pending(transaction).await? {
                if is_replaced(&entry, &accepted) {
                    let change =
                        park(Entry { problem: Some(Problem::named(Problem::SUPERSEDED)), ..entry }, State::Unknown);
                    storage::put(transaction, &change.entry);
                    changes.push(change);
                }
            }
            Ok((changes, is_complete))
        };
        let (changes, is_complete) = self.transact(Access::Durable, park_all).await.unwrap_or_default();
        let done = if is_complete { accepted.len() } else { accepted.len().saturating_sub(MOST_REMEMBERED) };
        self.forget_overwrites(accepted.get(..done).unwrap_or_default());
        self.publish(changes);
    }

    fn forget_overwrites(&self, writes: &[Rc<Overwrite>]) {
        self.overwrites.borrow_mut().retain(|own| !writes.iter().any(|write| Rc::ptr_eq(own, write)));
    }
}
