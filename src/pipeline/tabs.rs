//! What a client tells the other tabs, and what it does with their news.

use super::{Client, dependency::Dependency};
use crate::{
    host::{Lock, News, Peers},
    model::{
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

    fn peers(&self) -> Option<Rc<dyn Peers>> {
        self.peers.borrow().clone()
    }

    /// Tells the tabs that are open, and leaves word for those to come.
    fn share(&self, message: Option<Message>) {
        if let Some(message) = message {
            self.post(&message);
            self.leave_notes();
        }
    }

    fn leave_notes(&self) {
        if let Some(peers) = self.peers() {
            let (config, mut notes) = (self.config(), peers.notes());
            notes.retain(|note| matches!(note, Message::SignedIn { origin, .. } if origin != config.origin()));
            notes.extend(self.knowledge());
            peers.leave_notes(&notes);
        }
    }

    /// Notes are read at once, before the first call. Workers have none, and rely on the answers to `Hello`.
    fn catch_up(self: &Rc<Self>) {
        let (client, notes) = (self.clone(), self.peers().map(|peers| peers.notes()).unwrap_or_default());
        self.post(&Message::Hello);
        if !notes.is_empty() {
            self.unread_notes.set(notes);
            // As a task, so that the app can add its listeners first.
            self.in_background(Box::pin(async move { client.read_notes() }));
        }
    }

    /// Each call begins with this, in case it has come before that task.
    pub(super) fn read_notes(self: &Rc<Self>) {
        let notes = self.unread_notes.take();
        if notes.is_empty() {
            return;
        }
        let wall = self.host.clock.wall();
        for note in notes {
            if !matches!(note, Message::Opened { until, .. } if until <= wall) {
                self.hear(note);
            }
        }
        self.leave_notes();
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

    fn hear(self: &Rc<Self>, message: Message) {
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
            Message::SignedIn { origin, .. } if origin != self.config().origin() => {}
            Message::SignedIn { user, at, .. } => self.sign_ins.borrow_mut().hear(SignIn { user, at }, wall),
            Message::Saved { storage, label } => self.copies().hear_saved(StorageKind::named(&storage), label),
            Message::Dropped { selection } => self.hear_dropped(selection),
        }
    }

    /// All that a client which joins now should know.
    fn knowledge(&self) -> Vec<Message> {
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
