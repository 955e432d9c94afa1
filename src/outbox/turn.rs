//! One spell as a lane's sender. It lasts until the lane is empty or has to wait.
//!
//! A flush to disk for every entry would be slower than a fast server. So entries are claimed in batches, which grow
//! only while they are sent within one short slice of time.

use super::{
    Outbox,
    checkpoint::{Checkpoint, Claim, Finding, Next, Standing, Stop},
    lane::Lane,
    verdict::{Sent, has_expired, key_in_use_since},
};
use crate::{
    host::{Lock, outbox::Report},
    model::{
        outbox::Lease,
        time::{EpochMillis, Millis, SECOND},
    },
    policy::digest::hex,
    wait::by,
};
use std::{cell::Cell, collections::VecDeque, rc::Rc};

/// A lease that has not been renewed for this long may be taken over.
pub const TAKEOVER: Millis = 6.0 * SECOND;
/// No request leaves on a lease older than this, so a tab that thaws cannot send behind its successor's back.
const TRUST: Millis = 4.0 * SECOND;
const RENEWAL: Millis = 1.5 * SECOND;
const SLICE: Millis = 200.0;
const LARGEST_BATCH: usize = 64;

struct Turn<'a> {
    outbox: &'a Rc<Outbox>,
    lane: &'a Rc<Lane>,
    lease: Lease,
    /// By both clocks, since the monotonic one may stand still while the device sleeps.
    renewed_at: Rc<Cell<(Millis, EpochMillis)>>,
    claims: VecDeque<Claim>,
    finished: Vec<(Claim, Option<Sent>)>,
    _lock: Option<Lock>,
}

/// `ignores_offline` is for when the server has answered although the device claims to be offline.
pub async fn take_turn(outbox: &Rc<Outbox>, lane: &Rc<Lane>, dead: Option<&Lease>, ignores_offline: bool) -> Stop {
    let mut turn = Turn::new(outbox, lane).await;
    let is_hurried = lane.is_hurried.take();
    let mut result = turn.check(Standing::Newcomer(dead), Next::Claim { most: 1, is_hurried }).await;
    if matches!(result, Err(Stop::HeldBy(_))) && is_hurried {
        lane.is_hurried.set(true);
    }
    let may_go_on = || lane.is_sendable(outbox) && (ignores_offline || !outbox.host.page.is_offline());
    loop {
        if let Err(stop) = result {
            return stop;
        }
        lane.token.replace(Some(turn.lease.token.clone()));
        result = match turn.send_batch(&may_go_on).await {
            Ok(most) if may_go_on() => turn.check(Standing::Holder, Next::Claim { most, is_hurried: false }).await,
            Ok(_) => turn.check(Standing::Holder, Next::Release).await,
            Err(stop) => Err(stop),
        };
    }
}

impl<'a> Turn<'a> {
    async fn new(outbox: &'a Rc<Outbox>, lane: &'a Rc<Lane>) -> Self {
        let token = lane.prefix.clone() + &hex(&outbox.host.page.secure_random());
        let lock = outbox.lock(&token, false).await;
        // Where there are no Web Locks, everyone gets every lock.
        let locked = lock.is_some() && outbox.lock(&token, false).await.is_none();
        Self {
            outbox,
            lane,
            lease: Lease { token, beat: 0, locked },
            renewed_at: Rc::default(),
            claims: VecDeque::new(),
            finished: Vec::new(),
            _lock: lock,
        }
    }

    /// Claims that were not sent are given back.
    async fn check(&mut self, standing: Standing<'_>, next: Next<'_>) -> Result<(), Stop> {
        let clock = &self.outbox.host.clock;
        let began = (clock.now(), clock.wall());
        let mut finished = std::mem::take(&mut self.finished);
        finished.extend(self.claims.drain(..).map(|claim| (claim, None)));
        if matches!(next, Next::Claim { .. }) {
            // Storage knows of these by now, and `retry` may have brought one back.
            self.lane.withdrawn.replace(Some(Vec::new()));
        }
        self.lease.beat = self.lease.beat.wrapping_add(1);
        let point = Checkpoint { lane: &self.lane.prefix, lease: &self.lease, standing, finished, next };
        match Box::pin(self.outbox.checkpoint(point)).await {
            Finding::Proceed(claims) => self.claims = claims.into(),
            Finding::Stop(Stop::Fault(fault)) => {
                self.lane.abandoned.replace(Some(self.lease.token.clone()));
                return Err(Stop::Fault(fault));
            }
            Finding::Stop(stop) => return Err(stop),
        }
        self.renewed_at.set(began);
        Ok(())
    }

    /// Gives the size for the next batch.
    async fn send_batch(&mut self, may_go_on: &dyn Fn() -> bool) -> Result<usize, Stop> {
        let clock = &*self.outbox.host.clock;
        let slice_end = clock.now() + SLICE;
        let mut delivered = 0;
        while may_go_on()
            && let Some(claim) = self.claims.pop_front()
        {
            if self.lane.is_withdrawn(&claim.entry.id) {
                continue;
            }
            let sent = self.send(&claim, slice_end).await?;
            let is_delivered = sent.delivery(&claim.entry).is_some();
            self.finished.push((claim, Some(sent)));
            if !is_delivered || clock.now() >= slice_end {
                return Ok(if is_delivered { delivered.max(1) } else { 1 });
            }
            delivered += 1;
        }
        Ok((2 * delivered).clamp(1, LARGEST_BATCH))
    }

    /// While the call runs, the lease is renewed. If it is lost, or the entry removed, the call is dropped.
    async fn send(&mut self, claim: &Claim, slice_end: Millis) -> Result<Sent, Stop> {
        // Even a call that sends nothing would end the direct write's retries, as the newer of the two.
        if self.outbox.must_give_way(&claim.entry) {
            return Ok(Sent { report: Report::Interrupted, requests: 0, follows_doubt: claim.follows_doubt });
        }
        let (host, requests) = (&self.outbox.host, Rc::new(Cell::new(0)));
        let mut call = host.courier.send(&claim.entry.write, claim.body.as_ref(), self.guard(claim, requests.clone()));
        let mut next_check = slice_end;
        loop {
            if let Some(report) = by(&*host.clock, next_check, &mut call).await {
                return Ok(Sent { report, requests: requests.get(), follows_doubt: claim.follows_doubt });
            }
            self.check(Standing::Holder, Next::Continue(&claim.entry.id)).await?;
            next_check = host.clock.now() + RENEWAL;
        }
    }

    /// The client may queue, wait and retry, and the tab may freeze meanwhile. So each request is checked as it leaves.
    fn guard(&self, claim: &Claim, requests: Rc<Cell<u32>>) -> Rc<dyn Fn() -> bool> {
        let (outbox, lane, renewed_at) = (self.outbox.clone(), self.lane.clone(), Rc::downgrade(&self.renewed_at));
        let entry = claim.entry.clone();
        Rc::new(move || {
            let (now, wall) = (outbox.host.clock.now(), outbox.host.clock.wall());
            let is_fresh = |(at, at_wall): (Millis, EpochMillis)| now - at < TRUST && (wall - at_wall).abs() < TRUST;
            let may_leave = renewed_at.upgrade().is_some_and(|at| is_fresh(at.get()))
                && !has_expired(key_in_use_since(&entry), &outbox.settings, wall)
                && !lane.is_withdrawn(&entry.id)
                && !outbox.must_give_way(&entry)
                && lane.is_sendable(&outbox);
            requests.set(requests.get() + u32::from(may_leave));
            may_leave
        })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.lane.withdrawn.take();
        self.outbox.end_lease(self.lane);
    }
}
