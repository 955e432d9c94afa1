//! One device, and the servers that it talks to.

use super::{Json, Tab, Timeline, channel::Channel, server::Server, storage::Storage};
use resilient_fetch::model::time::{EpochMillis, HOUR, Millis};
use std::{
    cell::{Cell, RefCell},
    ops::Deref,
    rc::Rc,
};

/// Fri, 01 Jan 2027 00:00:00 GMT.
const FIRST_WALL_TIME: EpochMillis = 1_798_761_600_000.0;

pub struct World {
    pub timeline: Rc<Timeline>,
    pub server: Server,
    pub storage: Storage,
    pub channel: Channel,
    pub rng: RefCell<fastrand::Rng>,
    pub is_offline: Cell<bool>,
    pub is_http1: Cell<bool>,
    pub(super) tabs_opened: Cell<usize>,
    wall_at_start: Cell<EpochMillis>,
}

/// A new world with one tab.
pub fn open(options: Json) -> (Rc<World>, Tab) {
    let world = World::new(Rc::default(), 1);
    (world.clone(), world.tab(options))
}

impl World {
    pub fn new(timeline: Rc<Timeline>, seed: u64) -> Rc<Self> {
        Rc::new(Self {
            timeline,
            server: Server::default(),
            storage: Storage::default(),
            channel: Channel::default(),
            rng: RefCell::new(fastrand::Rng::with_seed(seed)),
            is_offline: Cell::new(false),
            is_http1: Cell::new(false),
            tabs_opened: Cell::new(0),
            wall_at_start: Cell::new(FIRST_WALL_TIME),
        })
    }

    /// A tab that records every event.
    pub fn tab(self: &Rc<Self>, options: Json) -> Tab {
        let tab = Tab::new(self, options).unwrap();
        tab.record_events();
        tab
    }

    /// Whole milliseconds, as `Date.now()` gives.
    pub fn wall(&self) -> EpochMillis {
        (self.wall_at_start.get() + self.now()).floor()
    }

    pub fn move_wall_clock(&self, by: Millis) {
        self.wall_at_start.set(self.wall_at_start.get() + by);
    }

    pub fn go_online(&self) {
        self.is_offline.set(false);
        self.channel.announce_online();
    }

    /// Lets whatever is under way finish, and checks that it left nothing behind.
    pub fn finish(&self) {
        self.run(self.now() + HOUR, || false);
        self.assert_at_rest();
    }

    /// Checks, with no time passing, that nothing is held.
    #[track_caller]
    pub fn assert_at_rest(&self) {
        self.run(self.now(), || false);
        let held = [self.timers(), self.tasks(), self.server.connections(), self.channel.locks_held()];
        assert_eq!(held, [0; 4], "timers, tasks, connections and locks left");
    }
}

impl Deref for World {
    type Target = Rc<Timeline>;

    fn deref(&self) -> &Rc<Timeline> {
        &self.timeline
    }
}
