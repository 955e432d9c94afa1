//! A tab with an outbox. It can freeze, go into the back/forward cache, or die with no warning.

use crate::{
    device::Device,
    json::{Json, value},
    store::Connection,
};
use resilient_fetch::{
    host::{
        Clock, Lock, Task,
        outbox::{Draft, KeyTerms, OutboxHost, Page, Tabs, Terms, Tidings},
    },
    model::{
        copy::StorageFault,
        http::Body,
        outbox::{Answer, Change, ChangeKind, Entry, Notice, OutboxError, Write},
        time::{EpochMillis, HOUR, Millis},
    },
    outbox::{Outbox, Receipt, Settings},
};
use serde_json::json;
use std::{
    cell::{Cell, LazyCell, RefCell},
    future::{poll_fn, ready},
    ops::Deref,
    rc::Rc,
    task::{Poll, Waker},
};

type Hear = Rc<dyn Fn(Tidings)>;

pub struct Window {
    pub device: Rc<Device>,
    pub user: Cell<&'static str>,
    /// For how long the client holds its next request back.
    pub next_queueing: Cell<Option<Millis>>,
    pub changes: RefCell<Vec<ChangeKind>>,
    pub faults: RefCell<Vec<StorageFault>>,
    number: usize,
    /// While it is frozen, the tasks that wanted to run.
    frozen: RefCell<Option<Vec<Waker>>>,
    is_connected: Cell<bool>,
    hear: RefCell<Option<Hear>>,
}

#[derive(Clone)]
pub struct Handle(Rc<Window>);

pub struct Tab {
    window: Handle,
    pub outbox: Rc<Outbox>,
}

impl Tab {
    pub fn open(device: &Rc<Device>) -> Self {
        Self::with_options(device, json!({}))
    }

    pub fn with_options(device: &Rc<Device>, options: Json) -> Self {
        let window = Handle(Rc::new(Window {
            device: device.clone(),
            user: device.cookie.clone(),
            next_queueing: Cell::default(),
            changes: RefCell::default(),
            faults: RefCell::default(),
            number: device.windows.borrow().len(),
            frozen: RefCell::default(),
            is_connected: Cell::new(true),
            hear: RefCell::default(),
        }));
        device.windows.borrow_mut().push(Rc::downgrade(&window.0));
        let host = OutboxHost {
            clock: Rc::new(window.clone()),
            store: Box::new(Connection(device.clone())),
            courier: Box::new(window.clone()),
            page: Box::new(window.clone()),
        };
        let outbox = Outbox::new(host, Settings::read(&value(options), true).unwrap());
        outbox.start();
        Self { window, outbox }
    }

    /// The lane `doc` takes PUTs with no key. Any other takes POSTs with one.
    pub fn start_adding(&self, lane: &str, body: &str) -> Task<'static, Result<Receipt, OutboxError>> {
        let key = (lane != "doc").then(|| KeyTerms { header: "Idempotency-Key".into(), quoted: false, literal: None });
        let method = if key.is_some() { "POST" } else { "PUT" }.to_owned();
        let draft = Draft {
            write: Write { method, url: format!("https://shop.example/{lane}"), ..Write::default() },
            policy: None,
            lane: Some(value(lane)),
            terms: Terms { is_read: false, is_idempotent: key.is_none(), key },
            body: Box::pin(ready(Ok(Some(Body { bytes: value(body), size: body.len() as f64 })))),
        };
        self.outbox.add(draft).unwrap()
    }

    pub fn add(&self, body: &str) -> Result<Receipt, OutboxError> {
        self.finish(self.start_adding("default", body))
    }

    pub fn stored(&self, body: &str) -> Receipt {
        self.add(body).ok().unwrap()
    }

    pub fn list(&self) -> Vec<Entry> {
        self.ask(async |outbox| outbox.list().await).ok().unwrap()
    }

    /// Gives the error's code.
    pub fn delivered(&self, receipt: Receipt) -> Result<Answer, &'static str> {
        self.finish(async move { receipt.delivered().await }).map_err(|error| error.code())
    }

    pub fn ask<T: 'static>(&self, work: impl AsyncFnOnce(Rc<Outbox>) -> T + 'static) -> T {
        self.finish(work(self.outbox.clone()))
    }

    /// Runs the clock until the work ends.
    pub fn finish<T: 'static>(&self, work: impl Future<Output = T> + 'static) -> T {
        let result = Rc::new(RefCell::new(None));
        let slot = result.clone();
        self.spawn(Box::pin(async move { drop(slot.replace(Some(work.await))) }));
        self.device.timeline.run(self.now() + 3.0 * HOUR, || result.borrow().is_some());
        result.take().expect("it never ended")
    }

    pub fn freeze(&self) {
        self.frozen.borrow_mut().get_or_insert_default();
    }

    pub fn hide(&self) {
        self.tell(Tidings::Leaving);
        self.device.wait(0.0);
        self.is_connected.set(false);
        self.freeze();
    }

    pub fn thaw(&self) {
        self.frozen.take().into_iter().flatten().for_each(Waker::wake);
        if !self.is_connected.replace(true) {
            self.tell(Tidings::Resumed);
        }
    }

    pub fn crash(self) {
        self.is_connected.set(false);
        self.device.timeline.drop_tasks_of(self.number);
    }
}

impl Handle {
    pub fn tell(&self, tidings: Tidings) {
        let window = self.clone();
        self.spawn(Box::pin(async move {
            let hear = window.hear.borrow().clone();
            hear.into_iter().zip([tidings]).for_each(|(hear, tidings)| hear(tidings));
        }));
    }
}

impl Deref for Handle {
    type Target = Window;

    fn deref(&self) -> &Window {
        &self.0
    }
}

impl Deref for Tab {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.window
    }
}

impl Clock for Handle {
    fn now(&self) -> Millis {
        self.device.timeline.now()
    }

    fn wall(&self) -> EpochMillis {
        self.device.wall()
    }

    fn sleep_until(&self, time: Millis) -> Task<'_, ()> {
        Box::pin(self.device.timeline.sleep_until(time))
    }

    fn spawn(&self, mut task: Task<'static, ()>) {
        let window = self.clone();
        let unless_frozen = poll_fn(move |context| {
            if let Some(waiting) = &mut *window.frozen.borrow_mut() {
                waiting.push(context.waker().clone());
                return Poll::Pending;
            }
            task.as_mut().poll(context)
        });
        self.device.timeline.spawn(Some(self.number), Box::pin(unless_frozen));
    }
}

impl Page for Handle {
    fn random(&self) -> f64 {
        self.device.random()
    }

    fn secure_random(&self) -> [u8; 16] {
        self.device.rng.borrow_mut().u128(..).to_le_bytes()
    }

    fn is_offline(&self) -> bool {
        self.device.is_offline.get()
    }

    fn join(&self, hear: Hear) -> Box<dyn Tabs> {
        self.hear.replace(Some(hear));
        Box::new(self.clone())
    }

    fn announce(&self, change: &Change) {
        self.changes.borrow_mut().push(change.kind);
        self.device.announced.borrow_mut().push((self.device.true_time(), self.user.get(), change.clone()));
    }

    fn announce_fault(&self, fault: StorageFault) {
        self.faults.borrow_mut().push(fault);
    }
}

impl Tabs for Handle {
    fn post(&self, notice: &Notice) {
        let (device, message) = (&self.device, LazyCell::new(|| value(json!(notice))));
        let others: Vec<_> = device.windows.borrow().iter().filter_map(|window| window.upgrade()).map(Handle).collect();
        for other in others.into_iter().filter(|other| other.number != self.number && other.is_connected.get()) {
            if self.is_connected.get() && !device.chance(device.message_loss.get()) {
                let (arrival, notice) =
                    (device.timeline.sleep(1.0 + device.message_delay.get()), Notice::read(&message));
                other.clone().spawn(Box::pin(async move {
                    arrival.await;
                    other.tell(Tidings::Notice(notice.unwrap()));
                }));
            }
        }
    }

    fn lock(&self, name: &str, wait: bool) -> Task<'static, Option<Lock>> {
        Box::pin(self.device.clone().lock(name.to_owned(), wait))
    }
}
