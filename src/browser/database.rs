//! An IndexedDB database that opens on first use, and again after it has been closed from outside.

use super::{
    global::indexed_db,
    promise::{deferred, tell, when_settled},
    settling::settle,
    value::member,
};
use js_sys::{Array, Function, Promise};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use web_sys::{IdbDatabase, IdbObjectStore, IdbRequest, IdbTransaction};

#[wasm_bindgen]
extern "C" {
    type Transactor;
    #[wasm_bindgen(method, catch)]
    fn transaction(this: &Transactor, stores: &Array, mode: &str, options: &JsValue)
    -> Result<IdbTransaction, JsValue>;
}

pub struct Database {
    name: String,
    stores: &'static [&'static str],
    opening: RefCell<Option<Promise>>,
}

pub struct Transaction {
    inner: IdbTransaction,
    ended: Promise,
}

impl Database {
    pub fn new(name: String, stores: &'static [&'static str]) -> Self {
        Self { name, stores, opening: RefCell::default() }
    }

    /// Transactions begin in the order in which they were asked for, since all wait on one promise.
    pub async fn begin(&self, mode: &str, options: &JsValue) -> Result<Transaction, JsValue> {
        let stores: Array = self.stores.iter().map(|store| JsValue::from_str(store)).collect();
        let mut may_reopen = true;
        loop {
            let known = self.opening.borrow().clone();
            let opening = known.map_or_else(|| self.open(), Ok)?;
            let database = settle(&opening).await;
            match database
                .and_then(|database| database.unchecked_ref::<Transactor>().transaction(&stores, mode, options))
            {
                Ok(inner) => return Ok(Transaction::new(inner)),
                Err(error) => {
                    if self.opening.borrow().as_ref().is_some_and(|current| js_sys::Object::is(current, &opening)) {
                        self.close();
                    }
                    if !std::mem::take(&mut may_reopen) {
                        return Err(error);
                    }
                }
            }
        }
    }

    fn open(&self) -> Result<Promise, JsValue> {
        let request = indexed_db().ok_or(JsValue::UNDEFINED)?.open_with_u32(&self.name, 1)?;
        let (stores, (opening, resolve, reject)) = (self.stores, deferred());
        request.set_onupgradeneeded(Some(&handler(Box::new(move |request| {
            let database: IdbDatabase = member(request, "result").unchecked_into();
            stores.iter().for_each(|store| drop(database.create_object_store(store)));
        }))));
        request.set_onsuccess(Some(&handler(Box::new(move |request| {
            let database: IdbDatabase = member(request, "result").unchecked_into();
            // Never stand in the way of a newer release, or of a user who clears the site's data.
            database.set_onversionchange(Some(&handler(Box::new(close))));
            tell(&resolve, &database);
        }))));
        request.set_onerror(Some(&handler(Box::new(move |_| tell(&reject, &JsValue::UNDEFINED)))));
        self.opening.replace(Some(opening.clone()));
        Ok(opening)
    }

    pub fn close(&self) {
        if let Some(opening) = self.opening.take() {
            let close = Closure::once_into_js(|opened: JsValue| close(&opened));
            when_settled(&opening, &close, &close);
        }
    }
}

/// `react` is given the event's target. To hold that, or its event, would make a cycle through wasm, which no collector sees.
fn handler(react: Box<dyn Fn(&JsValue)>) -> Function {
    Closure::<dyn Fn(JsValue)>::new(move |event| react(&member(&event, "target"))).into_js_value().unchecked_into()
}

fn close(database: &JsValue) {
    database.dyn_ref::<IdbDatabase>().iter().for_each(|database| database.close());
}

impl Drop for Database {
    fn drop(&mut self) {
        self.close();
    }
}

impl Transaction {
    fn new(inner: IdbTransaction) -> Self {
        let (ended, resolve, _) = deferred();
        inner.set_oncomplete(Some(&resolve));
        inner.set_onabort(Some(&resolve));
        Self { inner, ended }
    }

    pub fn store(&self, name: &str) -> Result<IdbObjectStore, JsValue> {
        self.inner.object_store(name)
    }

    pub fn error(&self) -> Option<JsValue> {
        self.inner.error().map(Into::into)
    }

    pub fn abort(&self) {
        drop(self.inner.abort());
    }

    pub async fn committed(self) -> Result<(), JsValue> {
        let event: web_sys::Event = settle(&self.ended).await?.unchecked_into();
        if event.type_() == "complete" { Ok(()) } else { Err(self.error().unwrap_or_default()) }
    }
}

/// The task resumes within the event's microtasks, so the transaction is still open for further requests.
pub async fn result_of(request: IdbRequest) -> Result<JsValue, JsValue> {
    let (finished, resolve, reject) = deferred();
    request.set_onsuccess(Some(&resolve));
    request.set_onerror(Some(&reject));
    settle(&finished).await.map_err(|_| JsValue::UNDEFINED)?;
    request.result()
}
