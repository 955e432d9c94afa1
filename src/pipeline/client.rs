//! A client: its configuration, and the state that outlives each call.

use super::{
    Call, dependency::Dependencies, listeners::Listeners, refresher::Refresher, saved::Copies, stages::coalesce::Flight,
};
use crate::{
    host::{Host, Peers, Task},
    model::{
        copy::Selection,
        event::{Event, Subject},
        message::Message,
        options::{ClientConfig, Mistake, Setting},
        snapshot::{Counts, Gauges},
        table::Table,
        time::{EpochMillis, Stamps},
        value::Value,
    },
    policy::{
        config::Config,
        sign_in::{SignIns, user_hash},
    },
    wait::{Gate, Signal, unless},
};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

pub struct Client {
    pub host: Host,
    config: RefCell<Rc<Config>>,
    pub(super) dependencies: Dependencies,
    pub(super) listeners: Listeners,
    pub(super) peers: RefCell<Option<Rc<dyn Peers>>>,
    pub(super) unread_notes: Cell<Vec<Message>>,
    pub(super) copies: RefCell<Rc<Copies>>,
    pub(super) sign_ins: RefCell<SignIns>,
    pub(super) is_asking_user: Cell<bool>,
    pub(super) has_said_behind: Cell<bool>,
    pub(super) refresher: Refresher,
    pub(super) flights: RefCell<Table<Rc<Flight>>>,
    /// The newest call to each endpoint that has `latest`.
    pub(super) latest_calls: RefCell<Table<Rc<Call>>>,
    /// The newest PUT, PATCH or DELETE to each URL.
    pub(super) latest_writes: RefCell<Table<Rc<Call>>>,
    pub(super) write_lines: RefCell<Table<Rc<Gate>>>,
    /// Goes up whenever reads in flight may have become out of date.
    pub(super) generation: Cell<u32>,
    pub(super) online: Signal,
    pub(super) closed: Signal,
    last_call_id: Cell<u32>,
    stamps: Stamps,
}

impl Client {
    pub fn new(host: Host, options: &Value) -> Result<Rc<Self>, Mistake> {
        let client = Rc::new(Self {
            config: RefCell::default(),
            dependencies: Dependencies::new(host.clock.clone()),
            listeners: Listeners::default(),
            peers: RefCell::default(),
            unread_notes: Cell::default(),
            copies: RefCell::default(),
            sign_ins: RefCell::new(SignIns::new(host.clock.wall())),
            is_asking_user: Cell::new(false),
            has_said_behind: Cell::new(false),
            refresher: Refresher::default(),
            flights: RefCell::default(),
            latest_calls: RefCell::default(),
            latest_writes: RefCell::default(),
            write_lines: RefCell::default(),
            generation: Cell::new(0),
            online: Signal::default(),
            closed: Signal::default(),
            last_call_id: Cell::new(0),
            stamps: Stamps::default(),
            host,
        });
        client.configure(options)?;
        Ok(client)
    }

    pub fn config(&self) -> Rc<Config> {
        self.config.borrow().clone()
    }

    /// A wrong configuration leaves the present one in force.
    pub fn configure(self: &Rc<Self>, options: &Value) -> Result<(), Mistake> {
        let config = Rc::new(Config::new(ClientConfig::read(options)?, &|url| self.host.platform.resolve(url))?);
        if self.closed.has_fired() {
            return Ok(());
        }
        let old = self.config.replace(config.clone());
        if self.peers.borrow().is_none() || old.name() != config.name() {
            self.copies.replace(Rc::new(Copies::new(&*self.host.platform, config.name())));
            self.join_tabs(config.name());
        }
        self.copies().put_in_use(&config.storages);
        self.outdate_reads();
        Ok(())
    }

    pub fn subscribe(&self, kind: &str, listener: Value) -> Result<u32, Mistake> {
        self.listeners.add(kind, listener)
    }

    pub fn unsubscribe(&self, id: u32) {
        self.listeners.remove(id);
    }

    /// Origins that are only a home for their routes' budget and breaker are left out until that opens.
    pub fn snapshot(&self) -> Vec<(String, Counts, Gauges)> {
        let now = self.host.clock.now();
        let mut rows = Vec::new();
        for dependency in self.dependencies.all() {
            self.update_breaker(&dependency, &mut |breaker| breaker.advance(now));
            let state = dependency.state.borrow();
            if state.counts.calls > 0.0 || state.breaker.changed_at().is_some() || state.pace.paused_for(now).is_some()
            {
                rows.push((dependency.name.clone(), state.counts.clone(), dependency.gauges(now)));
            }
        }
        rows
    }

    /// The kinds of call made so far, one a line.
    pub fn sightings(&self) -> String {
        let mut lines = String::new();
        for dependency in self.dependencies.all() {
            dependency.state.borrow().sightings.write(&mut lines);
        }
        lines
    }

    pub fn hears_breaker(&self) -> bool {
        !self.listeners.of("breaker").is_empty()
    }

    /// Drops the saved copies of an endpoint, or all of them. The task ends when storage has followed.
    pub fn invalidate(self: &Rc<Self>, pattern: Option<&str>) -> Result<Task<'static, ()>, Mistake> {
        let endpoint = pattern.map(|key| self.config().endpoint(key, &|url| self.host.platform.resolve(url)));
        Ok(self.drop_everywhere(match endpoint.transpose().map_err(|mistake| mistake.under("the pattern"))? {
            Some(endpoint) => Selection::Endpoint(endpoint.absolute_key()),
            None => Selection::KeyPrefix(String::new()),
        }))
    }

    pub fn forget(self: &Rc<Self>, user: &str) -> Task<'static, ()> {
        // This is when most apps sign out, and the other tabs should hear of that now.
        self.current_user(&self.config());
        self.drop_everywhere(Selection::User(user_hash(user)))
    }

    /// Lets go of the app's callbacks too, since they often refer back to the client.
    pub fn close(&self) {
        self.closed.fire();
        self.listeners.clear();
        self.peers.take();
        self.copies.take();
        let Config { name, base, .. } = &*self.config();
        self.config.replace(Rc::new(Config::bare(name.clone(), base.clone())));
    }

    pub fn is_closed(&self) -> bool {
        self.closed.has_fired()
    }

    pub(super) fn copies(&self) -> Rc<Copies> {
        self.copies.borrow().clone()
    }

    pub(super) fn next_call_id(&self) -> u32 {
        self.last_call_id.set(self.last_call_id.get().wrapping_add(1));
        self.last_call_id.get()
    }

    pub(super) fn stamp(&self) -> EpochMillis {
        self.stamps.next(self.host.clock.wall())
    }

    pub(super) fn outdate_reads(&self) {
        self.generation.set(self.generation.get().wrapping_add(1));
    }

    /// Runs work that no caller is waiting for, until it ends or the client closes.
    pub(super) fn in_background(self: &Rc<Self>, work: Task<'static, ()>) {
        let client = self.clone();
        self.host.clock.spawn(Box::pin(async move {
            unless(client.closed.fired(), work).await;
        }));
    }

    /// Tells listeners of something that belongs to no one call.
    pub(super) fn emit(&self, dependency: &str, event: Event) {
        let subject = Subject { kind: event.kind(), dependency, call: None, method: None, url: None };
        self.listeners.notify(&*self.host.app, &subject, &event);
    }
}
