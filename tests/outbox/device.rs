//! What the tabs share: the clocks, the disk, the cookie, the locks and the network.

use crate::{server::Server, store::Disk, timeline::Timeline, window::Window};
use resilient_fetch::{
    host::Lock,
    model::{
        outbox::Change,
        time::{EpochMillis, Millis},
    },
    wait::Signal,
};
use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    rc::{Rc, Weak},
};

pub const FIRST_WALL_TIME: EpochMillis = 1.8e12;

#[derive(Default)]
pub struct Device {
    pub timeline: Rc<Timeline>,
    pub disk: Disk,
    pub server: Server,
    pub rng: RefCell<fastrand::Rng>,
    pub cookie: Cell<&'static str>,
    pub is_offline: Cell<bool>,
    pub lacks_locks: Cell<bool>,
    pub message_loss: Cell<f64>,
    pub message_delay: Cell<Millis>,
    /// The share of requests that meet a fault, and of calls that the client queues, refuses or retries.
    pub hostility: Cell<f64>,
    /// Time for which the monotonic clock stood still.
    pub slept: Cell<Millis>,
    pub clock_error: Cell<Millis>,
    /// Each event that a tab gave its app: when, and to which user.
    pub announced: RefCell<Vec<(Millis, &'static str, Change)>>,
    pub windows: RefCell<Vec<Weak<Window>>>,
    locks: RefCell<HashSet<String>>,
    lock_freed: Signal,
}

struct HeldLock(Rc<Device>, String);

impl Device {
    pub fn new(seed: u64) -> Rc<Self> {
        Rc::new(Self { rng: RefCell::new(fastrand::Rng::with_seed(seed)), cookie: Cell::new("ann"), ..Self::default() })
    }

    pub fn random(&self) -> f64 {
        self.rng.borrow_mut().f64()
    }

    pub fn chance(&self, share: f64) -> bool {
        self.random() < share
    }

    pub fn pick<T: Copy>(&self, choices: &[T]) -> T {
        choices[self.rng.borrow_mut().usize(..choices.len())]
    }

    pub fn true_time(&self) -> Millis {
        self.timeline.now() + self.slept.get()
    }

    pub fn wall(&self) -> EpochMillis {
        (FIRST_WALL_TIME + self.true_time() + self.clock_error.get()).floor()
    }

    pub fn wait(&self, length: Millis) {
        self.timeline.wait(length);
    }

    pub fn applied(&self) -> Vec<String> {
        self.server.applied.borrow().clone()
    }

    pub async fn lock(self: Rc<Self>, name: String, wait: bool) -> Option<Lock> {
        if self.lacks_locks.get() {
            return Some(Box::new(()));
        }
        self.timeline.sleep(0.2).await;
        while !self.locks.borrow_mut().insert(name.clone()) {
            if !wait {
                return None;
            }
            self.lock_freed.next().await;
        }
        Some(Box::new(HeldLock(self, name)))
    }

    #[track_caller]
    pub fn assert_at_rest(&self) {
        self.wait(self.message_delay.get() + 100.0);
        let held = [self.timeline.timers(), self.timeline.tasks(), self.locks.borrow().len()];
        assert_eq!(held, [0; 3], "timers, tasks and locks left");
    }
}

impl Drop for HeldLock {
    fn drop(&mut self) {
        self.0.locks.borrow_mut().remove(&self.1);
        self.0.lock_freed.fire();
    }
}
