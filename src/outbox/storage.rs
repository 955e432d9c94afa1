//! The reads and writes that every part of the outbox shares.

use super::{Outbox, ids};
use crate::{
    host::{
        Task,
        outbox::{Access, Faulty, Record, Shelf, Transaction},
    },
    model::{
        copy::StorageFault,
        outbox::{Entry, State, Totals},
        time::{Millis, SECOND},
        value::Value,
    },
    wait::within,
};

pub const TOTALS: &str = "totals";
const PATIENCE: Millis = 10.0 * SECOND;

impl Outbox {
    /// Runs `work` in one transaction. A failure means that nothing was changed.
    pub(super) async fn transact<T>(
        &self,
        access: Access,
        work: impl AsyncFnOnce(&dyn Transaction) -> Faulty<T>,
    ) -> Faulty<T> {
        let mut result = None;
        let prepare = async {
            let transaction = self.host.store.begin(access).await?;
            result = Some(work(&*transaction).await?);
            Ok(transaction)
        };
        self.commit(Box::pin(prepare)).await?;
        result.ok_or(StorageFault::Unavailable)
    }

    /// The commit itself has no time limit: to give up on it would be to report a failure that may not be one.
    async fn commit(&self, prepare: Task<'_, Faulty<Box<dyn Transaction>>>) -> Faulty<()> {
        let clock = &*self.host.clock;
        let result = match within(clock, PATIENCE, prepare).await {
            Some(Ok(transaction)) => transaction.commit().await,
            Some(Err(fault)) => Err(fault),
            None => {
                self.host.store.disconnect();
                Err(StorageFault::Hung)
            }
        };
        result.inspect_err(|fault| self.host.page.announce_fault(*fault))
    }
}

/// A record under another's key would be deleted in the wrong place, so it counts as damaged.
pub fn entry_at(key: &str, record: &Value) -> Option<Entry> {
    Entry::read(record).filter(|entry| entry.id == key)
}

pub fn put(transaction: &dyn Transaction, entry: &Entry) {
    let (home, other) = match entry.state {
        State::Pending => (Shelf::Queue, None),
        State::Rejected | State::Unknown => (Shelf::Parked, Some(Shelf::Queue)),
    };
    transaction.put(home, &entry.id, Record::Entry(entry));
    other.into_iter().for_each(|shelf| transaction.delete(shelf, &entry.id));
}

/// The first readable entries of a lane. The others stay where they are, for a release that can read them.
pub async fn first_of(transaction: &dyn Transaction, lane: &str, wanted: usize) -> Faulty<Vec<Entry>> {
    let (mut entries, mut after, end) = (Vec::new(), lane.to_owned(), ids::end_of(lane));
    let mut limit = wanted;
    loop {
        let mut rows = transaction.scan(Shelf::Queue, &after, &end, limit as u32).await?;
        let readable = rows.iter().filter_map(|(key, record)| entry_at(key, record));
        entries.extend(readable.filter(|entry| entry.state == State::Pending).take(wanted));
        match (rows.len() == limit && entries.is_empty()).then(|| rows.pop()).flatten() {
            Some((last, _)) => (after, limit) = (last, 100),
            None => return Ok(entries),
        }
    }
}

/// Every readable entry that is waiting to be sent.
pub async fn pending(transaction: &dyn Transaction) -> Faulty<Vec<Entry>> {
    let rows = transaction.scan(Shelf::Queue, "", &ids::end_of(""), u32::MAX).await?;
    Ok(rows.iter().filter_map(|(key, record)| entry_at(key, record)).collect())
}

/// Every entry whose key has this prefix, pending or not, with a stand-in for each that cannot be read.
pub async fn all_of(transaction: &dyn Transaction, prefix: &str) -> Faulty<Vec<Entry>> {
    let mut entries = Vec::new();
    for shelf in [Shelf::Queue, Shelf::Parked] {
        for (key, record) in transaction.scan(shelf, prefix, &ids::end_of(prefix), u32::MAX).await? {
            entries.push(entry_at(&key, &record).unwrap_or_else(|| Entry::unreadable(key)));
        }
    }
    Ok(entries)
}

/// Counts afresh if the totals are missing or damaged.
pub async fn totals(transaction: &dyn Transaction) -> Faulty<Totals> {
    let stored = transaction.get(&[(Shelf::Books, TOTALS)]).await?.pop().flatten();
    match stored.as_ref().and_then(Totals::read) {
        Some(totals) => Ok(totals),
        None => count(transaction).await,
    }
}

pub async fn count(transaction: &dyn Transaction) -> Faulty<Totals> {
    let mut totals = Totals::default();
    for entry in all_of(transaction, "").await? {
        totals.last = totals.last.max(ids::number_of(&entry.id).unwrap_or(0) as f64);
        totals.entries += 1.0;
        totals.bytes += entry.size;
    }
    Ok(totals)
}

pub fn delete(transaction: &dyn Transaction, shelf: Shelf, entry: &Entry) {
    transaction.delete(shelf, &entry.id);
    if entry.write.has_body {
        transaction.delete(Shelf::Bodies, &entry.id);
    }
}
