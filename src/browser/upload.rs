//! A request's body: a copy that cannot change, and its size.

use super::{
    body::cancel,
    init::new_request,
    value::{member, pairs, to_js},
};
use crate::host::Upload;
use js_sys::{ArrayBuffer, Reflect};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// A buffer, or a view of one.
    #[wasm_bindgen(js_name = Uint8Array)]
    type Bytes;
    #[wasm_bindgen(constructor, catch, js_class = Uint8Array)]
    fn view(buffer: &JsValue, offset: f64, length: f64) -> Result<Bytes, JsValue>;
    #[wasm_bindgen(method, getter, catch)]
    fn buffer(this: &Bytes) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter = byteOffset, catch)]
    fn byte_offset(this: &Bytes) -> Result<f64, JsValue>;
    #[wasm_bindgen(method, getter = byteLength, catch)]
    fn byte_length(this: &Bytes) -> Result<f64, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn slice(this: &Bytes, start: f64, end: f64) -> Result<Bytes, JsValue>;

    #[wasm_bindgen(js_name = URLSearchParams)]
    type SearchParams;
    #[wasm_bindgen(constructor, catch, js_class = URLSearchParams)]
    fn new(init: &JsValue) -> Result<SearchParams, JsValue>;
}

/// WebKit's `Request` goes on pointing at these, so a buffer that the caller reuses would change what is sent.
pub fn snapshot_body(body: &JsValue) -> Result<JsValue, JsValue> {
    let bytes: &Bytes = body.unchecked_ref();
    if ArrayBuffer::is_view(body) {
        // A slice of the buffer itself would be shared if that is, and `fetch` would send it as text.
        Bytes::view(&bytes.buffer()?, bytes.byte_offset()?, bytes.byte_length()?)?.slice(0.0, f64::INFINITY)?.buffer()
    } else if body.is_instance_of::<ArrayBuffer>() {
        bytes.slice(0.0, f64::INFINITY).map(Into::into)
    } else if body.is_instance_of::<SearchParams>() {
        SearchParams::new(body).map(Into::into)
    } else {
        Ok(body.clone())
    }
}

pub fn size_of(body: &JsValue) -> Upload {
    if body.is_null_or_undefined() {
        return Upload::Bytes(0.0);
    }
    let size = if body.is_string() {
        length_of(body)
    } else if member(body, "getReader").is_function()
        || Reflect::has(body, &js_sys::Symbol::async_iterator()) == Ok(true)
    {
        return Upload::Stream;
    } else if member(body, "getAll").is_function() {
        // FormData or URLSearchParams.
        pairs(body).ok().map(|parts| parts.iter().map(|(_, part)| length_of(part).unwrap_or(0.0) + 1.0).sum())
    } else {
        length_of(body)
    };
    size.map_or(Upload::Unmeasured, Upload::Bytes)
}

/// Of text, a Blob or bytes.
fn length_of(part: &JsValue) -> Option<f64> {
    match part.dyn_ref::<js_sys::JsString>() {
        Some(text) => Some(text.length().into()),
        None => member(part, "size").as_f64().or_else(|| member(part, "byteLength").as_f64()),
    }
}

/// A Request does not show what its body was made from. But only a stream is refused in `no-cors` mode.
pub fn size_inside(request: &web_sys::Request, method: &str) -> Upload {
    #[derive(serde::Serialize)]
    struct Trial {
        method: &'static str,
        mode: &'static str,
        cache: &'static str,
    }
    if matches!(method, "GET" | "HEAD") {
        return Upload::Bytes(0.0);
    }
    let Ok(twin) = request.clone() else { return Upload::Stream };
    if new_request(&twin, &to_js(&Trial { method: "POST", mode: "no-cors", cache: "default" })).is_ok() {
        return Upload::Unmeasured;
    }
    cancel(&member(&twin, "body"));
    Upload::Stream
}
