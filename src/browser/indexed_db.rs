//! Saved copies in IndexedDB. Labels have a store of their own, so that listing them loads no body.

use super::{
    database::{Database, result_of},
    record::{from_record, to_record},
    storage_fault::fault,
    value::{to_js, unwrap, wrap},
};
use crate::{
    host::{Shelf, Stored},
    model::copy::{Label, SavedCopy},
};
use js_sys::Array;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::IdbKeyRange;

const COPIES: &str = "copies";
const LABELS: &str = "labels";

pub struct IndexedDbShelf(Rc<Database>);

impl IndexedDbShelf {
    pub fn new(name: &str) -> Self {
        Self(Rc::new(Database::new(["resilient-fetch:", name].concat(), &[COPIES, LABELS])))
    }
}

impl Shelf for IndexedDbShelf {
    fn read(&self, key: &str) -> Stored<Option<SavedCopy>> {
        let (database, key) = (self.0.clone(), JsValue::from_str(key));
        Box::pin(async move {
            let transaction = database.begin("readonly", &JsValue::UNDEFINED).await.map_err(fault)?;
            let request = transaction.store(COPIES).and_then(|copies| copies.get(&key)).map_err(fault)?;
            let record = Some(result_of(request).await.map_err(fault)?).filter(|record| !record.is_undefined());
            record.map(|record| from_record(record, |body| body.clone().dyn_into().ok())).transpose()
        })
    }

    fn write(&self, copy: Rc<SavedCopy>) -> Stored<()> {
        let database = self.0.clone();
        Box::pin(async move { write(&database, &copy).await.map_err(fault) })
    }

    fn remove(&self, key_prefixes: Vec<String>) -> Stored<()> {
        let database = self.0.clone();
        Box::pin(async move {
            let ranges = Array::new();
            for prefix in key_prefixes {
                let range = IdbKeyRange::bound(&JsValue::from_str(&prefix), &JsValue::from_str(&(prefix + "\u{ffff}")));
                ranges.push(&range.map_err(fault)?.into());
            }
            delete(&database, &ranges).await.map_err(fault)
        })
    }

    fn labels(&self) -> Stored<Vec<Label>> {
        let database = self.0.clone();
        Box::pin(async move { labels(&database).await.map_err(fault) })
    }
}

async fn write(database: &Database, copy: &SavedCopy) -> Result<(), JsValue> {
    let transaction = database.begin("readwrite", &JsValue::UNDEFINED).await?;
    let (labels, key) = (transaction.store(LABELS)?, JsValue::from_str(&copy.label.key));
    let present = Label::read(&wrap(result_of(labels.get(&key)?).await?));
    if !present.is_some_and(|present| present.outranks(&copy.label)) {
        transaction.store(COPIES)?.put_with_key(&to_record(copy, unwrap(&copy.body.bytes)), &key)?;
        labels.put_with_key(&to_js(&copy.label), &key)?;
    }
    transaction.committed().await
}

async fn delete(database: &Database, keys: &Array) -> Result<(), JsValue> {
    let transaction = database.begin("readwrite", &JsValue::UNDEFINED).await?;
    for key in keys.iter() {
        transaction.store(COPIES)?.delete(&key)?;
        transaction.store(LABELS)?.delete(&key)?;
    }
    transaction.committed().await
}

async fn labels(database: &Database) -> Result<Vec<Label>, JsValue> {
    let store = database.begin("readonly", &JsValue::UNDEFINED).await?.store(LABELS)?;
    let (keys, records) = (store.get_all_keys()?, store.get_all()?);
    let records: Array = result_of(records).await?.unchecked_into();
    let (mut labels, unreadable) = (Vec::new(), Array::new());
    for (key, record) in keys.result()?.unchecked_ref::<Array>().iter().zip(records.iter()) {
        match Label::read(&wrap(record)).filter(|label| key.as_string().as_ref() == Some(&label.key)) {
            Some(label) => labels.push(label),
            None => drop(unreadable.push(&key)),
        }
    }
    if unreadable.length() > 0 {
        delete(database, &unreadable).await?;
    }
    Ok(labels)
}
