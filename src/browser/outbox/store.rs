//! The outbox's records in IndexedDB.

use crate::{
    browser::{
        database::{self, Database, result_of},
        global::indexed_db,
        storage_fault::fault,
        value::{to_js, unwrap, wrap},
    },
    host::{
        Task,
        outbox::{Access, Faulty, Record, Shelf, Store, Transaction},
    },
    model::value::Value,
};
use js_sys::Array;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{IdbKeyRange, IdbObjectStore, IdbRequest};

/// In the order of [`Shelf`].
const STORES: [&str; 4] = ["queue", "parked", "bodies", "books"];

pub struct IndexedDbStore(Database);

struct OpenTransaction {
    /// `None` once it is left to commit.
    inner: Option<database::Transaction>,
    stores: Vec<IdbObjectStore>,
    /// What the first write to fail threw.
    thrown: RefCell<Option<JsValue>>,
}

#[derive(serde::Serialize)]
struct Options {
    durability: &'static str,
}

impl IndexedDbStore {
    pub fn new(name: String) -> Self {
        Self(Database::new(name, &STORES))
    }

    pub fn exists() -> bool {
        indexed_db().is_some()
    }
}

impl Store for IndexedDbStore {
    fn begin(&self, access: Access) -> Task<'_, Faulty<Box<dyn Transaction>>> {
        let mode = if access == Access::Read { "readonly" } else { "readwrite" };
        let options = to_js(&Options { durability: if access == Access::Durable { "strict" } else { "relaxed" } });
        Box::pin(async move {
            let inner = self.0.begin(mode, &options).await.map_err(fault)?;
            let stores = STORES.iter().map(|name| inner.store(name)).collect::<Result<_, _>>().map_err(fault)?;
            Ok(Box::new(OpenTransaction { inner: Some(inner), stores, thrown: RefCell::default() }) as Box<_>)
        })
    }

    fn disconnect(&self) {
        self.0.close();
    }
}

impl OpenTransaction {
    fn store(&self, shelf: Shelf) -> Result<&IdbObjectStore, JsValue> {
        self.stores.get(shelf as usize).ok_or(JsValue::UNDEFINED)
    }

    fn write(&self, shelf: Shelf, action: &dyn Fn(&IdbObjectStore) -> Result<IdbRequest, JsValue>) {
        if let Err(error) = self.store(shelf).and_then(action) {
            self.thrown.borrow_mut().get_or_insert(error);
        }
    }

    /// Requests finish in order, so only the last is awaited.
    fn results(&self, requests: Result<Vec<IdbRequest>, JsValue>) -> Task<'_, Faulty<Vec<JsValue>>> {
        let read = async {
            let requests = requests?;
            if let Some(last) = requests.last() {
                result_of(last.clone()).await?;
            }
            requests.iter().map(IdbRequest::result).collect::<Result<_, _>>()
        };
        // An earlier write may be the cause, and only the transaction knows.
        let cause = |error| self.inner.as_ref().and_then(database::Transaction::error).unwrap_or(error);
        Box::pin(async move { read.await.map_err(|error| fault(cause(error))) })
    }
}

fn between(after: &str, before: &str) -> Result<JsValue, JsValue> {
    IdbKeyRange::bound_with_lower_open_and_upper_open(&after.into(), &before.into(), true, true).map(Into::into)
}

fn items(list: Option<JsValue>) -> impl Iterator<Item = JsValue> {
    list.map_or_else(Array::new, JsCast::unchecked_into).into_iter()
}

impl Transaction for OpenTransaction {
    fn get(&self, keys: &[(Shelf, &str)]) -> Task<'_, Faulty<Vec<Option<Value>>>> {
        let reading = self.results(keys.iter().map(|(shelf, key)| self.store(*shelf)?.get(&(*key).into())).collect());
        let present = |record: JsValue| (!record.is_undefined()).then(|| wrap(record));
        Box::pin(async move { Ok(reading.await?.into_iter().map(present).collect()) })
    }

    fn scan(&self, shelf: Shelf, after: &str, before: &str, limit: u32) -> Task<'_, Faulty<Vec<(String, Value)>>> {
        let reading = self.results(between(after, before).and_then(|range| {
            let store = self.store(shelf)?;
            Ok(vec![
                store.get_all_keys_with_key_and_limit(&range, limit)?,
                store.get_all_with_key_and_limit(&range, limit)?,
            ])
        }));
        Box::pin(async move {
            let mut lists = reading.await?.into_iter();
            let rows = items(lists.next()).zip(items(lists.next()));
            Ok(rows.filter_map(|(key, record)| Some((key.as_string()?, wrap(record)))).collect())
        })
    }

    fn keys(&self, shelf: Shelf, after: &str, before: &str) -> Task<'_, Faulty<Vec<String>>> {
        let request = between(after, before).and_then(|range| self.store(shelf)?.get_all_keys_with_key(&range));
        let reading = self.results(request.map(|request| vec![request]));
        Box::pin(async move { Ok(items(reading.await?.pop()).filter_map(|key| key.as_string()).collect()) })
    }

    fn put(&self, shelf: Shelf, key: &str, record: Record) {
        self.write(shelf, &|store| store.put_with_key(&to_js(&record), &key.into()));
    }

    fn put_body(&self, key: &str, body: &Value) {
        self.write(Shelf::Bodies, &|store| store.put_with_key(unwrap(body), &key.into()));
    }

    fn delete(&self, shelf: Shelf, key: &str) {
        self.write(shelf, &|store| store.delete(&key.into()));
    }

    fn commit(mut self: Box<Self>) -> Task<'static, Faulty<()>> {
        let inner = self.thrown.take().map_or_else(|| self.inner.take().ok_or(JsValue::UNDEFINED), Err);
        Box::pin(async move { inner.map_err(fault)?.committed().await.map_err(fault) })
    }
}

impl Drop for OpenTransaction {
    fn drop(&mut self) {
        if let Some(inner) = &self.inner {
            inner.abort();
        }
    }
}
