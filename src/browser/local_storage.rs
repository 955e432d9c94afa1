//! Saved copies in localStorage, each as one JSON record whose body has one character for each byte.

use super::{
    global::local_storage,
    record::{from_record, to_record},
    storage_fault::fault,
    value::{unwrap, wrap},
};
use crate::{
    host::{Shelf, Stored},
    model::{
        copy::{Label, SavedCopy, StorageFault},
        http::Body,
    },
};
use js_sys::{JSON, Object, Uint8Array};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::Storage;

pub struct LocalStorageShelf {
    prefix: Rc<str>,
}

struct Area {
    storage: Storage,
    prefix: Rc<str>,
}

impl LocalStorageShelf {
    pub fn new(name: &str) -> Self {
        Self { prefix: ["resilient-fetch:", name, ":copy:"].concat().into() }
    }

    fn run<T>(&self, operation: impl FnOnce(&Area) -> Result<T, StorageFault> + 'static) -> Stored<T> {
        let prefix = self.prefix.clone();
        Box::pin(async move { operation(&Area { storage: local_storage().ok_or(StorageFault::Unavailable)?, prefix }) })
    }
}

impl Shelf for LocalStorageShelf {
    fn read(&self, key: &str) -> Stored<Option<SavedCopy>> {
        let key = key.to_owned();
        self.run(move |area| area.record(&key)?.map(|record| from_record(record, to_bytes)).transpose())
    }

    /// JSON takes up to six characters for a byte.
    fn room_for(&self, body: &Body) -> f64 {
        JSON::stringify(&to_text(body)).map_or(body.size, |json| json.length().into())
    }

    fn write(&self, copy: Rc<SavedCopy>) -> Stored<()> {
        self.run(move |area| {
            if area.label(&copy.label.key).is_some_and(|present| present.outranks(&copy.label)) {
                return Ok(());
            }
            let json = wrap(to_record(&copy, &to_text(&copy.body))).to_json().unwrap_or_default();
            area.storage.set_item(&area.item(&copy.label.key), &json).map_err(fault)
        })
    }

    fn remove(&self, key_prefixes: Vec<String>) -> Stored<()> {
        self.run(move |area| {
            let is_selected = |key: &&String| key_prefixes.iter().any(|prefix| key.starts_with(prefix.as_str()));
            area.keys().iter().filter(is_selected).try_for_each(|key| area.delete(key))
        })
    }

    fn labels(&self) -> Stored<Vec<Label>> {
        self.run(|area| {
            let mut labels = Vec::new();
            for key in area.keys() {
                match area.label(&key) {
                    Some(label) => labels.push(label),
                    None => area.delete(&key)?,
                }
            }
            Ok(labels)
        })
    }
}

impl Area {
    fn item(&self, key: &str) -> String {
        [&self.prefix, key].concat()
    }

    fn keys(&self) -> Vec<String> {
        let items = Object::keys(self.storage.unchecked_ref::<Object>());
        items.iter().filter_map(|item| Some(item.as_string()?.strip_prefix(&*self.prefix)?.to_owned())).collect()
    }

    fn record(&self, key: &str) -> Result<Option<JsValue>, StorageFault> {
        let json = self.storage.get_item(&self.item(key)).map_err(fault)?;
        json.map(|json| JSON::parse(&json).map_err(|_| StorageFault::Corrupt)).transpose()
    }

    fn label(&self, key: &str) -> Option<Label> {
        Label::read(wrap(self.record(key).ok()??).fields()?.get("label")?).filter(|label| label.key == key)
    }

    fn delete(&self, key: &str) -> Result<(), StorageFault> {
        self.storage.remove_item(&self.item(key)).map_err(fault)
    }
}

fn to_text(body: &Body) -> JsValue {
    let bytes = unwrap(&body.bytes).unchecked_ref::<Uint8Array>().to_vec();
    bytes.into_iter().map(char::from).collect::<String>().into()
}

fn to_bytes(text: &JsValue) -> Option<Uint8Array> {
    let bytes: Option<Vec<u8>> = text.as_string()?.chars().map(|letter| u8::try_from(letter).ok()).collect();
    Some(Uint8Array::from(bytes?.as_slice()))
}
