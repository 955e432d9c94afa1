//! What the app can do with stored entries. It reaches only those of the user who is signed in.

use super::{
    Outbox, Receipt, ids,
    storage::{self, TOTALS, entry_at},
};
use crate::{
    host::outbox::{Access, Faulty, Record, Shelf, Transaction},
    model::{
        copy::StorageFault,
        outbox::{Change, ChangeKind, Entry, OutboxError, State, Write},
        value::Value,
    },
};
use std::{cell::Cell, rc::Rc};

/// Where a record is, and its entry if it can be read.
type Found = (Shelf, Option<Entry>);

impl Outbox {
    /// In the order in which they were added.
    pub async fn list(&self) -> Result<Vec<Entry>, OutboxError> {
        self.check_open()?;
        let Some(owner) = self.owner() else { return Ok(Vec::new()) };
        let entries =
            self.transact(Access::Read, async |transaction| storage::all_of(transaction, &owner).await).await?;
        let mut numbered: Vec<_> = entries.into_iter().map(|entry| (ids::number_of(&entry.id), entry)).collect();
        numbered.sort_unstable_by_key(|(number, _)| *number);
        let is_same_user = self.owner().as_ref() == Some(&owner);
        Ok(numbered.into_iter().map(|(_, entry)| entry).filter(|_| is_same_user).collect())
    }

    /// Gives an entry's request and body.
    pub async fn read(&self, id: &str) -> Result<(Write, Option<Value>), OutboxError> {
        self.check_own(id)?;
        let read = async |transaction: &dyn Transaction| {
            Ok((find(transaction, id).await?, transaction.get(&[(Shelf::Bodies, id)]).await?.pop().flatten()))
        };
        let (found, body) = self.transact(Access::Read, read).await?;
        let write = readable(found)?.write;
        let body = body.filter(|body| self.host.courier.is_body(body));
        if write.has_body == body.is_some() { Ok((write, body)) } else { Err(OutboxError::Unreadable) }
    }

    /// Puts an entry back in its old place, with its old key, and ends any wait.
    pub async fn retry(self: &Rc<Self>, id: &str) -> Result<Receipt, OutboxError> {
        self.check_own(id)?;
        let requeue = async |transaction: &dyn Transaction| {
            let mut entry = match readable(find(transaction, id).await?) {
                Ok(entry) => entry,
                Err(error) => return Ok(Err(error)),
            };
            if entry.state != State::Pending {
                // The app has taken the risk that the key is forgotten, so its lifetime starts again.
                entry.sent_at = entry.sent_at.map(|_| self.host.clock.wall());
            }
            transaction.delete(Shelf::Parked, id);
            let entry = Entry { state: State::Pending, failures: 0, wait: None, ..entry };
            storage::put(transaction, &entry);
            Ok(Ok((self.receipt(&entry), entry)))
        };
        let (receipt, entry) = self.transact(Access::Durable, requeue).await??;
        self.publish(vec![Change::new(ChangeKind::Retried, entry)]);
        Ok(receipt)
    }

    /// Gives the entry as it was. Only if its outcome is `NotSent` is the write sure never to arrive.
    pub async fn remove(self: &Rc<Self>, id: &str) -> Result<Option<Entry>, OutboxError> {
        match self.check_own(id) {
            Err(OutboxError::NotFound) => return Ok(None),
            checked => checked?,
        }
        let is_full = Cell::new(false);
        let delete = async |transaction: &dyn Transaction| {
            let Some((shelf, entry)) = find(transaction, id).await? else { return Ok(None) };
            let mut totals = storage::totals(transaction).await?;
            transaction.delete(shelf, id);
            transaction.delete(Shelf::Bodies, id);
            // Full storage takes no write, and a damaged entry's size is not known. Either way, count afresh later.
            match entry.as_ref().filter(|_| !is_full.get()) {
                Some(entry) => {
                    totals.entries -= 1.0;
                    totals.bytes -= entry.size;
                    transaction.put(Shelf::Books, TOTALS, Record::Totals(&totals));
                }
                None => transaction.delete(Shelf::Books, TOTALS),
            }
            Ok(Some(entry.unwrap_or_else(|| Entry::unreadable(id.to_owned()))))
        };
        let mut removed = self.transact(Access::Durable, &delete).await;
        if matches!(removed, Err(StorageFault::Full)) {
            is_full.set(true);
            removed = self.transact(Access::Durable, &delete).await;
        }
        let removed = removed?;
        self.publish(removed.iter().map(|entry| Change::new(ChangeKind::Removed, entry.clone())).collect());
        Ok(removed)
    }

    fn check_own(&self, id: &str) -> Result<(), OutboxError> {
        self.check_open()?;
        self.owner().filter(|owner| id.starts_with(owner)).map(drop).ok_or(OutboxError::NotFound)
    }
}

async fn find(transaction: &dyn Transaction, id: &str) -> Faulty<Option<Found>> {
    let shelves = [Shelf::Queue, Shelf::Parked];
    let records = transaction.get(&shelves.map(|shelf| (shelf, id))).await?;
    Ok(shelves.into_iter().zip(records).find_map(|(shelf, record)| Some((shelf, entry_at(id, &record?)))))
}

fn readable(found: Option<Found>) -> Result<Entry, OutboxError> {
    found.ok_or(OutboxError::NotFound)?.1.ok_or(OutboxError::Unreadable)
}
