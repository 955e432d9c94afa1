//! Reaches the page directly, so that a test can see or stage what the core does not expose.

use js_sys::{Function, Promise, Uint8Array};
use resilient_fetch::{
    browser::{
        BrowserPlatform,
        clock::BrowserClock,
        tasks,
        value::{unwrap, wrap},
    },
    host::{Clock, Platform, Shelf},
    model::{http::Body, options::StorageKind, value::Value},
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

pub fn value(expression: &str) -> Value {
    wrap(js_sys::eval(&format!("({expression})")).unwrap())
}

/// Runs the body of an async function.
pub async fn script(body: &str) -> JsValue {
    let returned = Function::new_no_args(&format!("return (async () => {{ {body} }})()")).call0(&JsValue::UNDEFINED);
    JsFuture::from(Promise::from(returned.unwrap())).await.unwrap()
}

/// The test runner's own timeout ends a wait that never does.
pub async fn until(condition: impl Fn() -> bool) {
    let clock = BrowserClock::new(tasks::spawn);
    while !condition() {
        clock.sleep_until(clock.now() + 2.0).await;
    }
}

pub fn shelf(name: &str, kind: StorageKind) -> Box<dyn Shelf> {
    BrowserPlatform::default().shelf(name, kind)
}

pub fn bytes(body: &Body) -> Vec<u8> {
    unwrap(&body.bytes).unchecked_ref::<Uint8Array>().to_vec()
}
