//! The page or worker around an outbox.

use super::Link;
use crate::{
    browser::{
        BrowserPlatform,
        global::is_node,
        line::{Heard, Line},
        value::{to_js, wrap},
    },
    host::{
        Lock, Platform, Task,
        outbox::{Page, Tabs, Tidings},
    },
    model::{
        copy::StorageFault,
        outbox::{Change, ChangeKind, Notice, View},
    },
};
use serde::Serialize;
use std::rc::Rc;

pub struct BrowserPage {
    pub link: Link,
    pub channel_name: String,
    pub platform: BrowserPlatform,
}

/// There is none on a server, where an open channel would keep the process alive.
struct OtherTabs(Option<Line>);

#[derive(Serialize)]
struct EntryEvent<'a> {
    r#type: ChangeKind,
    entry: View<'a>,
    status: Option<u16>,
}

#[derive(Serialize)]
struct StorageEvent {
    r#type: &'static str,
    reason: &'static str,
}

impl Page for BrowserPage {
    fn random(&self) -> f64 {
        self.platform.random()
    }

    fn secure_random(&self) -> [u8; 16] {
        self.platform.secure_random()
    }

    fn is_offline(&self) -> bool {
        self.platform.is_offline()
    }

    fn join(&self, hear: Rc<dyn Fn(Tidings)>) -> Box<dyn Tabs> {
        let translate = move |heard| match heard {
            Heard::Message(data) => Notice::read(&wrap(data)).into_iter().for_each(|news| hear(Tidings::Notice(news))),
            Heard::Online => hear(Tidings::Online),
            Heard::Blurred => {}
            Heard::Leaving => hear(Tidings::Leaving),
            Heard::Resumed => hear(Tidings::Resumed),
        };
        Box::new(OtherTabs((!is_node()).then(|| Line::open(self.channel_name.clone(), Rc::new(translate)))))
    }

    fn announce(&self, Change { kind, entry, answer }: &Change) {
        let view = if answer.is_some() { View::delivered(entry) } else { View::of(entry) };
        let status = answer.as_ref().map(|answer| answer.status).or(entry.problem.as_ref().and_then(|own| own.status));
        self.link.emit(&to_js(&EntryEvent { r#type: *kind, entry: view, status }));
    }

    fn announce_fault(&self, fault: StorageFault) {
        self.link.emit(&to_js(&StorageEvent { r#type: "storage", reason: fault.name() }));
    }
}

impl Tabs for OtherTabs {
    fn post(&self, notice: &Notice) {
        if let Some(line) = &self.0 {
            line.post(&to_js(notice));
        }
    }

    fn lock(&self, name: &str, wait: bool) -> Task<'static, Option<Lock>> {
        match &self.0 {
            Some(line) => line.lock(name, wait),
            None => Box::pin(async { None }),
        }
    }
}
