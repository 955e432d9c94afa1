//! The lasting storage that a device's tabs share.

use super::World;
use resilient_fetch::{
    host::{Shelf, Stored},
    model::{
        copy::{Label, SavedCopy, StorageFault},
        options::StorageKind,
        time::Millis,
    },
};
use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    future::pending,
    rc::Rc,
};

type Records = BTreeMap<String, Rc<SavedCopy>>;

#[derive(Default)]
pub struct Storage {
    /// A full store refuses writes, and a corrupt one reads. The other faults stop everything.
    pub fault: Cell<Option<StorageFault>>,
    /// An operation takes effect at once, and its result comes back this much later.
    pub latency: Cell<Millis>,
    shelves: RefCell<BTreeMap<(String, &'static str), Records>>,
}

pub struct SimulatedShelf {
    pub world: Rc<World>,
    pub name: String,
    pub kind: StorageKind,
}

impl Storage {
    pub fn labels(&self) -> Vec<Label> {
        self.shelves.borrow().values().flat_map(Records::values).map(|copy| copy.label.clone()).collect()
    }
}

impl SimulatedShelf {
    fn run<T>(&self, also_fails_when: Option<StorageFault>, act: impl FnOnce(&mut Records) -> T + 'static) -> Stored<T>
    where
        T: 'static,
    {
        let (world, place) = (self.world.clone(), (self.name.clone(), self.kind.name()));
        Box::pin(async move {
            let result = match world.storage.fault.get() {
                Some(StorageFault::Hung) => pending().await,
                Some(fault) if fault == StorageFault::Unavailable || Some(fault) == also_fails_when => Err(fault),
                _ => Ok(act(world.storage.shelves.borrow_mut().entry(place).or_default())),
            };
            world.sleep(world.storage.latency.get()).await;
            result
        })
    }
}

impl Shelf for SimulatedShelf {
    fn read(&self, key: &str) -> Stored<Option<SavedCopy>> {
        let key = key.to_owned();
        self.run(Some(StorageFault::Corrupt), move |records| {
            let SavedCopy { label, head, body } = &**records.get(&key)?;
            Some(SavedCopy { label: label.clone(), head: head.clone(), body: body.clone() })
        })
    }

    fn write(&self, copy: Rc<SavedCopy>) -> Stored<()> {
        self.run(Some(StorageFault::Full), move |records| {
            if !records.get(&copy.label.key).is_some_and(|present| present.label.outranks(&copy.label)) {
                records.insert(copy.label.key.clone(), copy);
            }
        })
    }

    fn remove(&self, key_prefixes: Vec<String>) -> Stored<()> {
        self.run(None, move |records| records.retain(|key, _| !key_prefixes.iter().any(|start| key.starts_with(start))))
    }

    fn labels(&self) -> Stored<Vec<Label>> {
        self.run(None, |records| records.values().map(|copy| copy.label.clone()).collect())
    }
}
