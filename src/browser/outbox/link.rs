//! What the package's TypeScript lends to the outbox: its client, its listeners and its error class.

use crate::{
    browser::value::{to_js, unwrap},
    host::outbox::{KeyTerms, Terms},
    model::outbox::{OutboxError, View},
};
use js_sys::Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// See `Link` in pkg-template/outbox/link.ts.
    #[derive(Clone)]
    pub type Link;
    #[wasm_bindgen(method, catch)]
    fn plan(this: &Link, method: &str, reference: &str, policy: &JsValue) -> Result<Array, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn user(this: &Link) -> Result<Array, JsValue>;
    #[wasm_bindgen(method, catch)]
    pub fn send(this: &Link, url: &str, init: &JsValue, may_leave: &JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    pub fn emit(this: &Link, event: &JsValue);
    #[wasm_bindgen(method)]
    fn error(this: &Link, message: &str, code: &str, entry: &JsValue, cause: &JsValue) -> JsValue;
}

impl Link {
    /// Resolves a reference as the client would.
    pub fn locate(&self, reference: &str) -> Result<JsValue, JsValue> {
        Ok(self.plan("POST", reference, &JsValue::UNDEFINED)?.get(0))
    }

    pub fn terms(&self, method: &str, url: &str, policy: &JsValue) -> Result<Terms, JsValue> {
        let row = self.plan(method, url, policy)?;
        let text = |at| row.get(at).as_string().map(Into::into);
        Ok(Terms {
            is_read: row.get(1).is_truthy(),
            is_idempotent: row.get(2).is_truthy(),
            key: text(3).map(|header| KeyTerms { header, quoted: row.get(4).is_truthy(), literal: text(5) }),
        })
    }

    pub fn outbox_error(&self, error: &OutboxError) -> JsValue {
        let cause = if let OutboxError::Body(cause) = error { unwrap(cause) } else { &JsValue::UNDEFINED };
        self.error(&error.message(), error.code(), &to_js(&error.entry().map(View::of)), cause)
    }
}
