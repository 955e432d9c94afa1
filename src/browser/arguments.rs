//! Takes a call's arguments as `fetch` would, at once, so that what the caller changes later makes no difference.

use super::{
    app::Schema,
    body::cancel,
    face::Face,
    init::{Init, bad_url, new_request},
    transport::{BrowserTransport, Target},
    value::{assign, is_plain, member, new_headers, pairs, stringify, to_js, type_error, wrap},
};
use crate::{
    host::{Request, Upload},
    model::{url::Url, value::Value},
};
use js_sys::{ArrayBuffer, JSON, Object, Reflect};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// A buffer, or a view of one.
    type Bytes;
    #[wasm_bindgen(method, getter, catch)]
    fn buffer(this: &Bytes) -> Result<Bytes, JsValue>;
    #[wasm_bindgen(method, getter = byteOffset, catch)]
    fn byte_offset(this: &Bytes) -> Result<f64, JsValue>;
    #[wasm_bindgen(method, getter = byteLength, catch)]
    fn byte_length(this: &Bytes) -> Result<f64, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn slice(this: &Bytes, start: f64, end: f64) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = URLSearchParams)]
    type SearchParams;
    #[wasm_bindgen(constructor, catch, js_class = URLSearchParams)]
    fn new(init: &JsValue) -> Result<SearchParams, JsValue>;
}

/// The members of `RequestInit` other than `method`, `headers`, `body` and `signal`.
const OPTIONS: &str =
    "cache credentials duplex integrity keepalive mode priority redirect referrer referrerPolicy window";

pub struct Arguments {
    pub request: Request,
    pub policy: Option<Value>,
    pub schema: Option<Value>,
    /// The caller's, or `undefined`.
    pub signal: JsValue,
}

/// Throws what `fetch` would reject with. `is_json` is for `client.json()`, whose `init` may have a schema.
pub fn take(
    face: &Face,
    input: &JsValue,
    init: &JsValue,
    is_json: bool,
    locate: &dyn Fn(&str) -> Option<Url>,
) -> Result<Arguments, JsValue> {
    let (init, mut needs_check) = copy_init(init)?;
    let policy = extract(&init, init.policy(), "policy").map(wrap);
    if is_json || is_json_a_body(input, &init) {
        take_json(input, &init)?;
    }
    let schema = if is_json { take_schema(&init)? } else { None };
    let signal = take_signal(input, &init)?;

    let given_request = is_request(input);
    let url = match given_request {
        true => Url::new(stringify(&input.unchecked_ref::<Init>().url()?)?),
        false => locate(&stringify(input)?).ok_or_else(bad_url)?,
    };
    let address = if given_request { input.clone() } else { JsValue::from_str(url.href()) };
    let (body, method) = (init.body(), init.method());
    let has_body = !body.is_null_or_undefined();
    let mut method =
        if method.is_undefined() { Some("GET".to_owned()) } else { method.as_string() }.unwrap_or_default();
    let is_usual =
        matches!(&*method, "POST" | "PUT" | "PATCH" | "DELETE") || matches!(&*method, "GET" | "HEAD") && !has_body;
    needs_check |= !is_usual || url.has_credentials();

    if body.is_object() {
        init.set_body(&snapshot_body(&body)?);
    }
    // Building a Request costs as much as the rest of a call, so the usual arguments go without one.
    let keeps_request = given_request || has_body && !body.is_string() && !init.body().is_instance_of::<ArrayBuffer>();
    let request = (keeps_request || needs_check).then(|| new_request(&address, &init)).transpose()?;
    if let Some(request) = &request {
        method = request.method();
    }
    let (target, upload) = match request.filter(|_| keeps_request) {
        Some(request) => {
            let upload = if has_body { size_of(&body) } else { size_inside(&request, &method) };
            init.set_body(&JsValue::UNDEFINED);
            init.set_headers(&JsValue::UNDEFINED);
            // Any `init` resets these two, which would leak a Referer that the caller had ruled out.
            init.set_referrer(&request.unchecked_ref::<Init>().referrer());
            init.set_referrer_policy(&request.unchecked_ref::<Init>().referrer_policy());
            (Target::Request { request, _given: input.clone() }, upload)
        }
        None => (Target::Url { address, headers: snapshot_headers(&init)? }, size_of(&body)),
    };
    let transport = BrowserTransport { face: face.clone(), target, init, signal: signal.clone(), upload };
    Ok(Arguments { request: Request { method, url, upload, transport: Box::new(transport) }, policy, schema, signal })
}

pub(super) fn is_request(input: &JsValue) -> bool {
    input.is_object() && input.unchecked_ref::<Init>().url().is_ok_and(|url| url.is_string())
}

/// Also says whether it has members that only the platform can check. Unknown members are kept, for wrappers.
pub(super) fn copy_init(init: &JsValue) -> Result<(Init, bool), JsValue> {
    let copy: Init = Object::new().unchecked_into();
    if init.is_null_or_undefined() {
        return Ok((copy, false));
    }
    if !init.is_object() && !init.is_function() {
        return Err(type_error("resilient-fetch: init must be an object"));
    }
    assign(&copy, init)?;
    if Reflect::get_prototype_of(init)? != Reflect::get_prototype_of(&copy)? {
        // `fetch` also reads inherited members, as when `init` is itself a Request.
        for name in OPTIONS.split(' ').chain(["method", "headers", "body", "signal", "policy"]) {
            let (name, value) = (JsValue::from_str(name), Reflect::get(init, &name.into())?);
            if !value.is_undefined() {
                Reflect::set(&copy, &name, &value)?;
            }
        }
    }
    let is_option = |key: JsValue| key.as_string().is_some_and(|key| OPTIONS.split(' ').any(|name| name == key));
    let has_options = Object::keys(copy.unchecked_ref::<Object>()).iter().any(is_option);
    Ok((copy, has_options))
}

/// Takes one of our own members out of `init`.
fn extract(init: &Init, value: JsValue, name: &str) -> Option<JsValue> {
    (!value.is_undefined()).then(|| {
        drop(Reflect::delete_property(init.unchecked_ref::<Object>(), &name.into()));
        value
    })
}

/// Wrappers around `fetch` have a `json` option of their own, often a flag, which `fetch` passes over.
fn is_json_a_body(input: &JsValue, init: &Init) -> bool {
    let is_write = |method: String| !["GET", "HEAD"].iter().any(|read| read.eq_ignore_ascii_case(&method));
    let json = init.json();
    !json.is_null_or_undefined()
        && json.as_bool().is_none()
        && init.body().is_null_or_undefined()
        && !is_request(input)
        && init.method().as_string().is_some_and(is_write)
}

/// Turns `json` into a body.
pub(super) fn take_json(input: &JsValue, init: &Init) -> Result<(), JsValue> {
    if let Some(json) = extract(init, init.json(), "json") {
        let text = JSON::stringify(&json)?;
        if !text.is_string() || !init.body().is_null_or_undefined() {
            return Err(type_error(
                "resilient-fetch: json must be a value that JSON can hold, and cannot go with body",
            ));
        }
        default_content_type(input, init, "application/json")?;
        init.set_body(&text);
    }
    Ok(())
}

/// Gives `init` headers of its own, with this content type unless the caller chose one.
pub(super) fn default_content_type(input: &JsValue, init: &Init, content_type: &str) -> Result<(), JsValue> {
    let inherits = init.headers().is_undefined() && is_request(input);
    let headers = new_headers(&member(if inherits { input } else { init }, "headers"))?;
    if !headers.has("content-type")? {
        headers.set("content-type", content_type)?;
    }
    init.set_headers(&headers);
    Ok(())
}

pub(super) fn take_schema(init: &Init) -> Result<Option<Value>, JsValue> {
    let schema = extract(init, init.schema(), "schema");
    if schema
        .as_ref()
        .is_some_and(|schema| !schema.unchecked_ref::<Schema>().standard().is_ok_and(|rules| rules.is_object()))
    {
        return Err(type_error("resilient-fetch: schema must be a Standard Schema, as Zod, Valibot and ArkType make"));
    }
    Ok(schema.map(wrap))
}

fn take_signal(input: &JsValue, init: &Init) -> Result<JsValue, JsValue> {
    let mut signal = init.signal();
    if !signal.is_undefined() {
        init.set_signal(&JsValue::NULL);
    } else if is_request(input) {
        signal = member(input, "signal");
    }
    if signal.is_null_or_undefined() {
        Ok(JsValue::UNDEFINED)
    } else if signal.unchecked_ref::<Init>().aborted()?.as_bool().is_some() {
        Ok(signal)
    } else {
        Err(type_error("resilient-fetch: signal must be an AbortSignal"))
    }
}

/// A plain object stays one, since `Headers` would put the names on the wire in lower case.
fn snapshot_headers(init: &Init) -> Result<Option<web_sys::Headers>, JsValue> {
    let given = init.headers();
    if given.is_undefined() {
        return Ok(None);
    }
    let headers = new_headers(&given)?;
    init.set_headers(&if is_plain(&given) { assign(&Object::new(), &given)? } else { headers.clone().into() });
    Ok(Some(headers))
}

/// WebKit's `Request` goes on pointing at these, so a buffer that the caller reuses would change what is sent.
pub(super) fn snapshot_body(body: &JsValue) -> Result<JsValue, JsValue> {
    let bytes: &Bytes = body.unchecked_ref();
    if ArrayBuffer::is_view(body) {
        let start = bytes.byte_offset()?;
        bytes.buffer()?.slice(start, start + bytes.byte_length()?)
    } else if body.is_instance_of::<ArrayBuffer>() {
        bytes.slice(0.0, f64::INFINITY)
    } else if body.is_instance_of::<SearchParams>() {
        SearchParams::new(body).map(Into::into)
    } else {
        Ok(body.clone())
    }
}

pub(super) fn size_of(body: &JsValue) -> Upload {
    if body.is_null_or_undefined() {
        return Upload::Bytes(0.0);
    }
    let size = if body.is_string() {
        length_of(body)
    } else if member(body, "getReader").is_function()
        || Reflect::has(body, &js_sys::Symbol::async_iterator()) == Ok(true)
    {
        return Upload::Stream;
    } else if member(body, "getAll").is_function() {
        // FormData or URLSearchParams.
        pairs(body).ok().map(|parts| parts.iter().map(|(_, part)| length_of(part).unwrap_or(0.0) + 1.0).sum())
    } else {
        length_of(body)
    };
    size.map_or(Upload::Unmeasured, Upload::Bytes)
}

/// Of text, a Blob or bytes.
fn length_of(part: &JsValue) -> Option<f64> {
    match part.dyn_ref::<js_sys::JsString>() {
        Some(text) => Some(text.length().into()),
        None => member(part, "size").as_f64().or_else(|| member(part, "byteLength").as_f64()),
    }
}

/// A Request does not show what its body was made from. But only a stream is refused in `no-cors` mode.
pub(super) fn size_inside(request: &web_sys::Request, method: &str) -> Upload {
    #[derive(serde::Serialize)]
    struct Trial {
        method: &'static str,
        mode: &'static str,
        cache: &'static str,
    }
    if matches!(method, "GET" | "HEAD") {
        return Upload::Bytes(0.0);
    }
    let Ok(twin) = request.clone() else { return Upload::Stream };
    if new_request(&twin, &to_js(&Trial { method: "POST", mode: "no-cors", cache: "default" })).is_ok() {
        return Upload::Unmeasured;
    }
    cancel(&member(&twin, "body"));
    Upload::Stream
}
