//! A lane's task. Every tab runs one for each lane that holds something: it waits until it may take a turn.

use super::{
    Outbox,
    checkpoint::Stop,
    storage,
    turn::{TAKEOVER, take_turn},
};
use crate::{
    host::{Task, outbox::Access},
    model::{
        copy::StorageFault,
        outbox::{Lease, Notice},
        time::{Millis, SECOND},
        url::Url,
    },
    wait::{Signal, by, unless},
};
use futures_lite::future::{or, pending};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

const MOST_TURNS_AT_ONCE: u32 = 16;
const LOOK_AT_LEASE_EVERY: Millis = 2.0 * SECOND;
/// Waits are stored by the wall clock, which runs on while the device sleeps and timers do not.
const LONGEST_NAP: Millis = 30.0 * SECOND;

#[derive(Default)]
pub struct Lane {
    pub prefix: String,
    /// The next turn is to ignore the backoff.
    pub is_hurried: Cell<bool>,
    /// Entries may have been added since storage was last read.
    pub has_grown: Cell<bool>,
    /// What it is waiting for may have changed.
    pub stirred: Signal,
    /// Of the lease that this tab holds.
    pub token: RefCell<Option<String>>,
    /// The token of a lease that its holder gave up without being able to say so in storage.
    pub abandoned: RefCell<Option<String>>,
    /// During this tab's turn, the entries that were removed or superseded since its last claim.
    pub withdrawn: RefCell<Option<Vec<String>>>,
    /// Fires when it has done all that it can for now.
    pub rested: Signal,
    pub fault: Cell<Option<StorageFault>>,
    stopped: Signal,
}

/// Another tab's lease, as this one has watched it.
struct Rival {
    lease: Lease,
    unchanged_since: Millis,
    has_left: bool,
    /// Ends when the holder's Web Lock is free.
    departure: Task<'static, ()>,
}

impl Lane {
    pub fn is_sendable(&self, outbox: &Outbox) -> bool {
        !self.stopped.has_fired() && outbox.sender().is_some_and(|owner| self.prefix.starts_with(&owner))
    }

    pub fn is_withdrawn(&self, id: &str) -> bool {
        self.withdrawn.borrow().iter().flatten().any(|withdrawn| withdrawn == id)
    }

    pub fn hurry(&self) {
        self.is_hurried.set(true);
        self.stirred.fire();
    }
}

impl Outbox {
    /// Starts the lane's task, unless it is running.
    pub(super) fn lane(self: &Rc<Self>, prefix: &str) -> Rc<Lane> {
        if let Some(lane) = self.lanes.borrow().get(prefix) {
            lane.has_grown.set(true);
            return lane.clone();
        }
        let lane = Rc::new(Lane { prefix: prefix.to_owned(), ..Lane::default() });
        self.lanes.borrow_mut().insert(prefix, lane.clone());
        let (outbox, own) = (self.clone(), lane.clone());
        self.spawn(Box::pin(async move {
            unless(own.stopped.fired(), outbox.run(&own)).await;
            if !own.stopped.has_fired() {
                outbox.lanes.borrow_mut().remove(&own.prefix);
            }
            own.rested.fire();
        }));
        lane
    }

    pub(super) fn all_lanes(&self) -> Vec<Rc<Lane>> {
        self.lanes.borrow().iter().map(|(_, lane)| lane.clone()).collect()
    }

    /// The other tabs are told at once, since a closing page gets no later chance.
    pub(super) fn stop_lanes(&self) {
        for (_, lane) in self.lanes.take().iter() {
            lane.stopped.fire();
            self.end_lease(lane);
        }
    }

    pub(super) fn end_lease(&self, lane: &Lane) {
        if let Some(token) = lane.token.take() {
            self.post(&Notice::Released(token));
        }
    }

    async fn run(self: &Rc<Self>, lane: &Rc<Lane>) {
        let clock = &*self.host.clock;
        let (mut rival, mut setbacks) = (None::<Rival>, 0);
        while lane.is_sendable(self) {
            let stirred = lane.stirred.next();
            lane.has_grown.set(false);
            let is_dead = |rival: &&Rival| rival.has_left || clock.now() - rival.unchanged_since >= TAKEOVER;
            let dead = rival.as_ref().filter(is_dead).map(|rival| &rival.lease);
            let stop = Box::pin(self.try_to_send(lane, dead)).await;
            lane.fault.set(if let Some(Stop::Fault(fault)) = stop { Some(fault) } else { None });
            let is_setback = matches!(stop, None | Some(Stop::Fault(_)));
            setbacks = if is_setback { setbacks + 1 } else { 0 };
            let wait = match stop {
                Some(Stop::Empty) if !lane.has_grown.get() => return,
                Some(Stop::Empty | Stop::Again) => continue,
                Some(Stop::HeldBy(lease)) => {
                    let watched = self.watch_rival(lease, rival.take());
                    self.wait_behind(lane, rival.insert(watched)).await;
                    continue;
                }
                Some(Stop::NotBefore(wait)) => wait.min(LONGEST_NAP),
                None | Some(Stop::Fault(_)) => self.settings.retry.backoff(setbacks - 1, self.host.page.random()),
            };
            if !lane.is_hurried.get() {
                lane.rested.fire();
                by(clock, clock.now() + wait, stirred).await;
            }
        }
    }

    /// Gives `None` if the device is offline.
    async fn try_to_send(self: &Rc<Self>, lane: &Rc<Lane>, dead: Option<&Lease>) -> Option<Stop> {
        let is_offline = self.host.page.is_offline();
        if is_offline {
            // A failed request may have arrived, for all that a script can tell, and would start the key's lifetime.
            // But the browser can be wrong about being offline, so something harmless is sent in its place.
            let is_hurried = lane.is_hurried.take();
            let first =
                self.transact(Access::Read, async |transaction| storage::first_of(transaction, &lane.prefix, 1).await);
            let url = match first.await.map(|mut entries| entries.pop()) {
                Ok(Some(entry)) => Url::new(entry.write.url),
                Ok(None) => return Some(Stop::Empty),
                Err(fault) => return Some(Stop::Fault(fault)),
            };
            if !self.host.courier.can_reach(url.origin()).await {
                return None;
            }
            lane.is_hurried.set(is_hurried || lane.is_hurried.get());
        }
        let _slot = self.turns.enter(MOST_TURNS_AT_ONCE).await;
        Some(take_turn(self, lane, dead, is_offline).await)
    }

    fn watch_rival(&self, lease: Lease, known: Option<Rival>) -> Rival {
        let now = self.host.clock.now();
        match known.filter(|known| known.lease.token == lease.token) {
            Some(known) if known.lease == lease => known,
            Some(known) => Rival { lease, unchanged_since: now, ..known },
            None => {
                let lock = lease.locked.then(|| self.lock(&lease.token, true));
                let departure = Box::pin(async {
                    match lock {
                        Some(lock) => drop(lock.await),
                        None => pending().await,
                    }
                });
                Rival { lease, unchanged_since: now, has_left: false, departure }
            }
        }
    }

    /// Waits until it is worth looking at the lease again.
    async fn wait_behind(&self, lane: &Lane, rival: &mut Rival) {
        let clock = &*self.host.clock;
        let is_abandoned = || lane.abandoned.borrow().as_ref() == Some(&rival.lease.token);
        let announced = async {
            while !is_abandoned() {
                lane.stirred.next().await;
            }
        };
        if by(clock, clock.now() + LOOK_AT_LEASE_EVERY, or(announced, &mut rival.departure)).await.is_some() {
            rival.has_left = true;
            rival.departure = Box::pin(async {});
        }
    }
}
