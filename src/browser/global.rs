//! The globals that differ between a page, a worker and a server.

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use web_sys::{EventTarget, IdbFactory, Storage};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(extends = EventTarget)]
    pub type Global;
    #[wasm_bindgen(thread_local_v2, js_name = globalThis)]
    pub static GLOBAL: Global;
    #[wasm_bindgen(method, getter)]
    fn document(this: &Global) -> Option<Place>;
    #[wasm_bindgen(method, getter)]
    fn location(this: &Global) -> Option<Place>;
    #[wasm_bindgen(method, getter)]
    fn navigator(this: &Global) -> Option<Navigator>;
    #[wasm_bindgen(method, getter)]
    fn process(this: &Global) -> Option<Process>;
    // Reading either of these throws where storage is denied.
    #[wasm_bindgen(method, getter, catch, js_name = indexedDB)]
    fn indexed_db(this: &Global) -> Result<Option<IdbFactory>, JsValue>;
    #[wasm_bindgen(method, getter, catch, js_name = localStorage)]
    fn local_storage(this: &Global) -> Result<Option<Storage>, JsValue>;

    type Place;
    #[wasm_bindgen(method, getter, js_name = baseURI)]
    fn base_uri(this: &Place) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn href(this: &Place) -> JsValue;

    type Navigator;
    #[wasm_bindgen(method, getter, js_name = onLine)]
    fn on_line(this: &Navigator) -> Option<bool>;
    #[wasm_bindgen(method, getter)]
    fn locks(this: &Navigator) -> Option<LockManager>;

    pub type LockManager;
    #[wasm_bindgen(method)]
    pub fn request(this: &LockManager, name: &str, options: &JsValue, callback: &Function) -> Promise;

    type Process;
    #[wasm_bindgen(method, getter)]
    fn release(this: &Process) -> JsValue;
}

/// What `fetch` resolves relative URLs against, or `undefined`.
pub fn base_url() -> JsValue {
    GLOBAL.with(|global| match global.document() {
        Some(document) => document.base_uri(),
        None => global.location().map_or(JsValue::UNDEFINED, |location| location.href()),
    })
}

/// True in Node and its kin, also under jsdom. The `process` that bundlers give to pages has no `release`.
pub fn is_node() -> bool {
    GLOBAL.with(Global::process).is_some_and(|process| process.release().is_object())
}

pub fn is_offline() -> bool {
    GLOBAL.with(Global::navigator).and_then(|navigator| navigator.on_line()) == Some(false)
}

pub fn lock_manager() -> Option<LockManager> {
    GLOBAL.with(Global::navigator)?.locks()
}

pub fn indexed_db() -> Option<IdbFactory> {
    GLOBAL.with(Global::indexed_db).ok()?
}

/// Only a page has one of its own: a server's would be shared by all its users.
pub fn local_storage() -> Option<Storage> {
    GLOBAL.with(|global| global.document().and_then(|_| global.local_storage().ok()?))
}
