//! One kind of lasting storage, kept within its bounds and never waited on for long.

use crate::{
    host::{Clock, Shelf, Stored},
    model::{
        copy::{Label, SavedCopy, StorageFault},
        http::Body,
        options::StorageKind,
        time::{EpochMillis, Millis, SECOND},
    },
    policy::{
        catalog::{Catalog, Filter},
        saving::capacity,
    },
    wait,
};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

const PATIENCE_TO_READ: Millis = SECOND;
const PATIENCE_TO_WRITE: Millis = 10.0 * SECOND;
/// After a read has hung, the calls that follow do not each wait their second.
const REST_AFTER_HANG: Millis = 5.0 * SECOND;

pub struct Vault {
    pub kind: StorageKind,
    pub is_in_use: Cell<bool>,
    shelf: Box<dyn Shelf>,
    /// Filled at the first write, since only eviction needs it.
    catalog: RefCell<Catalog>,
    is_cataloged: Cell<bool>,
    /// Drops that the shelf has yet to carry out.
    dropping: RefCell<Vec<Rc<Filter>>>,
    /// A drop failed at this time, so any copy saved before may be one that should be gone.
    distrusted_until: Cell<EpochMillis>,
    /// The latest time of any copy or drop seen here. It is ahead of a clock that has been set back.
    latest_time: Cell<EpochMillis>,
    resting_until: Cell<Millis>,
}

impl Vault {
    pub fn new(kind: StorageKind, shelf: Box<dyn Shelf>) -> Self {
        Self {
            kind,
            is_in_use: Cell::new(false),
            shelf,
            catalog: RefCell::new(Catalog::new(capacity(kind))),
            is_cataloged: Cell::new(false),
            dropping: RefCell::default(),
            distrusted_until: Cell::new(f64::NEG_INFINITY),
            latest_time: Cell::new(0.0),
            resting_until: Cell::new(0.0),
        }
    }

    pub async fn read(&self, clock: &dyn Clock, key: &str) -> Result<Option<SavedCopy>, StorageFault> {
        if clock.now() < self.resting_until.get() {
            return Err(StorageFault::Hung);
        }
        // Taken now: a drop may finish while this read, which came before its removals, is on its way back.
        let dropping = self.dropping.borrow().clone();
        let read = within(clock, PATIENCE_TO_READ, self.shelf.read(key)).await;
        if matches!(read, Err(StorageFault::Hung)) {
            self.resting_until.set(clock.now() + REST_AFTER_HANG);
        }
        let is_sound = |label: &Label| {
            label.key == key
                && label.saved_at > self.distrusted_until.get()
                && !dropping.iter().any(|filter| filter.matches(label))
        };
        Ok(read?.filter(|copy| is_sound(&copy.label)).inspect(|copy| self.see_time(copy.label.saved_at)))
    }

    pub fn room_for(&self, body: &Body) -> f64 {
        self.shelf.room_for(body)
    }

    pub async fn write(&self, clock: &dyn Clock, copy: Rc<SavedCopy>) -> Result<(), StorageFault> {
        let label = copy.label.clone();
        self.see_time(label.saved_at);
        let written = within(clock, PATIENCE_TO_WRITE, self.shelf.write(copy)).await;
        let mut surplus = Vec::new();
        // Also when storage is full, since expired copies may be what fills it.
        if matches!(written, Ok(()) | Err(StorageFault::Full)) && !self.is_cataloged.replace(true) {
            let labels = self.labels(clock).await;
            let wall = clock.wall();
            for label in labels.inspect_err(|_| self.is_cataloged.set(false))? {
                if label.expires_at < wall { surplus.push(label.key) } else { self.note(label) }
            }
        }
        if written.is_ok() {
            self.note(label);
        }
        surplus.append(&mut self.catalog.borrow_mut().trim());
        self.remove(clock, surplus).await.and(written)
    }

    pub async fn labels(&self, clock: &dyn Clock) -> Result<Vec<Label>, StorageFault> {
        within(clock, PATIENCE_TO_WRITE, self.shelf.labels()).await
    }

    pub fn note(&self, label: Label) {
        if self.is_cataloged.get() {
            let used_at = label.saved_at;
            self.catalog.borrow_mut().add(label, None, used_at);
        }
    }

    pub fn touch(&self, key: &str, now: EpochMillis) {
        self.catalog.borrow().get(key, now);
    }

    pub fn uncatalog(&self, filter: &Filter) {
        self.catalog.borrow_mut().remove_matching(filter);
    }

    /// From now until `finish_drop` ends, matching copies are misses.
    pub fn begin_drop(&self, filter: &Rc<Filter>) {
        self.uncatalog(filter);
        self.dropping.borrow_mut().push(filter.clone());
    }

    pub async fn finish_drop(&self, clock: &dyn Clock, filter: &Rc<Filter>) -> Result<(), StorageFault> {
        self.see_time(clock.wall());
        let began = self.latest_time.get();
        let keys = match filter.key_prefix() {
            Some(prefix) => Ok(vec![prefix.to_owned()]),
            None => self.labels(clock).await.map(|all| filter.keys(&mut all.iter())),
        };
        let removed = match keys {
            Ok(keys) => self.remove(clock, keys).await,
            Err(fault) => Err(fault),
        };
        if removed.is_err() {
            self.distrusted_until.set(began.max(self.distrusted_until.get()));
        }
        self.dropping.borrow_mut().retain(|other| !Rc::ptr_eq(other, filter));
        removed
    }

    fn see_time(&self, time: EpochMillis) {
        self.latest_time.set(self.latest_time.get().max(time));
    }

    async fn remove(&self, clock: &dyn Clock, key_prefixes: Vec<String>) -> Result<(), StorageFault> {
        if key_prefixes.is_empty() {
            return Ok(());
        }
        within(clock, PATIENCE_TO_WRITE, self.shelf.remove(key_prefixes)).await
    }
}

async fn within<T>(clock: &dyn Clock, patience: Millis, operation: Stored<T>) -> Result<T, StorageFault> {
    wait::within(clock, patience, operation).await.unwrap_or(Err(StorageFault::Hung))
}
