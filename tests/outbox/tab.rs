//! An outbox in a window, as a test drives it.

use crate::{
    device::Device,
    json::{Json, value},
    store::Connection,
    window::Handle,
};
use resilient_fetch::{
    host::{
        Clock, Task,
        outbox::{Draft, KeyTerms, OutboxHost, Terms},
    },
    model::{
        http::Body,
        outbox::{Answer, Entry, OutboxError, Write},
        time::{HOUR, Millis},
        url::Url,
    },
    outbox::{Outbox, Receipt, Settings},
};
use serde_json::json;
use std::{cell::RefCell, future::ready, ops::Deref, rc::Rc};

pub struct Tab {
    window: Handle,
    pub outbox: Rc<Outbox>,
}

impl Tab {
    pub fn open(device: &Rc<Device>) -> Self {
        Self::with_options(device, json!({}))
    }

    pub fn with_options(device: &Rc<Device>, options: Json) -> Self {
        let window = Handle::open(device);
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

    /// A PUT that the app makes through the client, and that takes this long.
    pub fn write_directly(&self, path: &str, length: Millis, is_accepted: bool) {
        let answer = self.device.timeline.sleep(length);
        let ending = async move {
            answer.await;
            is_accepted
        };
        self.outbox.give_way_to(Url::new(format!("https://shop.example/{path}")), false, Box::pin(ending));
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

    pub fn crash(self) {
        self.window.kill();
    }
}

impl Deref for Tab {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.window
    }
}
