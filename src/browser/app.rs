//! Calls the app's functions. Whatever they throw comes back as a value.

use super::{
    clock::end_turn,
    face::{Face, Report},
    promise::when_settled,
    reply::{BrowserReply, Connection, is_response},
    settling::settle,
    value::{assign, stringify, to_js, type_error, unwrap, wrap},
};
use crate::{
    host::{App, Offer, Problem, Reply, Task, Thrown},
    model::{
        event::{Event, Subject},
        failure::{Facts, Failure},
        url::Url,
        value::Value,
    },
};
use js_sys::{Function, JSON, Promise};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// A Standard Schema, its `~standard` property, or the result of validating.
    pub type Schema;
    #[wasm_bindgen(method, getter, catch, js_name = "~standard")]
    pub fn standard(this: &Schema) -> Result<Schema, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn validate(this: &Schema, data: &JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter, catch)]
    fn issues(this: &Schema) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter, catch)]
    fn value(this: &Schema) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_namespace = console)]
    fn warn(message: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_namespace = console)]
    fn error(message: &str, cause: &JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_namespace = ["console", "error"], js_name = bind)]
    fn bind_error(this: &JsValue, message: &str) -> Result<JsValue, JsValue>;
}

pub struct BrowserApp(pub Face);

/// For calling. It may block, as `prompt()` does, so the time is read afresh from here on.
fn function(value: &Value) -> &Function {
    end_turn();
    unwrap(value).unchecked_ref()
}

/// A user's id as text, or `None` for nobody.
pub fn user_id(id: &JsValue) -> Result<Option<String>, JsValue> {
    if id.as_f64().is_some_and(f64::is_finite) || id.is_bigint() || id.is_string() {
        Ok(Some(stringify(id)?).filter(|id| !id.is_empty()))
    } else if id.is_falsy() {
        Ok(None)
    } else {
        // As text, every object or promise would be the same user.
        Err(type_error("resilient-fetch: a user must be an id, as text or a number"))
    }
}

async fn settled(returned: Result<JsValue, JsValue>) -> Result<JsValue, JsValue> {
    let returned = returned?;
    if returned.is_object() { settle(&returned).await } else { Ok(returned) }
}

/// For what a callback returns that nobody awaits. Left unhandled, its rejection would end a Node process.
fn report_rejection(returned: &JsValue) {
    if returned.is_object()
        && let Ok(report) = bind_error(&JsValue::UNDEFINED, "resilient-fetch: a callback's promise was rejected")
    {
        when_settled(&Promise::resolve(returned), &JsValue::UNDEFINED, &report);
    }
}

impl App for BrowserApp {
    fn user(&self, source: &Value) -> Thrown<Option<String>> {
        function(source).call0(&JsValue::UNDEFINED).inspect(report_rejection).and_then(|id| user_id(&id)).map_err(wrap)
    }

    fn ask(&self, callback: &Value) -> Task<'static, Thrown<Value>> {
        let returned = function(callback).call0(&JsValue::UNDEFINED);
        Box::pin(async { settled(returned).await.map(wrap).map_err(wrap) })
    }

    fn should_retry(
        &self,
        condition: &Value,
        attempt: u32,
        failure: &Failure,
        reply: Option<&dyn Reply>,
    ) -> Thrown<Value> {
        let outcome = Report::new();
        outcome.set_attempt(attempt);
        outcome.set_code(failure.code());
        if let Some(reply) = reply.and_then(BrowserReply::of) {
            outcome.set_status(reply.status());
            outcome.set_headers(&reply.headers);
        }
        function(condition).call1(&JsValue::UNDEFINED, &outcome).inspect(report_rejection).map(wrap).map_err(wrap)
    }

    fn fall_back(&self, fallback: &Value, problem: &Problem, facts: &Facts, url: &Url) -> Task<'static, Thrown<Offer>> {
        let (context, connection) = (Report::new(), Connection::open());
        context.set_url(url.href());
        context.set_method(facts.method);
        context.set_signal(&connection.signal());
        let returned = function(fallback).call2(&JsValue::UNDEFINED, &self.0.error_of(problem, facts), &context);
        Box::pin(async move {
            let value = settled(returned).await.map_err(wrap)?;
            if is_response(&value) {
                return Ok(Offer::Response(BrowserReply::boxed(value.unchecked_into(), connection)));
            }
            // As JSON, it would be an empty object.
            if value.is_instance_of::<web_sys::Response>() {
                return Err(wrap(type_error("resilient-fetch: a fallback must give the Response itself, not a proxy")));
            }
            connection.release();
            Ok(JSON::stringify(&value).map_err(wrap)?.as_string().map_or(Offer::Nothing, Offer::Json))
        })
    }

    fn validate(&self, schema: &Value, data: &Value) -> Task<'static, Thrown<Value>> {
        let returned =
            unwrap(schema).unchecked_ref::<Schema>().standard().and_then(|rules| rules.validate(unwrap(data)));
        let output = |result: Schema| match result.issues()? {
            issues if issues.is_truthy() => Err(issues),
            _ => result.value(),
        };
        Box::pin(async move {
            settled(returned).await.and_then(|result| output(result.unchecked_into())).map(wrap).map_err(wrap)
        })
    }

    fn notify(&self, listeners: &[Value], subject: &Subject, event: &Event) {
        let event = assign(&to_js(subject), &to_js(event)).unwrap_or_default();
        for listener in listeners {
            if let Err(cause) = function(listener).call1(&JsValue::UNDEFINED, &event).inspect(report_rejection) {
                self.warn("a listener failed", Some(&wrap(cause)));
            }
        }
    }

    fn warn(&self, message: &str, cause: Option<&Value>) {
        let message = ["resilient-fetch: ", message].concat();
        drop(cause.map_or_else(|| warn(&message), |cause| error(&message, unwrap(cause))));
    }
}
