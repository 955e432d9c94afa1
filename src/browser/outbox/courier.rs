//! Sends stored writes through the client.

use super::Link;
use crate::{
    browser::{
        StreamReader,
        init::{Init, new_request},
        reply::Connection,
        settling::settle,
        value::{assign, list_headers, member, stringify, to_js, unwrap},
    },
    host::{
        BodyReader, Clock, Task,
        outbox::{Courier, Report, SignedIn},
    },
    model::{
        failure::Outcome,
        outbox::{Answer, StoredKey, Write},
        time::{Millis, SECOND},
        value::Value,
    },
    wait::by,
};
use js_sys::{JSON, Object, Reflect, Uint8Array};
use serde::Serialize;
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::prelude::*;
use web_sys::{Response, TextDecoder};

/// The status decides an entry's fate, so a body that is longer or slower than this is only left out.
const LONGEST_ANSWER: f64 = 1024.0 * 1024.0;
const TIME_FOR_ANSWER: Millis = 10.0 * SECOND;

/// It changes nothing, tells nothing about the user, and needs no CORS.
const PROBE: &str = r#"{"method":"HEAD","mode":"no-cors","credentials":"omit","cache":"no-store","policy":
    {"retry":false,"breaker":false,"stale":false,"fallback":false,"auth":false,"timeout":{"total":5000}}}"#;

pub struct ClientCourier {
    pub link: Link,
    pub clock: Rc<dyn Clock>,
}

/// What a delivery lays over the call's own policy. It was safe to repeat when it was added, and so it stays.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Overrides<'a> {
    fallback: bool,
    latest: bool,
    read: bool,
    idempotent: bool,
    idempotency_key: KeyOption<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum KeyOption<'a> {
    Off(bool),
    On { header: &'a str, quoted: bool },
}

fn init_of(write: &Write, body: Option<&Value>) -> Result<Init, JsValue> {
    let init: Init = Object::new().unchecked_into();
    let options = write.options.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    for (name, value) in [("method", write.method.as_str()), ("redirect", "manual")].into_iter().chain(options) {
        Reflect::set(&init, &name.into(), &value.into())?;
    }
    init.set_headers(&to_js(&write.headers));
    init.set_body(body.map_or(const { &JsValue::UNDEFINED }, unwrap));
    Ok(init)
}

pub fn request_of(write: &Write, body: Option<&Value>) -> Result<JsValue, JsValue> {
    new_request(&write.url.as_str().into(), &*init_of(write, body)?).map(Into::into)
}

impl ClientCourier {
    fn start(
        &self,
        write: &Write,
        body: Option<&Value>,
        signal: &JsValue,
        guard: &JsValue,
    ) -> Result<JsValue, JsValue> {
        let idempotency_key = match &write.key {
            Some(StoredKey { header, quoted, .. }) => KeyOption::On { header, quoted: *quoted },
            None => KeyOption::Off(false),
        };
        let overrides = Overrides { fallback: false, latest: false, read: false, idempotent: true, idempotency_key };
        let own = JSON::parse(write.policy.as_deref().unwrap_or("{}"))?;
        let init = init_of(write, body)?;
        Reflect::set(&init, &"policy".into(), &assign(&own, &to_js(&overrides))?)?;
        init.set_signal(signal);
        self.link.send(&write.url, &init, guard)
    }
}

impl Courier for ClientCourier {
    fn user(&self) -> Option<SignedIn> {
        let row = self.link.user().ok()?;
        Some(SignedIn { id: row.get(0).as_string()?, is_behind: row.get(1).is_truthy() })
    }

    fn is_body(&self, body: &Value) -> bool {
        unwrap(body).is_string() || unwrap(body).is_instance_of::<Uint8Array>()
    }

    fn send(&self, write: &Write, body: Option<&Value>, may_leave: Rc<dyn Fn() -> bool>) -> Task<'_, Report> {
        let connection = Rc::new(RefCell::new(Connection::open()));
        let (signal, guarded) = (connection.borrow().signal(), Rc::downgrade(&connection));
        // The client may still hold it after this call is dropped, so the garbage collector owns it.
        let guard = Closure::<dyn Fn() -> bool>::new(move || {
            let Some(connection) = guarded.upgrade() else { return false };
            let may_leave = may_leave();
            if !may_leave {
                drop(connection.take());
            }
            may_leave
        });
        let sending = self.start(write, body, &signal, &guard.into_js_value()).map(|returned| settle(&returned));
        Box::pin(async move {
            let response: Response = match async { sending?.await }.await {
                Ok(response) => response.unchecked_into(),
                Err(error) => return report_of(&error),
            };
            let reading = by(&*self.clock, self.clock.now() + TIME_FOR_ANSWER, read_text(&response));
            let body = reading.await.flatten();
            if body.is_some() {
                connection.take().release();
            }
            Report::Answered {
                answer: Answer { status: response.status(), headers: list_headers(&response.headers()), body },
                redirected: response.redirected(),
                outcome: outcome_of(&member(&response, "resilience")),
            }
        })
    }

    fn can_reach(&self, origin: &str) -> Task<'_, bool> {
        let sending = JSON::parse(PROBE).and_then(|init| self.link.send(origin, &init, &JsValue::UNDEFINED));
        Box::pin(async move { async { settle(&sending?).await }.await.is_ok() })
    }
}

async fn read_text(response: &Response) -> Option<String> {
    let (mut reader, mut size) = (StreamReader::of(response).ok()?, 0.0);
    while let Some(length) = reader.next().await.ok()? {
        size += length;
        if size > LONGEST_ANSWER {
            return None;
        }
    }
    TextDecoder::new().ok()?.decode_with_buffer_source(unwrap(&reader.take().ok()?.bytes).unchecked_ref()).ok()
}

/// Of a response's `resilience`, or of a `ResilienceError`.
fn outcome_of(facts: &JsValue) -> Outcome {
    let name = member(facts, "outcome");
    [Outcome::NotSent, Outcome::Rejected].into_iter().find(|outcome| name == outcome.name()).unwrap_or(Outcome::Unknown)
}

fn report_of(error: &JsValue) -> Report {
    match member(error, "name").as_string().as_deref() {
        Some("ResilienceError") => Report::Failed {
            code: member(error, "code").as_string().unwrap_or_default(),
            retry_after: member(error, "retryAfter").as_f64(),
            outcome: outcome_of(error),
        },
        Some("TypeError" | "SyntaxError") => Report::Invalid(stringify(error).unwrap_or_default()),
        _ => Report::Interrupted,
    }
}
