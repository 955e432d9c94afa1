//! What an error from IndexedDB or localStorage means.

use super::value::member;
use crate::model::copy::StorageFault;
use wasm_bindgen::JsValue;

pub fn fault(error: JsValue) -> StorageFault {
    if member(&error, "name") == "QuotaExceededError" { StorageFault::Full } else { StorageFault::Unavailable }
}
