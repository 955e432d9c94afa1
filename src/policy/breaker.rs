//! The circuit breaker's states: closed, open, and half-open with one probe.

use super::plan::BreakerPlan;
use crate::model::{
    failure::Failure,
    time::{MINUTE, Millis},
};

/// Jitter only shortens the cool-down, by up to this share.
const JITTER: f64 = 0.3;
/// An outage that nobody has probed for this long is forgotten, so a returning user's first calls all go out.
const LAPSE: Millis = MINUTE;
/// Two tabs' clocks agree only this closely.
const CLOCK_SLACK: Millis = 5.0;

#[derive(Clone, Copy)]
pub struct Outage {
    pub since: Millis,
    pub until: Millis,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Closed,
    Open(Outage),
    HalfOpen {
        outage: Outage,
        probing: bool,
    },
    Isolated,
}

#[derive(Default)]
pub struct Breaker {
    state: State,
    /// Goes up at each change of state, so that results from before it can be told apart.
    epoch: u32,
    changed_at: Option<Millis>,
}

/// Leave to send one attempt.
#[derive(Clone, Copy)]
pub struct Ticket {
    epoch: u32,
    pub is_probe: bool,
}

impl Breaker {
    pub fn state(&self) -> &'static str {
        match self.state {
            State::Closed => "closed",
            State::Open(_) | State::Isolated => "open",
            State::HalfOpen { .. } => "half-open",
        }
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.state, State::Closed)
    }

    pub fn is_isolated(&self) -> bool {
        matches!(self.state, State::Isolated)
    }

    pub fn outage(&self) -> Option<Outage> {
        match self.state {
            State::Open(outage) | State::HalfOpen { outage, .. } => Some(outage),
            State::Closed | State::Isolated => None,
        }
    }

    pub fn changed_at(&self) -> Option<Millis> {
        self.changed_at
    }

    /// Why an attempt at this time would be refused, as things stand.
    pub fn refusal(&self, time: Millis) -> Option<Failure> {
        match self.state {
            State::Isolated => Some(Failure::Isolated),
            State::Open(outage) if time < outage.until => {
                Some(Failure::CircuitOpen { retry_after: outage.until - time })
            }
            State::HalfOpen { probing: true, .. } => Some(Failure::CircuitOpen { retry_after: 0.0 }),
            _ => None,
        }
    }

    /// Makes the changes that time alone brings.
    pub fn advance(&mut self, now: Millis) {
        match self.state {
            State::Open(outage) | State::HalfOpen { outage, probing: false } if now >= outage.until + LAPSE => {
                self.close(outage.until);
            }
            State::Open(outage) if now >= outage.until => self.state = State::HalfOpen { outage, probing: false },
            _ => {}
        }
    }

    pub fn admit(&mut self, now: Millis) -> Result<Ticket, Failure> {
        self.advance(now);
        if let Some(refusal) = self.refusal(now) {
            return Err(refusal);
        }
        if let State::HalfOpen { probing, .. } = &mut self.state {
            *probing = true;
        }
        Ok(Ticket { epoch: self.epoch, is_probe: !self.is_closed() })
    }

    /// Whether the state is still the one in which the ticket was given.
    pub fn honours(&self, ticket: Ticket) -> bool {
        ticket.epoch == self.epoch
    }

    /// Frees the turn of a probe that decided nothing. Its ticket is then void.
    pub fn release(&mut self, ticket: Ticket) {
        if self.honours(ticket)
            && let State::HalfOpen { probing, .. } = &mut self.state
        {
            *probing = false;
            self.epoch = self.epoch.wrapping_add(1);
        }
    }

    pub fn open(&mut self, plan: &BreakerPlan, now: Millis, random: f64) {
        let since = self.outage().map_or(now, |outage| outage.since);
        let cool_down = ((now - since) / 4.0).max(plan.cool_down).min(plan.max_cool_down);
        self.change(State::Open(Outage { since, until: now + cool_down * (1.0 - JITTER * random) }), now);
    }

    pub fn close(&mut self, now: Millis) {
        self.change(State::Closed, now);
    }

    pub fn isolate(&mut self, now: Millis) {
        self.change(State::Isolated, now);
    }

    pub fn end_cool_down(&mut self, now: Millis) {
        if let State::Open(outage) = &mut self.state {
            outage.until = outage.until.min(now);
        }
    }

    /// Takes on the state that another tab entered at `at`, unless this tab knows better.
    pub fn adopt(&mut self, theirs: Option<Outage>, at: Millis) {
        let is_outdated = self.changed_at.is_some_and(|own| at < own - CLOCK_SLACK);
        let is_known = match (self.outage(), theirs) {
            (Some(own), Some(theirs)) => (own.until - theirs.until).abs() <= CLOCK_SLACK,
            (own, theirs) => own.is_none() && theirs.is_none(),
        };
        if !is_outdated && !is_known && !self.is_isolated() {
            self.change(theirs.map_or(State::Closed, State::Open), at);
        }
    }

    fn change(&mut self, state: State, at: Millis) {
        *self = Self { state, epoch: self.epoch.wrapping_add(1), changed_at: Some(at) };
    }
}
