//! Reads a body's stream. Its chunks stay in JavaScript.

use super::{
    promise::ignore_rejection,
    settling::settle,
    value::{member, type_error, wrap},
};
use crate::{
    host::{BodyReader, Task, Thrown},
    model::http::Body,
};
use js_sys::{ArrayBuffer, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::ReadableStreamDefaultReader;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Uint8Array)]
    type Bytes;
    #[wasm_bindgen(constructor, catch, js_class = Uint8Array)]
    fn new(length: f64) -> Result<Bytes, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn set(this: &Bytes, chunk: &Uint8Array, offset: f64) -> Result<(), JsValue>;

    /// A stream or its reader, which may be a test double.
    type Source;
    #[wasm_bindgen(method, catch)]
    fn read(this: &Source) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn cancel(this: &Source) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = getReader)]
    fn get_reader(this: &Source) -> Result<ReadableStreamDefaultReader, JsValue>;

    /// A `Response` from code that we do not control.
    type Holder;
    #[wasm_bindgen(method, getter, catch)]
    fn body(this: &Holder) -> Result<Source, JsValue>;
}

/// Cancels a stream or its reader, if that is what this is.
pub fn cancel(source: &JsValue) {
    if source.is_object()
        && let Ok(cancelled) = source.unchecked_ref::<Source>().cancel()
    {
        ignore_rejection(&Promise::resolve(&cancelled));
    }
}

/// Dropping it before the end cancels the stream.
pub struct StreamReader {
    /// `None` at the end, or where there is no body.
    reader: Option<ReadableStreamDefaultReader>,
    chunks: Vec<Uint8Array>,
    size: f64,
}

pub fn body_of(bytes: Uint8Array) -> Body {
    Body { size: bytes.length().into(), bytes: wrap(bytes.into()) }
}

impl StreamReader {
    pub fn new(reader: Option<ReadableStreamDefaultReader>) -> Self {
        Self { reader, chunks: Vec::new(), size: 0.0 }
    }

    pub fn of(response: &JsValue) -> Result<Self, JsValue> {
        let stream = response.unchecked_ref::<Holder>().body()?;
        Ok(Self::new((!stream.is_null()).then(|| stream.get_reader()).transpose()?))
    }

    pub fn is_at_end(&self) -> bool {
        self.reader.is_none()
    }

    /// Leaves the rest of the stream for later.
    pub fn suspend(&mut self) {
        self.reader = None;
    }

    async fn read(&mut self) -> Result<Option<f64>, JsValue> {
        let Some(reader) = &self.reader else { return Ok(None) };
        let result = settle(&reader.unchecked_ref::<Source>().read()?).await?;
        let chunk: Uint8Array = member(&result, "value").unchecked_into();
        if chunk.is_undefined() {
            self.reader = None;
            return Ok(None);
        }
        if !ArrayBuffer::is_view(&chunk) {
            return Err(type_error("resilient-fetch: a response body must be a stream of bytes"));
        }
        let size = f64::from(chunk.length());
        self.size += size;
        self.chunks.push(chunk);
        Ok(Some(size))
    }

    fn join(&mut self) -> Result<JsValue, JsValue> {
        if self.chunks.len() == 1 {
            return Ok(self.chunks.swap_remove(0).into());
        }
        let (whole, mut offset) = (Bytes::new(self.size)?, 0.0);
        for chunk in self.chunks.drain(..) {
            whole.set(&chunk, offset)?;
            offset += f64::from(chunk.length());
        }
        Ok(whole.into())
    }
}

impl BodyReader for StreamReader {
    fn next(&mut self) -> Task<'_, Thrown<Option<f64>>> {
        Box::pin(async { self.read().await.map_err(wrap) })
    }

    fn take(&mut self) -> Thrown<Body> {
        Ok(Body { bytes: wrap(self.join().map_err(wrap)?), size: self.size })
    }
}

impl Drop for StreamReader {
    fn drop(&mut self) {
        if let Some(reader) = &self.reader {
            cancel(reader);
        }
    }
}
