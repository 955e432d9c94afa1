//! Sends a call's request, as often as needed and the same each time.

use super::{
    face::Face,
    init::Init,
    listener::Listener,
    reply::{BrowserReply, Connection, is_response},
    settling::settle,
    value::{assign, is_plain, list_headers, member, new_headers, to_js, type_error, unwrap, wrap},
};
use crate::{
    host::{Extras, Reply, Task, Thrown, Transport, Upload},
    model::{http::Headers, url::Url},
};
use js_sys::{Object, Uint8Array};
use std::{
    future::{pending, poll_fn},
    task::Poll,
};
use wasm_bindgen::prelude::*;
use web_sys::Request;

pub enum Target {
    Url {
        address: JsValue,
        headers: Option<web_sys::Headers>,
    },
    /// Its clones have the same bytes, FormData's boundary included. The caller's own is held for its signal's sake.
    Request {
        request: Request,
        _given: JsValue,
    },
}

pub struct BrowserTransport {
    pub face: Face,
    pub target: Target,
    pub init: Init,
    pub signal: JsValue,
    pub upload: Upload,
}

impl BrowserTransport {
    fn own_headers(&self) -> Option<web_sys::Headers> {
        match &self.target {
            Target::Url { headers, .. } => headers.clone(),
            Target::Request { request, .. } => Some(request.headers()),
        }
    }

    /// Each attempt gets objects of its own, since wrappers around `fetch` change them.
    fn start(&self, extras: &Extras, connection: &Connection) -> Result<JsValue, JsValue> {
        let init: Init = assign(&Object::new(), &self.init)?.unchecked_into();
        init.set_signal(&connection.signal());
        let given = init.headers();
        if !extras.headers.is_empty() {
            let headers = new_headers(&self.own_headers().map_or(JsValue::UNDEFINED, Into::into))?;
            for (name, value) in &extras.headers {
                headers.set(name, value)?;
            }
            init.set_headers(&headers);
        } else if !given.is_undefined() {
            init.set_headers(&if is_plain(&given) {
                assign(&Object::new(), &given)?
            } else {
                new_headers(&given)?.into()
            });
        }
        if extras.bypass_cache && self.option("cache").is_none_or(|mode| mode == "default") {
            init.set_cache("no-store");
        }
        let fetch = extras.fetch.map_or(const { &JsValue::UNDEFINED }, unwrap);
        match &self.target {
            Target::Url { address, .. } => self.face.send(fetch, address, &init),
            Target::Request { request, .. } if self.upload == Upload::Stream => self.face.send(fetch, request, &init),
            Target::Request { request, .. } => self.face.send(fetch, &*request.clone()?, &init),
        }
    }
}

impl Transport for BrowserTransport {
    fn send(&self, extras: &Extras) -> Task<'static, Thrown<Box<dyn Reply>>> {
        let connection = Connection::open();
        let sending = self.start(extras, &connection).map(|returned| settle(&returned));
        Box::pin(async move {
            let response = sending.map_err(wrap)?.await.map_err(wrap)?;
            if !is_response(&response) {
                return Err(wrap(type_error("resilient-fetch: fetch must resolve with a Response")));
            }
            Ok(BrowserReply::boxed(response.unchecked_into(), connection))
        })
    }

    fn aborted(&self) -> Task<'_, ()> {
        if self.signal.is_undefined() {
            return Box::pin(pending());
        }
        let mut listener = None;
        Box::pin(poll_fn(move |context| {
            if self.signal.unchecked_ref::<Init>().aborted().is_ok_and(|aborted| aborted.is_truthy()) {
                return Poll::Ready(());
            }
            // A call is polled by one task from start to end, so the first waker stays good.
            listener.get_or_insert_with(|| {
                let waker = context.waker().clone();
                Listener::new(self.signal.unchecked_ref(), "abort", Box::new(move |_| waker.wake_by_ref()))
            });
            Poll::Pending
        }))
    }

    fn header(&self, name: &str) -> Option<String> {
        self.own_headers()?.get(name).ok()?
    }

    fn headers(&self) -> Headers {
        self.own_headers().map(|headers| list_headers(&headers)).unwrap_or_default()
    }

    fn option(&self, name: &str) -> Option<String> {
        let source: &JsValue = match &self.target {
            Target::Url { .. } => &self.init,
            Target::Request { request, .. } => request,
        };
        member(source, name).as_string()
    }

    fn body(&self) -> Task<'_, Option<Vec<u8>>> {
        Box::pin(async {
            let buffer = match &self.target {
                Target::Request { request, .. } => settle(&*request.clone().ok()?.array_buffer().ok()?).await.ok()?,
                Target::Url { .. } => self.init.body(),
            };
            Some(buffer.as_string().map_or_else(|| Uint8Array::new(&buffer).to_vec(), String::into_bytes))
        })
    }

    fn measure_body(&self) -> Task<'_, Option<f64>> {
        Box::pin(async {
            let Target::Request { request, .. } = &self.target else { return None };
            member(&settle(&*request.clone().ok()?.blob().ok()?).await.ok()?, "size").as_f64()
        })
    }

    fn sibling(&self, url: &Url, headers: &Headers) -> Option<Box<dyn Transport>> {
        let (init, headers) = (Object::new().unchecked_into::<Init>(), new_headers(&to_js(headers)).ok()?);
        init.set_headers(&headers);
        if let Some(credentials) = self.option("credentials") {
            init.set_credentials(&credentials);
        }
        let target = Target::Url { address: url.href().into(), headers: Some(headers) };
        Some(Box::new(Self {
            face: self.face.clone(),
            target,
            init,
            signal: JsValue::UNDEFINED,
            upload: Upload::Bytes(0.0),
        }))
    }
}
