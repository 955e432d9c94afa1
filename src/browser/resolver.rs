//! Resolves URLs as `fetch` would. Parsing one costs a fifth of a call, so those that cannot change skip it.

use super::global::base_url;
use crate::model::url::Url;
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = URL)]
    type ParsedUrl;
    #[wasm_bindgen(constructor, catch, js_class = URL)]
    fn new(reference: &str, base: &JsValue) -> Result<ParsedUrl, JsValue>;
    #[wasm_bindgen(method, getter)]
    fn href(this: &ParsedUrl) -> String;
}

#[derive(Default)]
pub struct Resolver {
    /// The page's base URL and the origin last parsed under it. The flag says that a path alone led there.
    last: RefCell<Option<(JsValue, String, bool)>>,
}

impl Resolver {
    pub fn resolve(&self, reference: &str) -> Option<Url> {
        let base = base_url();
        if let Some((last_base, origin, is_own)) = &*self.last.borrow() {
            let own_path = Some(reference).filter(|_| *is_own && *last_base == base);
            if let Some(path) = reference.strip_prefix(origin.as_str()).or(own_path).filter(|path| is_settled(path)) {
                return Some(Url::new([origin, path].concat()));
            }
        }
        let url = Url::new(ParsedUrl::new(reference, &base).ok()?.href());
        if url.origin().starts_with("http") {
            self.last.replace(Some((base, url.origin().to_owned(), is_settled(reference))));
        }
        Some(url)
    }
}

/// A path from the root, and perhaps a query, with nothing that a URL parser would escape, drop or collapse.
fn is_settled(path: &str) -> bool {
    let bytes = path.as_bytes();
    bytes.first() == Some(&b'/')
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/-_.~?=&,+:".contains(byte))
        && !bytes.windows(2).any(|pair| matches!(pair, b"/." | b"//"))
}
