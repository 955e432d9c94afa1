//! What the calls to one dependency share. An origin is a dependency too, under its own name.

use super::sightings::Sightings;
use crate::{
    host::Clock,
    model::{
        snapshot::{Counts, Gauges, Percentiles},
        table::Table,
        time::Millis,
    },
    policy::{
        breaker::Breaker,
        budget::Budget,
        evidence::{Evidence, SilentRoutes},
        hedge::HedgeAllowance,
        latency::Latency,
        pace::Pace,
    },
    wait::Gate,
};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

const MOST_IDLE: usize = 2000;

#[derive(Default)]
pub struct Dependency {
    pub name: String,
    /// Never borrowed across an await or a call into the app.
    pub state: RefCell<State>,
    pub bulkhead: Gate,
    /// The requests in flight, where there are tokens.
    pub flying: Gate,
    /// Counts the calls that hold a slot and wait for `token()`.
    pub awaiting_token: Gate,
    /// Lets one call at a time wait for the rate limit, so that they go in order.
    pub turnstile: Gate,
    /// Counts the writes that wait behind an older one to their URL.
    pub lined_up: Gate,
    /// Counts the calls that wait for a connection.
    pub held_back: Gate,
    /// The connections of this dependency, while it is not known to hang.
    pub of_dependency: Gate,
    /// Of an origin: all its connections, and those of its dependencies that hang.
    pub of_origin: Gate,
    pub of_hanging: Gate,
    last_used: Cell<u64>,
}

#[derive(Default)]
pub struct State {
    pub breaker: Breaker,
    pub evidence: Evidence,
    /// Successes that the other tabs have not been told of.
    pub untold_successes: u32,
    pub pace: Pace,
    pub latency: Latency,
    pub hedges: HedgeAllowance,
    pub counts: Counts,
    pub sightings: Sightings,
    pub in_flight: u32,
    pub last_attempt_failed: bool,
    pub is_hanging: bool,
    /// Of an origin.
    pub budget: Budget,
    /// Of an origin.
    pub silent_routes: SilentRoutes,
    /// Of an origin: whether it is on HTTP/1.1, and when that was looked up.
    pub has_few_connections: Option<(bool, Millis)>,
}

pub struct Dependencies {
    clock: Rc<dyn Clock>,
    by_name: RefCell<Table<Rc<Dependency>>>,
    uses: Cell<u64>,
}

impl Dependency {
    pub fn is_in_black_hole(&self) -> bool {
        let state = self.state.borrow();
        state.is_hanging && !state.breaker.is_closed()
    }

    pub fn gauges(&self, now: Millis) -> Gauges {
        let state = self.state.borrow();
        let latency = &state.latency;
        let percentiles = || {
            Some(Percentiles {
                p50: latency.percentile(50)?,
                p95: latency.percentile(95)?,
                p99: latency.percentile(99)?,
            })
        };
        Gauges {
            breaker: state.breaker.state(),
            retry_after: state.breaker.refusal(now).and_then(|refusal| refusal.retry_after()),
            paused_for: state.pace.paused_for(now),
            in_flight: state.in_flight,
            queued: self.bulkhead.waiting()
                + self.flying.waiting()
                + self.turnstile.waiting()
                + self.turnstile.held()
                + self.lined_up.held()
                + self.held_back.held(),
            latency: percentiles(),
        }
    }
}

impl Dependencies {
    pub fn new(clock: Rc<dyn Clock>) -> Self {
        Self { clock, by_name: RefCell::default(), uses: Cell::default() }
    }

    pub fn get(&self, name: &str) -> Rc<Dependency> {
        let known = self.by_name.borrow().get(name).cloned();
        let dependency = known.unwrap_or_else(|| self.add(name));
        self.uses.set(self.uses.get() + 1);
        dependency.last_used.set(self.uses.get());
        dependency
    }

    pub fn all(&self) -> Vec<Rc<Dependency>> {
        self.by_name.borrow().iter().map(|(_, dependency)| dependency.clone()).collect()
    }

    fn add(&self, name: &str) -> Rc<Dependency> {
        let mut by_name = self.by_name.borrow_mut();
        while by_name.len() >= MOST_IDLE
            && let Some(oldest) = first_to_forget(&by_name, self.clock.now())
        {
            by_name.remove(&oldest.name);
        }
        let dependency = Rc::new(Dependency { name: name.to_owned(), ..Dependency::default() });
        by_name.insert(name, dependency.clone());
        dependency
    }
}

/// The least recently used, but last of all one that holds calls back. Never one that is in use or isolated.
fn first_to_forget(by_name: &Table<Rc<Dependency>>, now: Millis) -> Option<Rc<Dependency>> {
    let all = by_name.iter().map(|(_, dependency)| dependency);
    let idle = all.filter(|own| Rc::strong_count(own) == 1 && !own.state.borrow().breaker.is_isolated());
    let worth = |dependency: &&Rc<Dependency>| {
        let state = dependency.state.borrow();
        (state.pace.is_in_force(now) || state.breaker.refusal(now).is_some(), dependency.last_used.get())
    };
    idle.min_by_key(worth).cloned()
}
