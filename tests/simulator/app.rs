//! The app in a page: its callbacks, and what it has been told.

use super::{
    Json, World,
    json::{json_of, merged, value},
};
use futures_lite::FutureExt;
use resilient_fetch::{
    host::{App, Offer, Problem, Reply, Task, Thrown},
    model::{
        event::{Event, Subject},
        failure::{Facts, Failure},
        time::Millis,
        url::Url,
        value::Value,
    },
};
use serde_json::json;
use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
    task::{Context, Poll, Waker},
};

/// The error is what the callback throws.
pub type Returned = Result<Json, &'static str>;
type Callback = Rc<dyn Fn(Json) -> Task<'static, Returned>>;

pub struct Page {
    pub world: Rc<World>,
    pub number: usize,
    pub opened_at: Millis,
    /// Closed, or in the back/forward cache: it neither speaks to other tabs nor hears them.
    pub is_away: Cell<bool>,
    pub callbacks: RefCell<HashMap<String, Callback>>,
    pub warnings: RefCell<Vec<String>>,
}

pub struct PageHost(pub Rc<Page>);

impl PageHost {
    fn call(&self, function: &Value, argument: Json) -> impl Future<Output = Thrown<Json>> + Unpin + use<> {
        let name = json_of(function);
        let callback = self.0.callbacks.borrow().get(name.as_str().unwrap()).cloned();
        let returned = callback.unwrap_or_else(|| panic!("{name} is not defined"))(argument);
        Box::pin(async { returned.await.map_err(value) })
    }

    fn call_now(&self, function: &Value, argument: Json) -> Thrown<Json> {
        match self.call(function, argument).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(returned) => returned,
            Poll::Pending => panic!("{} must not be asynchronous", json_of(function)),
        }
    }
}

impl App for PageHost {
    fn user(&self, source: &Value) -> Thrown<Option<String>> {
        Ok(self.call_now(source, Json::Null)?.as_str().map(str::to_owned))
    }

    fn ask(&self, function: &Value) -> Task<'static, Thrown<Value>> {
        let returned = self.call(function, Json::Null);
        Box::pin(async { returned.await.map(value) })
    }

    fn should_retry(&self, when: &Value, attempt: u32, failure: &Failure, reply: Option<&dyn Reply>) -> Thrown<Value> {
        let outcome = json!({ "attempt": attempt, "code": failure.code(), "status": reply.map(Reply::status) });
        self.call_now(when, outcome).map(value)
    }

    /// Null stands for `undefined`, which passes the turn on.
    fn fall_back(&self, function: &Value, problem: &Problem, _: &Facts, _: &Url) -> Task<'static, Thrown<Offer>> {
        let returned = self.call(function, problem.failure.code().into());
        Box::pin(async {
            returned.await.map(|json| if json.is_null() { Offer::Nothing } else { Offer::Json(json.to_string()) })
        })
    }

    fn validate(&self, schema: &Value, data: &Value) -> Task<'static, Thrown<Value>> {
        let returned = self.call(schema, json_of(data));
        Box::pin(async { returned.await.map(value) })
    }

    fn notify(&self, listeners: &[Value], subject: &Subject, event: &Event) {
        for listener in listeners {
            drop(self.call_now(listener, merged(subject, event)));
        }
    }

    fn warn(&self, message: &str, _cause: Option<&Value>) {
        self.0.warnings.borrow_mut().push(message.to_owned());
    }
}
