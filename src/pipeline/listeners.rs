//! The app's subscriptions.

use crate::{
    host::App,
    model::{
        event::{EVENT_TYPES, Event, Subject},
        options::Mistake,
        value::{Shape, Value},
    },
};
use std::cell::{Cell, RefCell};

/// A listener may cause an event that it then hears. Without end, that would overflow the stack and crash the core.
const DEEPEST_NESTING: u8 = 8;

#[derive(Default)]
pub struct Listeners {
    subscriptions: RefCell<Vec<Subscription>>,
    last_id: Cell<u32>,
    depth: Cell<u8>,
}

struct Subscription {
    id: u32,
    /// `None` means every type.
    kind: Option<&'static str>,
    listener: Value,
}

impl Listeners {
    pub fn add(&self, kind: &str, listener: Value) -> Result<u32, Mistake> {
        let known = EVENT_TYPES.into_iter().find(|known| *known == kind);
        if known.is_none() && kind != "*" {
            return Err(
                Mistake::expected(&["'*' or one of: ", &EVENT_TYPES.join(", ")].concat()).under("the event type")
            );
        }
        if !matches!(listener.shape(), Shape::Function) {
            return Err(Mistake::expected("a function").under("the listener"));
        }
        let id = self.last_id.get().wrapping_add(1);
        self.last_id.set(id);
        self.subscriptions.borrow_mut().push(Subscription { id, kind: known, listener });
        Ok(id)
    }

    pub fn remove(&self, id: u32) {
        self.subscriptions.borrow_mut().retain(|subscription| subscription.id != id);
    }

    pub fn clear(&self) {
        self.subscriptions.take();
    }

    /// Those who hear events of this type. It is a copy, since a listener may subscribe or unsubscribe.
    pub fn of(&self, kind: &str) -> Vec<Value> {
        let mut listeners = Vec::new();
        for subscription in self.subscriptions.borrow().iter() {
            if subscription.kind.is_none_or(|own| own == kind) {
                listeners.push(subscription.listener.clone());
            }
        }
        listeners
    }

    pub fn notify(&self, app: &dyn App, subject: &Subject, event: &Event) {
        let listeners = self.of(subject.kind);
        if self.depth.get() == DEEPEST_NESTING {
            app.warn("a listener keeps causing the events that it hears, so one was dropped", None);
        } else if !listeners.is_empty() {
            self.depth.set(self.depth.get() + 1);
            app.notify(&listeners, subject, event);
            self.depth.set(self.depth.get() - 1);
        }
    }
}
