//! Looks for work that nobody announced: at start-up, after a sign-in, and now and then in case a message was lost.

use super::{Outbox, ids, lane::Lane, storage::entry_at};
use crate::{
    host::outbox::{Access, Faulty, Shelf, Transaction},
    model::{
        outbox::{OutboxError, State},
        time::{Millis, SECOND},
    },
    wait::unless,
};
use std::rc::Rc;

/// No event tells of a sign-in, so `user()` has to be asked.
const ASK_USER_EVERY: Millis = SECOND;
const SWEEP_EVERY: Millis = 15.0 * SECOND;

impl Outbox {
    /// Starts sending what is stored, and goes on until the outbox is closed.
    pub fn start(self: &Rc<Self>) {
        let outbox = self.clone();
        self.spawn(Box::pin(async move {
            unless(outbox.closed.fired(), outbox.watch()).await;
        }));
    }

    async fn watch(self: &Rc<Self>) {
        let clock = &*self.host.clock;
        let mut next_sweep = 0.0;
        loop {
            self.owner();
            if !self.is_away.get() && (self.has_new_sender.get() || clock.now() >= next_sweep) {
                self.park_overwritten().await;
                // A fault has been announced, and the next sweep tries again.
                if self.find_lanes(self.has_new_sender.take()).await.is_ok() {
                    let _ = self.look_for_awaited().await;
                }
                next_sweep = clock.now() + SWEEP_EVERY;
            }
            clock.sleep_until(clock.now() + ASK_USER_EVERY).await;
        }
    }

    /// Sends now, and waits until each lane is empty or has to wait. Gives the number of entries still pending.
    pub async fn flush(self: &Rc<Self>) -> Result<usize, OutboxError> {
        self.check_open()?;
        let lanes = self.find_lanes(true).await?;
        let rests: Vec<_> = lanes.iter().map(|lane| lane.rested.next()).collect();
        for rest in rests {
            rest.await;
        }
        self.check_open()?;
        if let Some(fault) = lanes.iter().find_map(|lane| lane.fault.get()) {
            return Err(fault.into());
        }
        Ok(self.list().await?.iter().filter(|entry| entry.state == State::Pending).count())
    }

    /// Starts a task for each of the user's lanes. It reads one entry of each.
    pub(super) async fn find_lanes(self: &Rc<Self>, hurries: bool) -> Faulty<Vec<Rc<Lane>>> {
        let Some(owner) = self.sender() else { return Ok(Vec::new()) };
        let find = async |transaction: &dyn Transaction| {
            let (mut prefixes, mut after, end) = (Vec::new(), owner.clone(), ids::end_of(&owner));
            while let Some((key, _)) = transaction.scan(Shelf::Queue, &after, &end, 1).await?.pop() {
                prefixes.extend(ids::lane_of(&key).map(str::to_owned));
                after = ids::lane_of(&key).map(ids::end_of).filter(|end| *end > key).unwrap_or(key);
            }
            Ok(prefixes)
        };
        let lanes: Vec<_> = self.transact(Access::Read, find).await?.iter().map(|prefix| self.lane(prefix)).collect();
        lanes.iter().filter(|_| hurries).for_each(|lane| lane.hurry());
        Ok(lanes)
    }

    /// Ends the receipts of entries that left the queue with no word. It takes two looks, as word may be on its way.
    async fn look_for_awaited(&self) -> Faulty<()> {
        let awaited: Vec<_> = self.awaited.borrow().iter().map(|(id, own)| (id.to_owned(), own.clone())).collect();
        let (Some((first, _)), Some((last, _))) = (awaited.first(), awaited.last()) else { return Ok(()) };
        let look = async |transaction: &dyn Transaction| {
            let (after, before) = (ids::lane_of(first).unwrap_or_default(), ids::end_of(last));
            let queued = transaction.keys(Shelf::Queue, after, &before).await?;
            let mut gone = Vec::new();
            for (id, own) in &awaited {
                let is_missing = queued.binary_search(id).is_err();
                if own.was_missing.replace(is_missing) && is_missing {
                    gone.push((Shelf::Parked, id.as_str()));
                }
            }
            Ok((transaction.get(&gone).await?, gone))
        };
        let (records, gone) = self.transact(Access::Read, look).await?;
        for (record, (_, id)) in records.into_iter().zip(gone) {
            let parked = record.and_then(|record| entry_at(id, &record));
            self.end_receipt(id, Err(parked.map_or(OutboxError::Missed, |entry| OutboxError::Parked(entry.into()))));
        }
        Ok(())
    }
}
