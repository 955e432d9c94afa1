//! What the outside world gives the pipeline. The browser implements it, and so does the tests' simulator.

#[cfg(feature = "outbox")]
pub mod outbox;

use crate::model::{
    copy::{Label, SavedCopy, StorageFault},
    event::{Event, Subject},
    failure::{Facts, Failure},
    http::{Body, Head, Headers},
    message::Message,
    options::StorageKind,
    time::{EpochMillis, Millis},
    url::Url,
    value::Value,
};
use std::{any::Any, pin::Pin, rc::Rc};

/// Dropping a task cancels what it was waiting for.
pub type Task<'a, T> = Pin<Box<dyn Future<Output = T> + 'a>>;

/// The error is what the app or the platform threw.
pub type Thrown<T> = Result<T, Value>;

pub struct Host {
    pub clock: Rc<dyn Clock>,
    pub platform: Box<dyn Platform>,
    pub app: Box<dyn App>,
}

pub trait Clock {
    fn now(&self) -> Millis;
    fn wall(&self) -> EpochMillis;
    fn sleep_until(&self, time: Millis) -> Task<'_, ()>;
    /// Starts a task after the current one yields.
    fn spawn(&self, task: Task<'static, ()>);
}

pub trait Platform {
    /// From 0 up to, but not including, 1.
    fn random(&self) -> f64;
    fn secure_random(&self) -> [u8; 16];
    /// Resolves a reference as `fetch` would.
    fn resolve(&self, reference: &str) -> Option<Url>;
    fn is_offline(&self) -> bool;
    /// Whether requests to this origin are known to share a browser's six HTTP/1.1 connections.
    fn has_few_connections(&self, origin: &str) -> bool;
    /// Joins the other clients of this name, until the result is dropped.
    fn join(&self, name: &str, hear: Rc<dyn Fn(News)>) -> Box<dyn Peers>;
    /// Touches no storage until it is used.
    fn shelf(&self, name: &str, kind: StorageKind) -> Box<dyn Shelf>;
    fn encode(&self, text: &str) -> Body;
    /// An empty body gives `undefined`.
    fn parse_json(&self, body: &Body) -> Thrown<Value>;
    /// Makes a response that seems to come from `url`.
    fn rebuild(&self, head: &Head, body: Option<&Body>, url: &Url) -> Option<Box<dyn Reply>>;
}

/// Calls into the app's own code, any of which may throw, hang or call the client again.
pub trait App {
    /// Calls `user`. Gives `None` for nobody.
    fn user(&self, source: &Value) -> Thrown<Option<String>>;
    /// Calls a function with no arguments, now, and awaits what it returns.
    fn ask(&self, function: &Value) -> Task<'static, Thrown<Value>>;
    fn should_retry(
        &self,
        condition: &Value,
        attempt: u32,
        failure: &Failure,
        reply: Option<&dyn Reply>,
    ) -> Thrown<Value>;
    fn fall_back(&self, function: &Value, problem: &Problem, facts: &Facts, url: &Url) -> Task<'static, Thrown<Offer>>;
    /// Gives the schema's output, or its issues as the error.
    fn validate(&self, schema: &Value, data: &Value) -> Task<'static, Thrown<Value>>;
    fn notify(&self, listeners: &[Value], subject: &Subject, event: &Event);
    fn warn(&self, message: &str, cause: Option<&Value>);
}

/// What a fallback function came up with.
pub enum Offer {
    Nothing,
    Response(Box<dyn Reply>),
    Json(String),
}

/// A failure, with the response that showed it if there was one.
pub struct Problem {
    pub failure: Failure,
    pub reply: Option<Box<dyn Reply>>,
}

/// A call's arguments, as they were when it was made.
pub struct Request {
    pub method: String,
    pub url: Url,
    pub upload: Upload,
    pub transport: Box<dyn Transport>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Upload {
    Bytes(f64),
    /// Its size is known only by reading it.
    Unmeasured,
    /// It can be sent only once.
    Stream,
}

/// What one attempt adds to the caller's request.
pub struct Extras<'a> {
    pub fetch: Option<&'a Value>,
    /// Each replaces any earlier one of its name, the caller's too.
    pub headers: Vec<(&'a str, &'a str)>,
    /// Go round the browser's HTTP cache, unless the caller chose a cache mode.
    pub bypass_cache: bool,
}

pub trait Transport {
    /// Sends now, and resolves at the response headers.
    fn send(&self, extras: &Extras) -> Task<'static, Thrown<Box<dyn Reply>>>;
    /// Resolves when the caller's signal aborts.
    fn aborted(&self) -> Task<'_, ()>;
    fn header(&self, name: &str) -> Option<String>;
    /// Sorted by name.
    fn headers(&self) -> Headers;
    /// A request option with a text value, such as `credentials`.
    fn option(&self, name: &str) -> Option<String>;
    /// Gives `None` if the body cannot be read back.
    fn body(&self) -> Task<'_, Option<Vec<u8>>>;
    fn measure_body(&self) -> Task<'_, Option<f64>>;
    /// A GET of another URL, with this request's credentials mode and these headers.
    fn sibling(&self, url: &Url, headers: &Headers) -> Option<Box<dyn Transport>>;
}

/// A response. Dropping it with its body unread frees the connection.
pub trait Reply: Any {
    /// 0 for an opaque response.
    fn status(&self) -> u16;
    fn redirected(&self) -> bool;
    fn header(&self, name: &str) -> Option<String>;
    fn head(&self) -> Head;
    fn open(&mut self) -> Thrown<&mut dyn BodyReader>;
    /// A second response with its own view of the body. It does not keep the connection open.
    fn branch(&self) -> Option<Box<dyn Reply>>;
    /// Gives up the power to end the connection, so that its branches outlive this response.
    fn detach(&mut self);
}

pub trait BodyReader {
    /// Keeps the next chunk and gives its size, or `None` at the end.
    fn next(&mut self) -> Task<'_, Thrown<Option<f64>>>;
    /// Everything kept so far.
    fn take(&mut self) -> Thrown<Body>;
}

pub enum News {
    Message(Message),
    Online,
    /// The user has turned to another tab or window, or is leaving the page.
    Unfocused,
    /// The page is back from the back/forward cache, and has missed messages.
    Resumed,
}

pub trait Peers {
    fn post(&self, message: &Message);
    /// Leaves messages for clients that join later, in place of those left before.
    fn leave_notes(&self, messages: &[Message]);
    fn notes(&self) -> Vec<Message>;
    /// Takes a lock across tabs. Gives `None` if it is taken and `wait` is false. Without Web Locks it always succeeds.
    fn lock(&self, name: &str, wait: bool) -> Task<'static, Option<Lock>>;
}

/// Released when dropped, or when its tab goes away.
pub type Lock = Box<dyn Any>;

pub type Stored<T> = Task<'static, Result<T, StorageFault>>;

/// Lasting storage for saved copies. Operations take effect in the order in which they are first polled.
pub trait Shelf {
    fn read(&self, key: &str) -> Stored<Option<SavedCopy>>;
    /// What a body counts as here.
    fn room_for(&self, body: &Body) -> f64 {
        body.size
    }
    /// Leaves a copy that outranks this one in place.
    fn write(&self, copy: Rc<SavedCopy>) -> Stored<()>;
    fn remove(&self, key_prefixes: Vec<String>) -> Stored<()>;
    /// Lists the copies, and clears away records that cannot be read.
    fn labels(&self) -> Stored<Vec<Label>>;
}
