//! What the outside world gives the outbox.

use super::{Clock, Lock, Task, Thrown};
use crate::model::{
    copy::StorageFault,
    failure::Outcome,
    http::Body,
    options::Text,
    outbox::{Answer, Change, Entry, Lease, Notice, Totals, Write},
    time::Millis,
    value::Value,
};
use serde::Serialize;
use std::rc::Rc;

pub struct OutboxHost {
    pub clock: Rc<dyn Clock>,
    pub store: Box<dyn Store>,
    pub courier: Box<dyn Courier>,
    pub page: Box<dyn Page>,
}

/// The arguments of `add`, as they were when it was called.
pub struct Draft {
    /// As yet with no key and no policy.
    pub write: Write,
    pub policy: Option<Value>,
    pub lane: Option<Value>,
    pub terms: Terms,
    pub body: Task<'static, Thrown<Option<Body>>>,
}

/// What the client's policy says about repeating a call.
pub struct Terms {
    pub is_read: bool,
    pub is_idempotent: bool,
    pub key: Option<KeyTerms>,
}

pub struct KeyTerms {
    pub header: Text,
    pub quoted: bool,
    pub literal: Option<Text>,
}

pub type Faulty<T> = Result<T, StorageFault>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shelf {
    /// Pending entries.
    Queue,
    /// Rejected and unknown entries, out of the sender's way.
    Parked,
    Bodies,
    /// Totals and leases.
    Books,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// A power cut may undo it.
    Write,
    /// It is on disk when `commit` resolves.
    Durable,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Record<'a> {
    Entry(&'a Entry),
    Lease(&'a Lease),
    Totals(&'a Totals),
}

pub trait Store {
    /// A transaction that writes excludes every other, in all tabs.
    fn begin(&self, access: Access) -> Task<'_, Faulty<Box<dyn Transaction>>>;
    /// Gives up its connection. The next transaction makes a new one.
    fn disconnect(&self);
}

/// It reads its own writes, and undoes them if dropped. Await nothing else while it is open, or IndexedDB ends it.
pub trait Transaction {
    fn get(&self, keys: &[(Shelf, &str)]) -> Task<'_, Faulty<Vec<Option<Value>>>>;
    /// The first records whose keys lie strictly between the two.
    fn scan(&self, shelf: Shelf, after: &str, before: &str, limit: u32) -> Task<'_, Faulty<Vec<(String, Value)>>>;
    fn keys(&self, shelf: Shelf, after: &str, before: &str) -> Task<'_, Faulty<Vec<String>>>;
    /// A write that fails makes `commit` fail.
    fn put(&self, shelf: Shelf, key: &str, record: Record);
    fn put_body(&self, key: &str, body: &Value);
    fn delete(&self, shelf: Shelf, key: &str);
    fn commit(self: Box<Self>) -> Task<'static, Faulty<()>>;
}

/// The outbox's client.
pub trait Courier {
    fn user(&self) -> Option<SignedIn>;
    /// Whether this is what a stored body looks like.
    fn is_body(&self, body: &Value) -> bool;
    /// Makes one call. `may_leave` is asked at the last moment before each of its requests, and `false` ends it.
    fn send(&self, write: &Write, body: Option<&Value>, may_leave: Rc<dyn Fn() -> bool>) -> Task<'_, Report>;
    /// Whether a request that changes nothing gets any answer from this origin.
    fn can_reach(&self, origin: &str) -> Task<'_, bool>;
}

pub struct SignedIn {
    pub id: String,
    /// Another tab has seen a newer sign-in, so the cookies may be someone else's.
    pub is_behind: bool,
}

/// How a call ended.
pub enum Report {
    Answered {
        answer: Answer,
        redirected: bool,
        outcome: Outcome,
    },
    Failed {
        code: String,
        retry_after: Option<Millis>,
        outcome: Outcome,
    },
    /// `may_leave` said no, or the client was closed.
    Interrupted,
    /// The client will not take these arguments, and says why.
    Invalid(String),
}

pub enum Tidings {
    Notice(Notice),
    Online,
    /// The page is closing, or going into the back/forward cache.
    Leaving,
    Resumed,
}

pub trait Page {
    /// From 0 up to, but not including, 1.
    fn random(&self) -> f64;
    fn secure_random(&self) -> [u8; 16];
    fn is_offline(&self) -> bool;
    /// Joins the other outboxes of this name, until the result is dropped.
    fn join(&self, hear: Rc<dyn Fn(Tidings)>) -> Box<dyn Tabs>;
    fn announce(&self, change: &Change);
    fn announce_fault(&self, fault: StorageFault);
}

pub trait Tabs {
    fn post(&self, notice: &Notice);
    /// As [`super::Peers::lock`].
    fn lock(&self, name: &str, wait: bool) -> Task<'static, Option<Lock>>;
}
