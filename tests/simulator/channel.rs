//! Messages, notes and locks between a device's tabs.

use super::{World, app::Page};
use resilient_fetch::{
    host::{Lock, News, Peers, Task},
    model::{message::Message, time::Millis},
};
use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
    future::poll_fn,
    rc::{Rc, Weak},
    task::{Poll, Waker},
};

/// The least time that a message or a lock request takes.
const HOP: Millis = 1.0;

#[derive(Default)]
pub struct Channel {
    pub lateness: Cell<Millis>,
    /// The share of messages that never arrive.
    pub loss: Cell<f64>,
    pub lacks_notes: Cell<bool>,
    pub lacks_locks: Cell<bool>,
    pub messages_posted: Cell<usize>,
    last_arrival: Cell<Millis>,
    members: RefCell<Vec<Weak<Member>>>,
    notes: RefCell<HashMap<String, Vec<Message>>>,
    locks: RefCell<HashSet<String>>,
    lock_waiters: RefCell<Vec<Waker>>,
}

struct Member {
    page: Rc<Page>,
    name: String,
    hear: Rc<dyn Fn(News)>,
}

struct Membership(Rc<Member>);

struct HeldLock(Rc<World>, String);

impl Channel {
    pub(super) fn join(&self, page: &Rc<Page>, name: &str, hear: Rc<dyn Fn(News)>) -> Box<dyn Peers> {
        let member = Rc::new(Member { page: page.clone(), name: name.to_owned(), hear });
        self.members.borrow_mut().push(Rc::downgrade(&member));
        Box::new(Membership(member))
    }

    pub fn members(&self) -> usize {
        self.present().len()
    }

    pub fn notes_left(&self) -> usize {
        self.notes.borrow().values().map(Vec::len).sum()
    }

    pub fn locks_held(&self) -> usize {
        self.locks.borrow().len()
    }

    pub(super) fn announce_online(&self) {
        self.present().iter().for_each(|member| (member.hear)(News::Online));
    }

    pub(super) fn announce(&self, tab: usize, news: fn() -> News) {
        self.present().iter().filter(|member| member.page.number == tab).for_each(|own| (own.hear)(news()));
    }

    fn present(&self) -> Vec<Rc<Member>> {
        self.members.borrow().iter().filter_map(Weak::upgrade).filter(|member| !member.page.is_away.get()).collect()
    }
}

impl Peers for Membership {
    fn post(&self, message: &Message) {
        let (world, channel) = (&self.0.page.world, &self.0.page.world.channel);
        channel.messages_posted.set(channel.messages_posted.get() + 1);
        // However late they are, messages keep their order.
        channel.last_arrival.set(channel.last_arrival.get().max(world.now() + HOP + channel.lateness.get()));
        for member in channel.present() {
            let is_lost = self.0.page.is_away.get() || world.rng.borrow_mut().f64() < channel.loss.get();
            if member.name == self.0.name && !Rc::ptr_eq(&member, &self.0) && !is_lost {
                let arrival = world.sleep_until(channel.last_arrival.get());
                let (member, message) = (Rc::downgrade(&member), message.clone());
                let deliver = async move {
                    arrival.await;
                    if let Some(member) = member.upgrade().filter(|member| !member.page.is_away.get()) {
                        (member.hear)(News::Message(message));
                    }
                };
                world.spawn(None, Box::pin(deliver));
            }
        }
    }

    fn leave_notes(&self, messages: &[Message]) {
        let channel = &self.0.page.world.channel;
        if !channel.lacks_notes.get() && !self.0.page.is_away.get() {
            channel.notes.borrow_mut().insert(self.0.name.clone(), messages.to_vec());
        }
    }

    fn notes(&self) -> Vec<Message> {
        self.0.page.world.channel.notes.borrow().get(&self.0.name).cloned().unwrap_or_default()
    }

    fn lock(&self, name: &str, wait: bool) -> Task<'static, Option<Lock>> {
        let (world, name) = (self.0.page.world.clone(), format!("{} {name}", self.0.name));
        Box::pin(async move {
            if world.channel.lacks_locks.get() {
                return Some(Box::new(()) as Lock);
            }
            world.sleep(HOP).await;
            poll_fn(|context| {
                if world.channel.locks.borrow_mut().insert(name.clone()) {
                    return Poll::Ready(Some(Box::new(HeldLock(world.clone(), name.clone())) as Lock));
                }
                world.channel.lock_waiters.borrow_mut().push(context.waker().clone());
                if wait { Poll::Pending } else { Poll::Ready(None) }
            })
            .await
        })
    }
}

impl Drop for HeldLock {
    fn drop(&mut self) {
        self.0.channel.locks.borrow_mut().remove(&self.1);
        self.0.channel.lock_waiters.take().into_iter().for_each(Waker::wake);
    }
}
