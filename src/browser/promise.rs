//! Promises, for a caller that may stop waiting.

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type Thenable;
    #[wasm_bindgen(method)]
    fn then(this: &Thenable, on_value: &JsValue, on_error: &JsValue);
    /// A function that takes anything and does no harm.
    #[wasm_bindgen(thread_local_v2, js_name = Boolean)]
    static IGNORE: JsValue;
}

pub fn when_settled(promise: &Promise, on_value: &JsValue, on_error: &JsValue) {
    promise.unchecked_ref::<Thenable>().then(on_value, on_error);
}

pub fn ignore_rejection(promise: &Promise) {
    IGNORE.with(|ignore| when_settled(promise, ignore, ignore));
}

/// A promise, and the functions that resolve and reject it.
pub fn deferred() -> (Promise, Function, Function) {
    let (mut resolve, mut reject) = (JsValue::UNDEFINED, JsValue::UNDEFINED);
    let promise = Promise::new(&mut |on_value, on_error| (resolve, reject) = (on_value.into(), on_error.into()));
    (promise, resolve.unchecked_into(), reject.unchecked_into())
}

/// Calls a function that cannot throw.
pub fn tell(function: &Function, value: &JsValue) {
    drop(function.call1(&JsValue::UNDEFINED, value));
}

pub fn conclude(result: Result<JsValue, JsValue>, resolve: &Function, reject: &Function) {
    match result {
        Ok(value) => tell(resolve, &value),
        Err(error) => tell(reject, &error),
    }
}
