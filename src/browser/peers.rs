//! The line to the other tabs and workers. On a server there is none: its clients may serve different users.

use super::{
    global::{is_node, local_storage},
    line::{Heard, Line},
    value::{to_js, wrap},
};
use crate::{
    host::{Lock, News, Peers, Task},
    model::message::Message,
};
use js_sys::JSON;
use std::rc::Rc;
use web_sys::Storage;

pub struct BrowserPeers {
    line: Option<Line>,
}

impl BrowserPeers {
    pub fn join(name: &str, hear: Rc<dyn Fn(News)>) -> Self {
        let translate = move |heard| match heard {
            Heard::Message(data) => {
                Message::read(&wrap(data)).into_iter().for_each(|message| hear(News::Message(message)))
            }
            Heard::Online => hear(News::Online),
            Heard::Blurred | Heard::Leaving => hear(News::Unfocused),
            Heard::Resumed => hear(News::Resumed),
        };
        Self { line: (!is_node()).then(|| Line::open(["resilient-fetch:", name].concat(), Rc::new(translate))) }
    }

    fn noticeboard(&self) -> Option<(Storage, &str)> {
        let name = self.line.as_ref()?.name();
        Some((local_storage()?, name))
    }
}

/// All of this is best effort: a client that hears nothing still protects itself.
impl Peers for BrowserPeers {
    fn post(&self, message: &Message) {
        if let Some(line) = &self.line {
            line.post(&to_js(message));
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
            Some(line) => line.lock(name, wait),
            None => Box::pin(async { Some(Box::new(()) as Lock) }),
        }
    }
}
