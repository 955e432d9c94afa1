//! The sender's one transaction: it records what was sent, keeps or gives up the lease, and claims what goes next.

use super::{
    Outbox, ids,
    storage::{self, TOTALS},
    verdict::{Sent, has_expired, judge, key_in_use_since, park, wait_left},
};
use crate::{
    host::outbox::{Access, Faulty, Record, Shelf, Transaction},
    model::{
        copy::StorageFault,
        outbox::{Change, ChangeKind, Entry, Lease, Problem, State, Totals},
        time::Millis,
        value::Value,
    },
};
use std::rc::Rc;

const MOST_BYTES_CLAIMED: f64 = 1_000_000.0;

/// An entry that is marked on disk as possibly sent, and so may leave.
pub struct Claim {
    pub entry: Entry,
    pub body: Option<Value>,
    /// The mark was there before.
    pub follows_doubt: bool,
}

pub struct Checkpoint<'a> {
    pub lane: &'a str,
    pub lease: &'a Lease,
    pub standing: Standing<'a>,
    /// Claims that are over, each with its call if one was made.
    pub finished: Vec<(Claim, Option<Sent>)>,
    pub next: Next<'a>,
}

impl Checkpoint<'_> {
    fn is_made_by(&self, holder: Option<&Lease>) -> bool {
        holder.is_some_and(|holder| holder.token == self.lease.token)
    }
}

pub enum Standing<'a> {
    Holder,
    /// It wants the lease, and knows this one to be dead.
    Newcomer(Option<&'a Lease>),
}

#[derive(Clone, Copy)]
pub enum Next<'a> {
    Claim {
        most: usize,
        is_hurried: bool,
    },
    /// The call for this entry is still running.
    Continue(&'a str),
    Release,
}

pub enum Finding {
    /// The lease is held, and these are the new claims.
    Proceed(Vec<Claim>),
    Stop(Stop),
}

pub enum Stop {
    Empty,
    NotBefore(Millis),
    HeldBy(Lease),
    /// Things have changed, so look again.
    Again,
    Fault(StorageFault),
}

/// They are at the head of their lane, so one listing finds them all.
async fn still_queued<'a>(
    transaction: &dyn Transaction,
    point: &'a Checkpoint<'_>,
) -> Faulty<Vec<&'a (Claim, Option<Sent>)>> {
    let Some(last) = point.finished.iter().map(|(claim, _)| &claim.entry.id).max() else { return Ok(Vec::new()) };
    let queued = transaction.keys(Shelf::Queue, point.lane, &ids::end_of(last)).await?;
    Ok(point.finished.iter().filter(|(claim, _)| queued.contains(&claim.entry.id)).collect())
}

impl Outbox {
    pub(super) async fn checkpoint(self: &Rc<Self>, point: Checkpoint<'_>) -> Finding {
        let is_renewal = point.finished.is_empty() && !matches!(point.next, Next::Claim { .. });
        let access = if is_renewal { Access::Write } else { Access::Durable };
        let mut changes = Vec::new();
        match self.transact(access, async |transaction| self.record(transaction, &point, &mut changes).await).await {
            Ok(finding) => {
                self.publish(changes);
                finding
            }
            Err(fault) => {
                self.delete_delivered(&point).await;
                Finding::Stop(Stop::Fault(fault))
            }
        }
    }

    async fn record(
        &self,
        transaction: &dyn Transaction,
        point: &Checkpoint<'_>,
        changes: &mut Vec<Change>,
    ) -> Faulty<Finding> {
        let in_flight = if let Next::Continue(id) = point.next { id } else { "" };
        let keys = [(Shelf::Books, point.lane), (Shelf::Books, TOTALS), (Shelf::Queue, in_flight)];
        let mut records = transaction.get(&keys).await?.into_iter();
        let holder = records.next().flatten().as_ref().and_then(Lease::read);
        let totals = records.next().flatten().as_ref().and_then(Totals::read);
        let is_still_wanted = records.next().flatten().is_some();
        let has_lease = match point.standing {
            Standing::Holder => point.is_made_by(holder.as_ref()),
            Standing::Newcomer(dead) => holder.is_none() || holder.as_ref() == dead,
        };

        // An entry that is gone was removed meanwhile, and must not be written back.
        for (claim, sent) in still_queued(transaction, point).await? {
            changes.extend(self.finish(transaction, claim, sent.as_ref(), has_lease));
        }
        let delivered = changes.iter().filter(|change| change.kind == ChangeKind::Delivered);
        if let Some(mut totals) = totals.filter(|_| delivered.clone().next().is_some()) {
            for change in delivered {
                totals.entries -= 1.0;
                totals.bytes -= change.entry.size;
            }
            transaction.put(Shelf::Books, TOTALS, Record::Totals(&totals));
        }
        if !has_lease {
            return Ok(Finding::Stop(holder.map_or(Stop::Again, Stop::HeldBy)));
        }

        let finding = match point.next {
            Next::Claim { most, is_hurried } => self.claim(transaction, point.lane, most, is_hurried, changes).await?,
            Next::Continue(_) if is_still_wanted => Finding::Proceed(Vec::new()),
            Next::Continue(_) | Next::Release => Finding::Stop(Stop::Again),
        };
        match finding {
            Finding::Proceed(_) => transaction.put(Shelf::Books, point.lane, Record::Lease(point.lease)),
            Finding::Stop(_) if holder.is_some() => transaction.delete(Shelf::Books, point.lane),
            Finding::Stop(_) => {}
        }
        Ok(finding)
    }

    /// Without the lease only a delivery counts: the new holder may have sent the entry since. With no key not even
    /// that does, since the new holder may have repeated an earlier entry on top of it.
    fn finish(
        &self,
        transaction: &dyn Transaction,
        claim: &Claim,
        sent: Option<&Sent>,
        has_lease: bool,
    ) -> Option<Change> {
        let Some(sent) = sent else {
            if has_lease && !claim.follows_doubt {
                storage::put(transaction, &Entry { sent_at: None, ..claim.entry.clone() });
            }
            return None;
        };
        let change = judge(claim.entry.clone(), sent, &self.settings, self.host.clock.wall(), self.host.page.random());
        match change.kind {
            ChangeKind::Delivered if has_lease || change.entry.write.key.is_some() => {
                storage::delete(transaction, Shelf::Queue, &change.entry);
            }
            _ if has_lease => storage::put(transaction, &change.entry),
            _ => return None,
        }
        Some(change)
    }

    async fn claim(
        &self,
        transaction: &dyn Transaction,
        lane: &str,
        most: usize,
        is_hurried: bool,
        changes: &mut Vec<Change>,
    ) -> Faulty<Finding> {
        let mut entries = storage::first_of(transaction, lane, most).await?;
        let wall = self.host.clock.wall();
        match entries.first().map(|first| wait_left(first, is_hurried, &self.settings, wall)) {
            None => return Ok(Finding::Stop(Stop::Empty)),
            Some(wait) if wait > 0.0 => return Ok(Finding::Stop(Stop::NotBefore(wait))),
            Some(_) => {}
        }
        let mut bytes = 0.0;
        let followers = entries.iter().skip(1).take_while(|entry| {
            bytes += entry.size;
            bytes <= MOST_BYTES_CLAIMED && entry.wait.is_none()
        });
        entries.truncate(1 + followers.count());

        let keys: Vec<_> = entries.iter().map(|entry| (Shelf::Bodies, entry.id.as_str())).collect();
        let bodies = transaction.get(&keys).await?;
        let mut claims = Vec::new();
        for (mut entry, body) in entries.into_iter().zip(bodies) {
            let body = body.filter(|body| entry.write.has_body && self.host.courier.is_body(body));
            let obstacle = if entry.write.has_body && body.is_none() {
                Some("unreadable")
            } else {
                has_expired(key_in_use_since(&entry), &self.settings, wall).then_some("key-expired")
            };
            if let Some(code) = obstacle {
                let change = park(Entry { problem: Some(Problem::named(code)), ..entry }, State::Unknown);
                storage::put(transaction, &change.entry);
                changes.push(change);
                continue;
            }
            let follows_doubt = entry.sent_at.is_some();
            if !follows_doubt {
                entry.sent_at = Some(wall);
                storage::put(transaction, &entry);
            }
            claims.push(Claim { entry, body, follows_doubt });
        }
        Ok(Finding::Proceed(claims))
    }

    /// Storage that is full still takes deletions, and they make room. The totals are then counted afresh.
    async fn delete_delivered(self: &Rc<Self>, point: &Checkpoint<'_>) {
        let is_delivered = |(claim, sent): &&(Claim, Option<Sent>)| {
            sent.as_ref().is_some_and(|sent| sent.delivery(&claim.entry).is_some())
        };
        if !point.finished.iter().any(|finished| is_delivered(&finished)) {
            return;
        }
        let delete = async |transaction: &dyn Transaction| {
            let present = still_queued(transaction, point).await?.into_iter().filter(is_delivered);
            let holder = transaction.get(&[(Shelf::Books, point.lane)]).await?.pop().flatten();
            let has_lease = point.is_made_by(holder.as_ref().and_then(Lease::read).as_ref());
            transaction.delete(Shelf::Books, TOTALS);
            Ok(present.filter_map(|(claim, sent)| self.finish(transaction, claim, sent.as_ref(), has_lease)).collect())
        };
        if let Ok(changes) = self.transact(Access::Write, delete).await {
            self.publish(changes);
        }
    }
}
