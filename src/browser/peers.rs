//! The line to the other tabs and workers. On a server there is none: its clients may serve different users.

use super::{
    global::{GLOBAL, is_node, local_storage},
    listener::Listener,
    locks::Locks,
    value::{to_js, wrap},
};
use crate::{
    host::{Lock, News, Peers, Task},
    model::message::Message,
};
use js_sys::JSON;
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::prelude::*;
use web_sys::{BroadcastChannel, MessageEvent, Storage};

pub struct BrowserPeers {
    line: Option<Rc<Line>>,
    _listeners: Vec<Listener>,
}

struct Line {
    name: String,
    hear: Rc<dyn Fn(News)>,
    channel: RefCell<Option<Channel>>,
    locks: Locks,
}

struct Channel {
    port: BroadcastChannel,
    _listener: Listener,
}

impl BrowserPeers {
    pub fn join(name: &str, hear: Rc<dyn Fn(News)>) -> Self {
        if is_node() {
            return Self { line: None, _listeners: Vec::new() };
        }
        let name = ["resilient-fetch:", name].concat();
        let line = Rc::new(Line { name, hear, channel: RefCell::default(), locks: Locks::default() });
        line.connect();
        let on = |kind, react: fn(&Line)| {
            let line = line.clone();
            GLOBAL.with(|global| Listener::new(global, kind, Box::new(move |_| react(&line))))
        };
        let listeners = vec![
            on("online", |line| (line.hear)(News::Online)),
            // A message or a held lock would throw the page out of the back/forward cache.
            on("pagehide", |line| {
                line.channel.take();
                line.locks.release_all();
            }),
            on("pageshow", |line| {
                if line.channel.borrow().is_none() && line.connect() {
                    (line.hear)(News::Resumed);
                }
            }),
        ];
        Self { line: Some(line), _listeners: listeners }
    }

    fn noticeboard(&self) -> Option<(Storage, &str)> {
        let name = &self.line.as_ref()?.name;
        Some((local_storage()?, name))
    }
}

impl Line {
    fn connect(&self) -> bool {
        let Ok(port) = BroadcastChannel::new(&self.name) else { return false };
        let hear = self.hear.clone();
        let on_message = move |event: JsValue| {
            if let Some(message) = Message::read(&wrap(event.unchecked_ref::<MessageEvent>().data())) {
                hear(News::Message(message));
            }
        };
        self.channel.replace(Some(Channel { _listener: Listener::new(&port, "message", Box::new(on_message)), port }));
        true
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.port.close();
    }
}

/// All of this is best effort: a client that hears nothing still protects itself.
impl Peers for BrowserPeers {
    fn post(&self, message: &Message) {
        if let Some(line) = &self.line
            && let Some(channel) = &*line.channel.borrow()
        {
            drop(channel.port.post_message(&to_js(message)));
        }
    }

    fn leave_notes(&self, messages: &[Message]) {
        if let Some((storage, key)) = self.noticeboard() {
            drop(match wrap(to_js(&messages)).to_json().filter(|_| !messages.is_empty()) {
                Some(json) => storage.set_item(key, &json),
                None => storage.remove_item(key),
            });
        }
    }

    fn notes(&self) -> Vec<Message> {
        let json = self.noticeboard().and_then(|(storage, key)| storage.get_item(key).ok()?);
        let notes = json.and_then(|json| wrap(JSON::parse(&json).ok()?).list());
        notes.iter().flatten().filter_map(Message::read).collect()
    }

    fn lock(&self, name: &str, wait: bool) -> Task<'static, Option<Lock>> {
        match &self.line {
            Some(line) => line.locks.take(&[&line.name, " ", name].concat(), wait),
            None => Box::pin(async { Some(Box::new(()) as Lock) }),
        }
    }
}
