//! The arguments of `fetch`, as loosely typed as callers pass them.

use super::value::{new_headers, type_error};
use crate::model::url::Url;
use wasm_bindgen::prelude::*;
use web_sys::Request;

#[wasm_bindgen]
extern "C" {
    /// A `RequestInit`, read with no assumption about its members' types. Only the getters that catch are for the
    /// app's own objects.
    pub type Init;
    // This and `url` are read first, and throw on a proxy or an imitation of the real thing.
    #[wasm_bindgen(method, getter, catch)]
    pub fn aborted(this: &Init) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter)]
    pub fn body(this: &Init) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn headers(this: &Init) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn json(this: &Init) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn method(this: &Init) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn policy(this: &Init) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn referrer(this: &Init) -> JsValue;
    #[wasm_bindgen(method, getter = referrerPolicy)]
    pub fn referrer_policy(this: &Init) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn schema(this: &Init) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn signal(this: &Init) -> JsValue;
    #[wasm_bindgen(method, getter, catch)]
    pub fn url(this: &Init) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, setter)]
    pub fn set_body(this: &Init, value: &JsValue);
    #[wasm_bindgen(method, setter)]
    pub fn set_cache(this: &Init, value: &str);
    #[wasm_bindgen(method, setter)]
    pub fn set_credentials(this: &Init, value: &str);
    #[wasm_bindgen(method, setter)]
    pub fn set_headers(this: &Init, value: &JsValue);
    #[wasm_bindgen(method, setter)]
    pub fn set_referrer(this: &Init, value: &JsValue);
    #[wasm_bindgen(method, setter = referrerPolicy)]
    pub fn set_referrer_policy(this: &Init, value: &JsValue);
    #[wasm_bindgen(method, setter)]
    pub fn set_signal(this: &Init, value: &JsValue);

    #[wasm_bindgen(js_name = Request)]
    type AnyRequest;
    #[wasm_bindgen(constructor, catch, js_class = Request)]
    fn new(input: &JsValue, init: &JsValue) -> Result<AnyRequest, JsValue>;
}

pub fn new_request(input: &JsValue, init: &JsValue) -> Result<Request, JsValue> {
    AnyRequest::new(input, init).map(JsCast::unchecked_into).map_err(|error| {
        // The platform's own complaint quotes the header or the URL, and either may hold a secret.
        if input.as_string().is_some_and(|url| Url::new(url).has_credentials()) {
            return bad_url();
        }
        new_headers(&init.unchecked_ref::<Init>().headers()).err().unwrap_or(error)
    })
}

pub fn bad_url() -> JsValue {
    type_error("resilient-fetch: the URL is invalid, holds credentials, or is relative with no page and no baseUrl")
}
