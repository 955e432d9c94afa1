//! A channel to the other tabs and workers. It is let go, with its locks, while the page is put away.

use super::{global::GLOBAL, listener::Listener, locks::Locks};
use crate::host::{Lock, Task};
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::prelude::*;
use web_sys::{BroadcastChannel, MessageEvent};

pub enum Heard {
    Message(JsValue),
    Online,
    Blurred,
    /// The last chance to post.
    Leaving,
    Resumed,
}

pub struct Line {
    shared: Rc<Shared>,
    _listeners: [Listener; 4],
}

struct Shared {
    name: String,
    hear: Rc<dyn Fn(Heard)>,
    channel: RefCell<Option<Channel>>,
    locks: Locks,
}

struct Channel {
    port: BroadcastChannel,
    _listener: Listener,
}

impl Line {
    pub fn open(name: String, hear: Rc<dyn Fn(Heard)>) -> Self {
        let shared = Rc::new(Shared { name, hear, channel: RefCell::default(), locks: Locks::default() });
        shared.connect();
        let on = |kind, react: fn(&Shared)| {
            let line = shared.clone();
            GLOBAL.with(|global| Listener::new(global, kind, Box::new(move |_| react(&line))))
        };
        let listeners = [
            on("online", |line| (line.hear)(Heard::Online)),
            on("blur", |line| (line.hear)(Heard::Blurred)),
            // A message or a held lock would throw the page out of the back/forward cache.
            on("pagehide", |line| {
                (line.hear)(Heard::Leaving);
                line.channel.take();
                line.locks.release_all();
            }),
            on("pageshow", |line| {
                if line.channel.borrow().is_none() {
                    line.connect();
                    (line.hear)(Heard::Resumed);
                }
            }),
        ];
        Self { shared, _listeners: listeners }
    }

    pub fn name(&self) -> &str {
        &self.shared.name
    }

    pub fn post(&self, message: &JsValue) {
        if let Some(channel) = &*self.shared.channel.borrow() {
            drop(channel.port.post_message(message));
        }
    }

    pub fn lock(&self, name: &str, wait: bool) -> Task<'static, Option<Lock>> {
        self.shared.locks.take(&[self.name(), " ", name].concat(), wait)
    }
}

impl Shared {
    fn connect(&self) {
        let Ok(port) = BroadcastChannel::new(&self.name) else { return };
        let hear = self.hear.clone();
        let on_message = move |event: JsValue| hear(Heard::Message(event.unchecked_ref::<MessageEvent>().data()));
        self.channel.replace(Some(Channel { _listener: Listener::new(&port, "message", Box::new(on_message)), port }));
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.port.close();
    }
}
