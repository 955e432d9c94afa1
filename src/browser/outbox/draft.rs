//! Takes the arguments of `add` at once, so that what the caller changes later makes no difference.

use super::{Link, multipart};
use crate::{
    browser::{
        arguments::{copy_init, default_content_type, is_request, snapshot_headers, take_json, take_schema},
        body::body_of,
        init::{Init, new_request},
        settling::settle,
        upload::{size_inside, size_of, snapshot_body},
        value::{list_headers, member, stringify, type_error, wrap},
    },
    host::{Task, Thrown, Upload, outbox::Draft},
    model::{
        http::{Body, REQUEST_OPTIONS},
        outbox::Write,
    },
};
use js_sys::{Reflect, Uint8Array};
use std::future::ready;
use wasm_bindgen::prelude::*;
use web_sys::Request;

#[wasm_bindgen]
extern "C" {
    type TextEncoder;
    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;
    #[wasm_bindgen(method)]
    fn encode(this: &TextEncoder, text: &JsValue) -> Uint8Array;
}

/// Throws what `client.json()` would reject with. `boundary` is for a FormData body.
pub fn take_draft(link: &Link, input: &JsValue, init: &JsValue, boundary: &str) -> Result<Draft, JsValue> {
    let (init, _) = copy_init(init)?;
    take_json(input, &init)?;
    take_schema(&init)?;
    let has_content_type = snapshot_headers(&init)?.is_some_and(|headers| headers.has("content-type") == Ok(true));
    let address = if is_request(input) { input.clone() } else { link.locate(&stringify(input)?)? };
    let body = init.body();
    let is_stream = match body.is_null_or_undefined() && is_request(input) {
        true => size_inside(input.unchecked_ref(), &stringify(&member(input, "method"))?) == Upload::Stream,
        false => size_of(&body) == Upload::Stream,
    };
    if is_stream {
        return Err(type_error("resilient-fetch: the outbox cannot store a stream or a used body; give it a Blob"));
    }
    if multipart::is_form_data(&body) {
        default_content_type(input, &init, &["multipart/form-data; boundary=", boundary].concat())?;
        init.set_body(&multipart::encode(&body, boundary)?);
    } else {
        init.set_body(&snapshot_body(&body)?);
    }
    let request = new_request(&address, &init)?;
    let (method, url, policy) = (request.method(), request.url(), init.policy());
    let lane = Reflect::get(&init, &"lane".into())?;
    let mut headers = list_headers(&request.headers());
    // `fetch` will give text its default type again, unless the client's `headers` have one.
    if body.is_string() && !is_request(input) && !has_content_type {
        headers.retain(|(name, _)| name != "content-type");
    }
    Ok(Draft {
        terms: link.terms(&method, &url, &policy)?,
        write: Write { method, url, headers, options: options_of(&request, &init), ..Write::default() },
        policy: (!policy.is_undefined()).then(|| wrap(policy)),
        lane: (!lane.is_undefined()).then(|| wrap(lane)),
        body: read_body(request, body),
    })
}

fn options_of(request: &Request, init: &Init) -> Vec<(String, String)> {
    let option = |source: &JsValue, name: &str, default: &str| {
        let value = member(source, name).as_string().filter(|value| value != default)?;
        Some((name.to_owned(), value))
    };
    // A Request does not show its priority, and says `follow` whether or not anyone chose that.
    let hidden = ["priority", "redirect"];
    let shown = REQUEST_OPTIONS.iter().filter(|(name, _)| !hidden.contains(name));
    let mut options: Vec<_> = shown.filter_map(|(name, default)| option(request, name, default)).collect();
    options.extend(hidden.iter().filter_map(|name| option(init, name, "")));
    options
}

/// Text stays text, which is cheaper to send. All else becomes bytes, since WebKit cannot always store a Blob.
fn read_body(request: Request, given: JsValue) -> Task<'static, Thrown<Option<Body>>> {
    if given.is_string() {
        let size = TextEncoder::new().encode(&given).length().into();
        return Box::pin(ready(Ok(Some(Body { bytes: wrap(given), size }))));
    }
    let reading = request.array_buffer().map(|reading| settle(&reading));
    Box::pin(async move {
        let bytes = Uint8Array::new(&reading.map_err(wrap)?.await.map_err(wrap)?);
        Ok((bytes.length() > 0).then(|| body_of(bytes)))
    })
}
