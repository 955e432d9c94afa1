//! An event listener that is removed when dropped.

use wasm_bindgen::prelude::*;
use web_sys::EventTarget;

pub struct Listener {
    target: EventTarget,
    kind: &'static str,
    callback: Closure<dyn Fn(JsValue)>,
}

impl Listener {
    pub fn new(target: &EventTarget, kind: &'static str, callback: Box<dyn Fn(JsValue)>) -> Self {
        let callback = Closure::wrap(callback);
        drop(target.add_event_listener_with_callback(kind, callback.as_ref().unchecked_ref()));
        Self { target: target.clone(), kind, callback }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        drop(self.target.remove_event_listener_with_callback(self.kind, self.callback.as_ref().unchecked_ref()));
    }
}
