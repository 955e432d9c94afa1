//! Writes that are stored first and sent when they can be.
//!
//! `intake` stores a write, and its `lane` waits until it is due. A `turn` then takes the lane's lease and sends it,
//! with a `checkpoint` in storage before and after. `verdict` says what the answer means, and `news` tells every tab.
//!
//! Storage alone is trusted. Messages and Web Locks only make things happen sooner.

mod admission;
mod checkpoint;
mod ids;
mod intake;
mod lane;
mod manage;
mod naming;
mod news;
mod overwrites;
mod settings;
mod storage;
mod turn;
mod verdict;
mod watch;

pub use naming::Name;
pub use news::Receipt;
pub use settings::Settings;

use crate::{
    host::{
        Task,
        outbox::{OutboxHost, Tabs},
    },
    model::{
        options::Scope,
        outbox::OutboxError,
        table::Table,
        time::{EpochMillis, Millis, Stamps},
    },
    wait::{Gate, Signal},
};
use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

pub struct Outbox {
    host: OutboxHost,
    settings: Settings,
    tabs: RefCell<Option<Box<dyn Tabs>>>,
    arrivals: RefCell<VecDeque<intake::Arrival>>,
    is_storing: Cell<bool>,
    next_recount: Cell<Millis>,
    /// The lanes that are thought to hold something, by key prefix.
    lanes: RefCell<Table<Rc<lane::Lane>>>,
    turns: Gate,
    awaited: RefCell<Table<Rc<news::Awaited>>>,
    /// The page is in the back/forward cache.
    is_away: Cell<bool>,
    /// The last user seen and their key prefix, which is a hash and is needed at every step.
    last_owner: RefCell<Option<(String, String)>>,
    last_sender: RefCell<Option<String>>,
    /// The sender has changed since storage was last searched for its lanes.
    has_new_sender: Cell<bool>,
    overwrites: RefCell<Vec<Rc<overwrites::Overwrite>>>,
    parking: Gate,
    stamps: Stamps,
    opened_at: EpochMillis,
    closed: Signal,
}

impl Outbox {
    pub fn new(host: OutboxHost, settings: Settings) -> Rc<Self> {
        let stamps = Stamps::default();
        let opened_at = stamps.next(host.clock.wall());
        let outbox = Rc::new(Self {
            host,
            settings,
            tabs: RefCell::default(),
            arrivals: RefCell::default(),
            is_storing: Cell::new(false),
            next_recount: Cell::new(0.0),
            lanes: RefCell::default(),
            turns: Gate::default(),
            awaited: RefCell::default(),
            is_away: Cell::new(false),
            last_owner: RefCell::default(),
            last_sender: RefCell::default(),
            has_new_sender: Cell::new(true),
            overwrites: RefCell::default(),
            parking: Gate::default(),
            stamps,
            opened_at,
            closed: Signal::default(),
        });
        outbox.join_tabs();
        outbox
    }

    /// Stops sending. Writes that `add` has already taken are still stored.
    pub fn close(&self) {
        self.closed.fire();
        self.stop_lanes();
        self.tabs.take();
        self.abandon_receipts();
        self.host.store.disconnect();
    }

    fn check_open(&self) -> Result<(), OutboxError> {
        if self.closed.has_fired() { Err(OutboxError::Closed) } else { Ok(()) }
    }

    /// The key prefix of the entries that the app may see now.
    fn owner(&self) -> Option<String> {
        let (owner, is_behind) = match self.settings.scope {
            Scope::Public => (Some(ids::owner(None)), false),
            Scope::User => {
                self.host.courier.user().map_or((None, false), |user| (Some(self.prefix_of(user.id)), user.is_behind))
            }
        };
        let sender = owner.clone().filter(|_| !is_behind);
        if self.last_sender.replace(sender) != *self.last_sender.borrow() {
            self.has_new_sender.set(true);
        }
        owner
    }

    fn prefix_of(&self, user: String) -> String {
        let known = self.last_owner.take().filter(|(known, _)| *known == user);
        let prefix = known.map_or_else(|| ids::owner(Some(&user)), |(_, prefix)| prefix);
        self.last_owner.replace(Some((user, prefix.clone())));
        prefix
    }

    /// The key prefix of the entries that may be sent now.
    fn sender(&self) -> Option<String> {
        self.owner().filter(|_| self.last_sender.borrow().is_some() && !self.is_away.get() && !self.closed.has_fired())
    }

    fn spawn(&self, task: Task<'static, ()>) {
        self.host.clock.spawn(task);
    }
}
