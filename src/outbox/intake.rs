//! Stores new writes in the order of the calls to `add`. Those that arrive together share one flush to disk.

use super::{Outbox, Receipt, admission::admit, ids, storage};
use crate::{
    host::{
        Task, Thrown,
        outbox::{Access, Draft, Record, Shelf},
    },
    model::{
        http::Body,
        options::Mistake,
        outbox::{Change, ChangeKind, Entry, OutboxError, Totals},
        time::MINUTE,
    },
    wait::Signal,
};
use std::{cell::Cell, rc::Rc};

const MOST_AT_ONCE: usize = 500;
/// A larger write is stored alone, so that if it does not fit, it takes no other down with it.
const MOST_BYTES_AT_ONCE: f64 = 1_000_000.0;

pub struct Arrival {
    /// Until it is numbered, its id is its lane's prefix.
    entry: Entry,
    body: Task<'static, Thrown<Option<Body>>>,
    ticket: Rc<Ticket>,
}

struct Ready {
    entry: Entry,
    body: Option<Body>,
    ticket: Rc<Ticket>,
}

#[derive(Default)]
struct Ticket {
    result: Cell<Option<Result<Receipt, OutboxError>>>,
    done: Signal,
}

impl Ticket {
    fn settle(&self, result: Result<Receipt, OutboxError>) {
        self.result.set(Some(result));
        self.done.fire();
    }
}

impl Outbox {
    /// Takes the user and the write's place in line now. The task ends when the entry is on disk.
    pub fn add(self: &Rc<Self>, mut draft: Draft) -> Result<Task<'static, Result<Receipt, OutboxError>>, Mistake> {
        let lane = admit(&mut draft, &self.settings, self.host.page.secure_random())?;
        let ticket = Rc::new(Ticket::default());
        match self.check_open().and_then(|()| self.owner().ok_or(OutboxError::NoUser)) {
            Ok(owner) => {
                let headers: usize = draft.write.headers.iter().map(|(name, value)| name.len() + value.len()).sum();
                let size = (draft.write.url.len() + headers) as f64;
                let added_at = self.stamps.next(self.host.clock.wall());
                let entry = Entry::new(ids::lane(&owner, &lane), lane, draft.write, size, added_at);
                self.arrivals.borrow_mut().push_back(Arrival { entry, body: draft.body, ticket: ticket.clone() });
                if !self.is_storing.replace(true) {
                    self.spawn(Box::pin(self.clone().store_arrivals()));
                }
            }
            Err(error) => ticket.settle(Err(error)),
        }
        Ok(Box::pin(async move {
            ticket.done.fired().await;
            ticket.result.take().unwrap_or(Err(OutboxError::Closed))
        }))
    }

    async fn store_arrivals(self: Rc<Self>) {
        let (mut group, mut bytes) = (Vec::new(), 0.0);
        loop {
            let next = self.arrivals.borrow_mut().pop_front();
            let ready = match next {
                Some(arrival) => match read_body(arrival).await {
                    Some(ready) => Some(ready),
                    None => continue,
                },
                None if group.is_empty() => break,
                None => None,
            };
            let fits = |ready: &Ready| group.len() < MOST_AT_ONCE && bytes + ready.entry.size <= MOST_BYTES_AT_ONCE;
            if !group.is_empty() && !ready.as_ref().is_some_and(fits) {
                self.store(std::mem::take(&mut group)).await;
                bytes = 0.0;
            }
            bytes += ready.as_ref().map_or(0.0, |ready| ready.entry.size);
            group.extend(ready);
        }
        self.is_storing.set(false);
        self.park_overwritten().await;
    }

    async fn store(self: &Rc<Self>, mut group: Vec<Ready>) {
        let mut receipts = Vec::new();
        let stored = self
            .transact(Access::Durable, async |transaction| {
                let mut totals = storage::totals(transaction).await?;
                // Wrong totals must not refuse writes for good. But counting reads every entry, so it is rare.
                let (now, size) = (self.host.clock.now(), group.iter().map(|ready| ready.entry.size).sum());
                if now >= self.next_recount.get() && self.make_room(&mut { totals }, size).is_err() {
                    totals = Totals { last: totals.last, ..storage::count(transaction).await? };
                    self.next_recount.set(now + MINUTE);
                }
                for Ready { entry, body, .. } in &mut group {
                    receipts.push(self.make_room(&mut totals, entry.size).map(|()| {
                        entry.id = ids::entry(&entry.id, totals.last, self.host.page.secure_random());
                        storage::put(transaction, entry);
                        body.iter().for_each(|body| transaction.put_body(&entry.id, &body.bytes));
                        // Before the commit, since another tab may deliver it before this one hears of that.
                        self.receipt(entry)
                    }));
                }
                transaction.put(Shelf::Books, storage::TOTALS, Record::Totals(&totals));
                Ok(())
            })
            .await;
        if let Err(fault) = stored {
            receipts.iter().flatten().for_each(|receipt| self.end_receipt(&receipt.id, Err(fault.into())));
            return group.iter().for_each(|ready| ready.ticket.settle(Err(fault.into())));
        }
        let mut changes = Vec::new();
        for (Ready { entry, ticket, .. }, receipt) in group.into_iter().zip(receipts) {
            changes.extend(receipt.is_ok().then(|| Change::new(ChangeKind::Added, entry)));
            ticket.settle(receipt);
        }
        self.publish(changes);
    }

    fn make_room(&self, totals: &mut Totals, size: f64) -> Result<(), OutboxError> {
        if totals.entries >= self.settings.max_entries {
            return Err(OutboxError::Limit("maxEntries"));
        }
        if totals.bytes + size > self.settings.max_bytes {
            return Err(OutboxError::Limit("maxBytes"));
        }
        *totals = Totals { last: totals.last + 1.0, entries: totals.entries + 1.0, bytes: totals.bytes + size };
        Ok(())
    }
}

async fn read_body(Arrival { mut entry, body, ticket }: Arrival) -> Option<Ready> {
    let body = body.await.map_err(|cause| ticket.settle(Err(OutboxError::Body(cause)))).ok()?;
    entry.size += body.as_ref().map_or(0.0, |body| body.size);
    entry.write.has_body = body.is_some();
    Some(Ready { entry, body, ticket })
}
