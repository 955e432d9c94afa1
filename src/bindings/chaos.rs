//! Fault injection's decisions, on the platform's URL parser.

use crate::{
    browser::{
        BrowserPlatform,
        value::{thrown, to_js, wrap},
    },
    chaos::Chaos,
    host::Platform,
    model::url::Url,
};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Faults(Chaos);

fn resolve(reference: &str) -> Option<Url> {
    BrowserPlatform::default().resolve(reference)
}

#[wasm_bindgen]
impl Faults {
    #[wasm_bindgen(constructor)]
    pub fn new(rules: JsValue, options: JsValue) -> Result<Faults, JsValue> {
        Chaos::new(&wrap(rules), &wrap(options), &resolve).map(Self).map_err(thrown)
    }

    /// An `Effect`, or `undefined` to let the request through.
    pub fn decide(&mut self, method: &str, url: &str) -> JsValue {
        to_js(&self.0.decide(method, url, &resolve))
    }

    /// Pairs of a rule's key and its count.
    pub fn injected(&self) -> JsValue {
        to_js(&self.0.injected())
    }
}
