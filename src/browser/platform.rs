//! The platform's small services.

use super::{
    body::body_of,
    global::{is_node, is_offline},
    indexed_db::IndexedDbShelf,
    local_storage::LocalStorageShelf,
    peers::BrowserPeers,
    reply::BrowserReply,
    resolver::Resolver,
    value::{unwrap, wrap},
};
use crate::{
    host::{News, Peers, Platform, Reply, Shelf, Thrown},
    model::{
        http::{Body, Head},
        options::StorageKind,
        url::Url,
        value::Value,
    },
};
use js_sys::{Array, Uint8Array};
use std::{cell::OnceCell, rc::Rc};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type TextDecoder;
    #[wasm_bindgen(constructor)]
    fn new() -> TextDecoder;
    #[wasm_bindgen(method, catch)]
    fn decode(this: &TextDecoder, bytes: &JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_namespace = JSON)]
    fn parse(text: &JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn fill_randomly(bytes: &mut [u8]);

    #[wasm_bindgen(catch, js_namespace = performance, js_name = getEntries)]
    fn timing_entries() -> Result<Array, JsValue>;
    type TimingEntry;
    #[wasm_bindgen(method, getter)]
    fn name(this: &TimingEntry) -> String;
    #[wasm_bindgen(method, getter = nextHopProtocol)]
    fn protocol(this: &TimingEntry) -> Option<String>;
}

#[derive(Default)]
pub struct BrowserPlatform {
    decoder: OnceCell<TextDecoder>,
    resolver: Resolver,
}

/// Unknown until a response has come, and across origins unless the server sends `Timing-Allow-Origin`.
fn protocol_of(origin: &str) -> Option<String> {
    timing_entries().ok()?.iter().rev().map(TimingEntry::unchecked_from_js).find_map(|entry| {
        entry.protocol().filter(|protocol| !protocol.is_empty() && Url::new(entry.name()).origin() == origin)
    })
}

impl Platform for BrowserPlatform {
    fn random(&self) -> f64 {
        js_sys::Math::random()
    }

    fn secure_random(&self) -> [u8; 16] {
        let mut bytes = [0; 16];
        fill_randomly(&mut bytes);
        bytes
    }

    fn resolve(&self, reference: &str) -> Option<Url> {
        self.resolver.resolve(reference)
    }

    fn is_offline(&self) -> bool {
        is_offline()
    }

    fn has_few_connections(&self, origin: &str) -> bool {
        !is_node()
            && (origin.starts_with("http:") || protocol_of(origin).is_some_and(|name| name.starts_with("http/1")))
    }

    fn join(&self, name: &str, hear: Rc<dyn Fn(News)>) -> Box<dyn Peers> {
        Box::new(BrowserPeers::join(name, hear))
    }

    fn shelf(&self, name: &str, kind: StorageKind) -> Box<dyn Shelf> {
        match kind {
            StorageKind::LocalStorage => Box::new(LocalStorageShelf::new(name)),
            _ => Box::new(IndexedDbShelf::new(name)),
        }
    }

    fn encode(&self, text: &str) -> Body {
        body_of(Uint8Array::from(text.as_bytes()))
    }

    fn parse_json(&self, body: &Body) -> Thrown<Value> {
        if body.size == 0.0 {
            return Ok(wrap(JsValue::UNDEFINED));
        }
        let text = self.decoder.get_or_init(TextDecoder::new).decode(unwrap(&body.bytes));
        text.and_then(|text| parse(&text)).map(wrap).map_err(wrap)
    }

    fn rebuild(&self, head: &Head, body: Option<&Body>, url: &Url) -> Option<Box<dyn Reply>> {
        BrowserReply::rebuild(head, body, url)
    }
}
