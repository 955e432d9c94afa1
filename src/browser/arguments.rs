//! Takes a call's arguments as `fetch` would, at once, so that what the caller changes later makes no difference.

use super::{
    app::Schema,
    face::Face,
    init::{Init, bad_url, new_request},
    transport::{BrowserTransport, Target},
    upload::{size_inside, size_of, snapshot_body},
    value::{assign, is_plain, member, new_headers, stringify, type_error, wrap},
};
use crate::{
    host::Request,
    model::{url::Url, value::Value},
};
use js_sys::{ArrayBuffer, JSON, Object, Reflect};
use wasm_bindgen::prelude::*;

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
    let located = if given_request { None } else { Some(locate(&stringify(input)?).ok_or_else(bad_url)?) };
    let address = located.as_ref().map_or_else(|| input.clone(), |url| JsValue::from_str(url.href()));
    let headers = snapshot_headers(&init)?;
    let (body, method) = (init.body(), init.method());
    let has_body = !body.is_null_or_undefined();
    let mut method =
        if method.is_undefined() { Some("GET".to_owned()) } else { method.as_string() }.unwrap_or_default();
    let is_usual =
        matches!(&*method, "POST" | "PUT" | "PATCH" | "DELETE") || matches!(&*method, "GET" | "HEAD") && !has_body;
    needs_check |= !is_usual || located.as_ref().is_some_and(Url::has_credentials);

    if body.is_object() {
        init.set_body(&snapshot_body(&body)?);
    }
    // Building a Request costs as much as the rest of a call, so the usual arguments go without one.
    let keeps_request = given_request || has_body && !body.is_string() && !init.body().is_instance_of::<ArrayBuffer>();
    let request = (keeps_request || needs_check).then(|| new_request(&address, &init)).transpose()?;
    if let Some(request) = &request {
        method = request.method();
    }
    // An object that only looks like a Request is sent to its `toString()`, whatever its `url` says.
    let url = located.or_else(|| Some(Url::new(request.as_ref()?.url()))).ok_or_else(bad_url)?;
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
        None => (Target::Url { address, headers }, size_of(&body)),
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

/// They may be an iterator, which can be read only once. A plain object of plain values stays one, since `Headers`
/// would put the names on the wire in lower case.
pub(super) fn snapshot_headers(init: &Init) -> Result<Option<web_sys::Headers>, JsValue> {
    let given = init.headers();
    if given.is_undefined() {
        return Ok(None);
    }
    let headers = new_headers(&given)?;
    let copy = is_plain(&given).then(|| assign(&Object::new(), &given)).transpose()?;
    let is_fixed =
        |copy: &JsValue| !Object::values(copy.unchecked_ref::<Object>()).iter().any(|value| value.is_object());
    init.set_headers(&copy.filter(is_fixed).unwrap_or_else(|| headers.clone().into()));
    Ok(Some(headers))
}
