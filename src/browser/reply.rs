//! A native `Response`, and the connection behind it.

use super::{
    body::{StreamReader, cancel},
    value::{list_headers, member, to_js, unwrap, word, wrap},
};
use crate::{
    host::{BodyReader, Reply, Thrown},
    model::{
        http::{Body, Head},
        url::Url,
    },
};
use js_sys::Object;
use std::any::Any;
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, Headers, Response};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = Response)]
    type AnyResponse;
    #[wasm_bindgen(constructor, catch, js_class = Response)]
    fn new(body: &JsValue, init: &JsValue) -> Result<AnyResponse, JsValue>;

    type AnyHeaders;
    #[wasm_bindgen(method, catch)]
    fn get(this: &AnyHeaders, name: &JsValue) -> Result<JsValue, JsValue>;
}

/// Aborts when dropped. Cancelling the body is not enough: Firefox would keep the socket of one that has stalled.
#[derive(Default)]
pub struct Connection(Option<AbortController>);

pub struct BrowserReply {
    pub response: Response,
    pub headers: Headers,
    status: u16,
    connection: Connection,
    reader: Option<StreamReader>,
    is_handed_over: bool,
}

impl Connection {
    /// A plain controller: WebKit loses the aborts of composed signals to garbage collection.
    pub fn open() -> Self {
        Self(AbortController::new().ok())
    }

    pub fn signal(&self) -> JsValue {
        self.0.as_ref().map_or(JsValue::UNDEFINED, |controller| controller.signal().into())
    }

    /// Gives the controller, or `undefined`, without aborting.
    pub fn release(mut self) -> JsValue {
        self.0.take().map_or(JsValue::UNDEFINED, Into::into)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let Some(controller) = &self.0 {
            controller.abort();
        }
    }
}

/// Not by `instanceof`, which fails across realms and for test doubles.
pub fn is_response(value: &JsValue) -> bool {
    member(value, "clone").is_function() && member(value, "headers").is_object()
}

impl BrowserReply {
    pub fn boxed(response: Response, connection: Connection) -> Box<dyn Reply> {
        let (status, headers) = (member(&response, "status"), member(&response, "headers").unchecked_into());
        let status = status.as_f64().unwrap_or(0.0) as u16;
        Box::new(Self { response, headers, status, connection, reader: None, is_handed_over: false })
    }

    pub fn rebuild(head: &Head, body: Option<&Body>, url: &Url) -> Option<Box<dyn Reply>> {
        // 204, 205 and 304 allow only a null body.
        let bytes = body.filter(|body| body.size > 0.0).map_or(const { &JsValue::NULL }, |body| unwrap(&body.bytes));
        let response = AnyResponse::new(bytes, &to_js(head)).ok()?;
        let identity = Identity {
            url: Fixed { value: head.redirected_to.as_deref().unwrap_or(url.href()) },
            redirected: Fixed { value: head.redirected_to.is_some() },
        };
        Object::define_properties(response.unchecked_ref::<Object>(), to_js(&identity).unchecked_ref());
        Some(Self::boxed(response.unchecked_into(), Connection::default()))
    }

    pub fn of(reply: &dyn Reply) -> Option<&Self> {
        (reply as &dyn Any).downcast_ref()
    }

    /// Gives the response and the controller that can still abort it, or `undefined`.
    pub fn hand_over(reply: &mut dyn Reply) -> Option<(Response, JsValue)> {
        let reply: &mut Self = (reply as &mut dyn Any).downcast_mut()?;
        reply.is_handed_over = true;
        Some((Clone::clone(&reply.response), std::mem::take(&mut reply.connection).release()))
    }
}

/// Property descriptors for what the constructor cannot set.
#[derive(serde::Serialize)]
struct Identity<'a> {
    url: Fixed<&'a str>,
    redirected: Fixed<bool>,
}

#[derive(serde::Serialize)]
struct Fixed<T> {
    value: T,
}

impl Reply for BrowserReply {
    fn status(&self) -> u16 {
        self.status
    }

    fn redirected(&self) -> bool {
        member(&self.response, "redirected").is_truthy()
    }

    fn header(&self, name: &str) -> Option<String> {
        self.headers.unchecked_ref::<AnyHeaders>().get(&word(name)).ok()?.as_string()
    }

    fn head(&self) -> Head {
        let redirected_to = member(&self.response, "url").as_string().filter(|_| self.redirected());
        Head {
            status: self.status,
            status_text: member(&self.response, "statusText").as_string().unwrap_or_default(),
            headers: list_headers(&self.headers),
            redirected_to: redirected_to.map(|url| Url::new(url).resource().to_owned()),
        }
    }

    fn open(&mut self) -> Thrown<&mut dyn BodyReader> {
        Ok(self.reader.insert(StreamReader::of(&self.response).map_err(wrap)?))
    }

    fn branch(&self) -> Option<Box<dyn Reply>> {
        Some(Self::boxed(self.response.clone().ok().filter(|twin| is_response(twin))?, Connection::default()))
    }

    fn detach(&mut self) {
        std::mem::take(&mut self.connection).release();
    }
}

impl Drop for BrowserReply {
    fn drop(&mut self) {
        match &self.reader {
            Some(reader) if reader.is_at_end() => self.detach(),
            None if !self.is_handed_over && self.connection.0.is_none() => cancel(&member(&self.response, "body")),
            _ => {}
        }
    }
}
