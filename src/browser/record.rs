//! The stored form of a saved copy: `{ label, head, body }`.

use super::{
    body::body_of,
    init::Init,
    value::{to_js, unwrap, wrap},
};
use crate::model::{
    copy::{Label, SavedCopy, StorageFault},
    http::Head,
};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

#[derive(serde::Serialize)]
struct Record<'a> {
    label: &'a Label,
    head: &'a Head,
}

/// `body` is in whatever form the storage can hold.
pub fn to_record(copy: &SavedCopy, body: &JsValue) -> JsValue {
    let record = to_js(&Record { label: &copy.label, head: &copy.head });
    record.unchecked_ref::<Init>().set_body(body);
    record
}

pub fn from_record(record: JsValue, bytes: fn(&JsValue) -> Option<Uint8Array>) -> Result<SavedCopy, StorageFault> {
    let read = || {
        let fields = wrap(record).fields()?;
        Some(SavedCopy {
            label: Label::read(fields.get("label")?)?,
            head: Head::read(&fields.get("head")?.fields()?)?,
            body: body_of(bytes(unwrap(fields.get("body")?))?),
        })
    };
    read().ok_or(StorageFault::Corrupt)
}
