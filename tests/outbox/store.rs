//! IndexedDB: one transaction at a time, each step of which takes time and may fail.

use crate::{
    device::Device,
    json::{Json, json_of, value},
};
use resilient_fetch::{
    host::{
        Task,
        outbox::{Access, Faulty, Record, Shelf, Store, Transaction},
    },
    model::{copy::StorageFault, value::Value},
    wait::Signal,
};
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashSet},
    future::pending,
    rc::Rc,
};

pub type Records = BTreeMap<(Shelf, String), Rc<Json>>;

#[derive(Default)]
pub struct Disk {
    pub records: RefCell<Records>,
    /// What a power cut would leave.
    pub flushed: RefCell<Records>,
    pub flushes: Cell<usize>,
    pub ever_parked: RefCell<HashSet<String>>,
    pub fault: Cell<Option<StorageFault>>,
    pub refuses_next: Cell<bool>,
    /// The share of steps that fail.
    pub flakiness: Cell<f64>,
    is_busy: Cell<bool>,
    freed: Signal,
}

pub struct Connection(pub Rc<Device>);

struct Open {
    device: Rc<Device>,
    access: Access,
    records: RefCell<Records>,
    has_put: Cell<bool>,
}

impl Disk {
    pub fn on(&self, shelf: Shelf) -> Vec<(String, Rc<Json>)> {
        let records = self.records.borrow();
        records
            .iter()
            .filter(|((own, _), _)| *own == shelf)
            .map(|((_, key), json)| (key.clone(), json.clone()))
            .collect()
    }

    pub fn set(&self, shelf: Shelf, key: &str, record: Json) {
        self.records.borrow_mut().insert((shelf, key.to_owned()), Rc::new(record));
    }
}

impl Store for Connection {
    fn begin(&self, access: Access) -> Task<'_, Faulty<Box<dyn Transaction>>> {
        Box::pin(async move {
            let disk = &self.0.disk;
            match disk.fault.get() {
                Some(StorageFault::Hung) => pending().await,
                Some(StorageFault::Unavailable) => return Err(StorageFault::Unavailable),
                _ => {}
            }
            while disk.is_busy.replace(true) {
                disk.freed.next().await;
            }
            let open =
                Open { device: self.0.clone(), access, records: disk.records.clone(), has_put: Cell::new(false) };
            Ok(Box::new(open) as Box<dyn Transaction>)
        })
    }

    fn disconnect(&self) {}
}

impl Open {
    async fn step<T>(&self, result: T) -> Faulty<T> {
        self.device.timeline.sleep(0.1 + self.device.random()).await;
        if self.device.chance(self.device.disk.flakiness.get()) { Err(StorageFault::Unavailable) } else { Ok(result) }
    }

    fn between(&self, shelf: Shelf, after: &str, before: &str, limit: usize) -> Vec<(String, Value)> {
        let records = self.records.borrow();
        let rows = records.range((shelf, format!("{after}\0"))..(shelf, before.to_owned())).take(limit);
        rows.map(|((_, key), json)| (key.clone(), value(Json::clone(json)))).collect()
    }

    fn write(&self, shelf: Shelf, key: &str, json: Json) {
        assert!(self.access != Access::Read, "a write in a transaction for reading");
        self.has_put.set(true);
        self.records.borrow_mut().insert((shelf, key.to_owned()), Rc::new(json));
    }
}

impl Transaction for Open {
    fn get(&self, keys: &[(Shelf, &str)]) -> Task<'_, Faulty<Vec<Option<Value>>>> {
        let records = self.records.borrow();
        let get = |(shelf, key): &(Shelf, &str)| Some(value(Json::clone(records.get(&(*shelf, key.to_string()))?)));
        Box::pin(self.step(keys.iter().map(get).collect()))
    }

    fn scan(&self, shelf: Shelf, after: &str, before: &str, limit: u32) -> Task<'_, Faulty<Vec<(String, Value)>>> {
        Box::pin(self.step(self.between(shelf, after, before, limit as usize)))
    }

    fn keys(&self, shelf: Shelf, after: &str, before: &str) -> Task<'_, Faulty<Vec<String>>> {
        Box::pin(self.step(self.between(shelf, after, before, usize::MAX).into_iter().map(|(key, _)| key).collect()))
    }

    fn put(&self, shelf: Shelf, key: &str, record: Record) {
        self.write(shelf, key, serde_json::to_value(record).unwrap());
    }

    fn put_body(&self, key: &str, body: &Value) {
        self.write(Shelf::Bodies, key, json_of(body));
    }

    fn delete(&self, shelf: Shelf, key: &str) {
        self.records.borrow_mut().remove(&(shelf, key.to_owned()));
    }

    fn commit(self: Box<Self>) -> Task<'static, Faulty<()>> {
        Box::pin(async move {
            self.step(()).await?;
            let (device, disk) = (self.device.clone(), &self.device.disk);
            if disk.refuses_next.take() || self.has_put.get() && disk.fault.get() == Some(StorageFault::Full) {
                return Err(StorageFault::Full);
            }
            if *self.records.borrow() != *disk.records.borrow() {
                disk.records.swap(&self.records);
                disk.ever_parked.borrow_mut().extend(disk.on(Shelf::Parked).into_iter().map(|(key, _)| key));
                if self.access == Access::Durable {
                    disk.flushed.replace(disk.records.borrow().clone());
                    disk.flushes.set(disk.flushes.get() + 1);
                }
            }
            drop(self);
            // The tab may die before it hears of its commit.
            device.timeline.sleep(device.random()).await;
            Ok(())
        })
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.device.disk.is_busy.set(false);
        self.device.disk.freed.fire();
    }
}
