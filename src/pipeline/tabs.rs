//! What a client tells the other tabs, and what it does with their news.

use super::{Client, dependency::Dependency};
use crate::{
    host::{Lock, News, Peers},
    model::{
        copy::Selection,
        event::Event,
        failure::Failure,
        message::Message,
        options::StorageKind,
        time::{Millis, SECOND},
    },
    policy::{breaker::Outage, pace::LONGEST_PAUSE, sign_in::SignIn},
};
use std::rc::Rc;

/// Long enough for a message, or a write to localStorage, to reach the tab that takes the lock next.
const LOCK_LINGER: Millis = 100.0;

impl Client {
    pub(super) fn join_tabs(self: &Rc<Self>, name: &str) {
        let client = Rc::downgrade(self);
        let hear = move |news| {
            if let Some(client) = client.upgrade() {
                client.receive(news);
            }
        };
        self.peers.replace(Some(self.host.platform.join(name, Rc::new(hear)).into()));
        self.catch_up();
    }

    pub(super) fn post(&self, message: &Message) {
        if let Some(peers) = self.peers() {
            peers.post(message);
        }
    }

    /// Gives `None` if another tab holds the lock and `wait` is false.
    pub(super) async fn lock(&self, purpose: &str, wait: bool) -> Option<Lock> {
        let request = self.peers()?.lock(purpose, wait);
        request.await
    }

    pub(super) fn release_soon(self: &Rc<Self>, lock: Lock) {
        let clock = self.host.clock.clone();
        self.in_background(Box::pin(async move {
            clock.sleep_until(clock.now() + LOCK_LINGER).await;
            drop(lock);
        }));
    }

    pub(super) fn share_breaker(&self, dependency: &Dependency) {
        self.share(self.breaker_message(dependency));
    }

    pub(super) fn pause(&self, dependency: &Dependency, length: Millis, is_own_news: bool) {
        let paused = dependency.state.borrow_mut().pace.pause(length, self.host.clock.now());
        if let Some(duration) = paused {
            if is_own_news {
                self.share(self.pause_message(dependency));
            }
            self.emit(&dependency.name, Event::Pause { duration });
        }
    }

    pub(super) fn share_sign_in(&self) {
        self.share(self.sign_in_message());
    }

    pub(super) fn peers(&self) -> Option<Rc<dyn Peers>> {
        self.peers.borrow().clone()
    }

    /// Tells the tabs that are open, and leaves word for those to come.
    fn share(&self, message: Option<Message>) {
        if let Some(message) = message {
            self.post(&message);
            self.note_knowledge();
        }
    }

    fn receive(self: &Rc<Self>, news: News) {
        match news {
            News::Message(message) => {
                if matches!(message, Message::SignedIn { .. }) {
                    // Whoever this tab sees now is no newer than that; whoever it sees later is.
                    self.current_user(&self.config());
                }
                self.hear(message);
            }
            News::Unfocused => drop(self.current_user(&self.config())),
            News::Resumed => {
                self.copies().forget_memory();
                self.catch_up();
            }
            News::Online => {
                let now = self.host.clock.now();
                for dependency in self.dependencies.all() {
                    dependency.state.borrow_mut().breaker.end_cool_down(now);
                }
                self.online.fire();
            }
        }
    }

    pub(super) fn hear(self: &Rc<Self>, message: Message) {
        let (now, wall) = (self.host.clock.now(), self.host.clock.wall());
        match message {
            Message::Hello => self.knowledge().iter().for_each(|message| self.post(message)),
            Message::Tally { dependency, successes, failed } => {
                let dependency = self.dependencies.get(&dependency);
                let mut state = dependency.state.borrow_mut();
                if state.breaker.is_closed() {
                    state.evidence.pool(successes, failed, now);
                    state.untold_successes = 0;
                }
            }
            Message::Opened { dependency, at, since, until } => {
                // A time in the future means that the clock was set back: only the lengths can be trusted.
                let opened = now + (at - wall).min(0.0);
                let outage = Outage { since: opened + (since - at), until: opened + (until - at) };
                self.update_breaker(&self.dependencies.get(&dependency), &mut |own| own.adopt(Some(outage), opened));
            }
            Message::Closed { dependency, at } => {
                let closed = now + (at - wall).min(0.0);
                self.update_breaker(&self.dependencies.get(&dependency), &mut |own| own.adopt(None, closed));
            }
            // No tab pauses for so long: the clock has been set back since the note was left.
            Message::Paused { until, .. } if until - wall > LONGEST_PAUSE + SECOND => {}
            Message::Paused { dependency, until } => {
                self.pause(&self.dependencies.get(&dependency), until - wall, false)
            }
            // Another API has other cookies, and other ids for its users.
            Message::SignedIn { origin, .. } | Message::Refreshed { origin } if origin != self.config().origin() => {}
            Message::SignedIn { user, at, .. } => self.hear_sign_in(SignIn { user, at }),
            Message::Refreshed { .. } => self.refresher.count_renewal(),
            Message::Saved { label, .. } if self.is_misfiled(&label) => {
                self.host.clock.spawn(self.drop_everywhere(Selection::KeyPrefix(label.key)));
            }
            Message::Saved { storage, label } => self.copies().hear_saved(StorageKind::named(&storage), label),
            Message::Dropped { selection } => self.hear_dropped(selection),
        }
    }

    /// All that a client which joins now should know.
    pub(super) fn knowledge(&self) -> Vec<Message> {
        let now = self.host.clock.now();
        let mut messages = Vec::new();
        for dependency in self.dependencies.all() {
            if matches!(dependency.state.borrow().breaker.refusal(now), Some(Failure::CircuitOpen { .. })) {
                messages.extend(self.breaker_message(&dependency));
            }
            messages.extend(self.pause_message(&dependency));
        }
        messages.extend(self.sign_in_message());
        messages
    }

    fn sign_in_message(&self) -> Option<Message> {
        let SignIn { user, at } = self.sign_ins.borrow().newest()?.clone();
        Some(Message::SignedIn { origin: self.config().origin().to_owned(), user, at })
    }

    fn breaker_message(&self, dependency: &Dependency) -> Option<Message> {
        let to_wall = self.host.clock.wall() - self.host.clock.now();
        let state = dependency.state.borrow();
        let (dependency, at) = (dependency.name.clone(), state.breaker.changed_at()? + to_wall);
        Some(match state.breaker.outage() {
            Some(Outage { since, until }) => {
                Message::Opened { dependency, at, since: since + to_wall, until: until + to_wall }
            }
            None => Message::Closed { dependency, at },
        })
    }

    fn pause_message(&self, dependency: &Dependency) -> Option<Message> {
        let left = dependency.state.borrow().pace.paused_for(self.host.clock.now())?;
        // The wall clock drops fractions of a millisecond, and a pause must never be cut short.
        Some(Message::Paused { dependency: dependency.name.clone(), until: self.host.clock.wall() + left + 1.0 })
    }
}
