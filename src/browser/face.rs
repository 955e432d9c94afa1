//! What the package's TypeScript lends to the core, and the objects that the core fills in for the app.

use super::{reply::BrowserReply, value::unwrap};
use crate::{
    host::Problem,
    model::failure::{Facts, Failure},
};
use wasm_bindgen::prelude::*;
use web_sys::Response;

#[wasm_bindgen]
extern "C" {
    /// See `Face` in pkg-template/face.ts.
    #[derive(Clone)]
    pub type Face;
    #[wasm_bindgen(method, catch)]
    pub fn send(this: &Face, fetch: &JsValue, input: &JsValue, init: &JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn error(this: &Face, message: &str, details: &Report) -> JsValue;
    #[wasm_bindgen(method)]
    fn rejection(this: &Face, message: &str, details: &Report) -> JsValue;
    #[wasm_bindgen(method, catch, js_name = handOver)]
    pub fn hand_over(
        this: &Face,
        response: &Response,
        resilience: &Report,
        outcome: &JsValue,
        controller: &JsValue,
        signal: &JsValue,
        idle: f64,
        limits_silence: bool,
        is_being_saved: bool,
    ) -> Result<JsValue, JsValue>;

    /// A `Resilience`, the details of a `ResilienceError`, or what `retry.when` is shown.
    #[wasm_bindgen(js_name = Object)]
    pub type Report;
    #[wasm_bindgen(constructor, js_class = Object)]
    pub fn new() -> Report;
    #[wasm_bindgen(method, setter)]
    pub fn set_attempt(this: &Report, value: u32);
    #[wasm_bindgen(method, setter)]
    fn set_attempts(this: &Report, value: u32);
    #[wasm_bindgen(method, setter)]
    fn set_cause(this: &Report, value: &JsValue);
    #[wasm_bindgen(method, setter)]
    pub fn set_code(this: &Report, value: &str);
    #[wasm_bindgen(method, setter)]
    pub fn set_data(this: &Report, value: &JsValue);
    #[wasm_bindgen(method, setter)]
    fn set_dependency(this: &Report, value: &str);
    #[wasm_bindgen(method, setter)]
    pub fn set_error(this: &Report, value: &JsValue);
    #[wasm_bindgen(method, setter)]
    pub fn set_headers(this: &Report, value: &JsValue);
    #[wasm_bindgen(method, setter = idempotencyKey)]
    fn set_idempotency_key(this: &Report, value: &str);
    #[wasm_bindgen(method, setter)]
    pub fn set_method(this: &Report, value: &str);
    #[wasm_bindgen(method, setter)]
    fn set_outcome(this: &Report, value: &str);
    #[wasm_bindgen(method, setter)]
    pub fn set_response(this: &Report, value: &JsValue);
    #[wasm_bindgen(method, setter = retryAfter)]
    fn set_retry_after(this: &Report, value: f64);
    #[wasm_bindgen(method, setter)]
    pub fn set_signal(this: &Report, value: &JsValue);
    #[wasm_bindgen(method, setter)]
    pub fn set_source(this: &Report, value: &JsValue);
    #[wasm_bindgen(method, setter)]
    pub fn set_stale(this: &Report, value: bool);
    #[wasm_bindgen(method, setter)]
    pub fn set_status(this: &Report, value: u16);
    #[wasm_bindgen(method, setter = updatedAt)]
    pub fn set_updated_at(this: &Report, value: f64);
    #[wasm_bindgen(method, setter)]
    pub fn set_url(this: &Report, value: &str);
}

impl Report {
    fn of_failure(failure: &Failure, facts: &Facts, response: Option<&JsValue>) -> Self {
        let details = Self::new();
        details.add_facts(facts);
        details.set_outcome(facts.outcome.name());
        details.add_failure(failure);
        if let Some(response) = response {
            details.set_response(response);
        }
        details
    }

    pub fn add_facts(&self, facts: &Facts) {
        self.set_attempts(facts.attempts);
        self.set_dependency(facts.dependency);
        if facts.is_write {
            self.set_outcome(facts.outcome.name());
        }
        if let Some(key) = facts.idempotency_key {
            self.set_idempotency_key(key);
        }
    }

    fn add_failure(&self, failure: &Failure) {
        self.set_code(failure.code());
        if let Some(wait) = failure.retry_after() {
            self.set_retry_after(wait.ceil());
        }
        if let Some(cause) = failure.cause() {
            self.set_cause(unwrap(cause));
        }
    }
}

impl Face {
    /// What a call is rejected with.
    pub fn rejection_of(&self, failure: &Failure, facts: &Facts, response: Option<&JsValue>) -> JsValue {
        self.rejection(&failure.message(facts), &Report::of_failure(failure, facts, response))
    }

    /// The error that a substitute stands in for.
    pub fn error_of(&self, problem: &Problem, facts: &Facts) -> JsValue {
        let reply = problem.reply.as_deref().and_then(BrowserReply::of);
        let details = Report::of_failure(&problem.failure, facts, reply.map(|reply| reply.response.as_ref()));
        self.error(&problem.failure.message(facts), &details)
    }

    /// For a body that fails after its response was handed over. `details` already holds the call's facts.
    pub fn body_error(&self, failure: &Failure, details: &Report) -> JsValue {
        details.add_failure(failure);
        self.error(&["Reading the response ", &failure.summary()].concat(), details)
    }
}
