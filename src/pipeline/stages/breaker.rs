//! Asks the breakers of a call's dependency and origin for leave to send, and tells them how it went.

use super::refuse;
use crate::{
    host::Lock,
    model::{
        failure::Failure,
        message::Message,
        time::{Millis, SECOND},
    },
    pipeline::{Call, dependency::Dependency},
    policy::{breaker::Ticket, plan::BreakerPlan},
};
use futures_lite::future::pending;
use std::{cell::Cell, rc::Rc};

/// Other tabs learn the background failure rate from these, and it looks no further back.
const MOST_UNTOLD: u32 = 100;
const SHORTEST_PROBE: Millis = 5.0 * SECOND;
const LONGEST_PROBE: Millis = 30.0 * SECOND;

/// What an attempt shows about the server.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// It answered, if only with a 4xx.
    Working,
    /// The route is broken, but the host is up.
    Broken,
    /// No answer, or only a gateway's.
    Silent,
}

/// Leave to send one attempt. Dropping it with no verdict decides nothing and frees a probe's turn.
pub struct Permit<'a> {
    call: &'a Call,
    passes: [Option<Pass<'a>>; 2],
}

struct Pass<'a> {
    unit: &'a Dependency,
    is_origin: bool,
    ticket: Ticket,
    lock: Cell<Option<Lock>>,
    /// Of a probe that has lapsed: when the outage began.
    lapsed_in: Cell<Option<Millis>>,
}

/// The breakers over a call. With `breaker: false` only isolation, the app's own order, is obeyed.
fn breakers(call: &Call) -> [Option<&Dependency>; 2] {
    let has_origin = !call.is_fallback && !Rc::ptr_eq(&call.dependency, &call.origin);
    [Some(&*call.dependency), has_origin.then_some(&*call.origin)]
        .map(|unit| unit.filter(|unit| call.plan.breaker.is_some() || unit.state.borrow().breaker.is_isolated()))
}

pub fn refusal(call: &Call, time: Millis) -> Option<Failure> {
    breakers(call).into_iter().find_map(|unit| unit?.state.borrow().breaker.refusal(time))
}

/// Refuses before any wait what would be refused after it.
pub fn check(call: &Call) -> Result<(), Failure> {
    refusal(call, call.now()).map_or(Ok(()), |failure| Err(refuse(call, failure)))
}

pub async fn admit(call: &Call) -> Result<Permit<'_>, Failure> {
    let (now, mut permit) = (call.now(), Permit { call, passes: [None, None] });
    for (index, (pass, unit)) in permit.passes.iter_mut().zip(breakers(call)).enumerate() {
        let Some(unit) = unit else { continue };
        if !unit.state.borrow().breaker.is_closed() {
            call.client.update_breaker(unit, &mut |breaker| breaker.advance(now));
        }
        let admission = unit.state.borrow_mut().breaker.admit(now);
        let ticket = admission.map_err(|failure| refuse(call, failure))?;
        *pass = Some(Pass { unit, is_origin: index == 1, ticket, lock: Cell::new(None), lapsed_in: Cell::new(None) });
    }
    if permit.is_probe() {
        Box::pin(permit.take_locks()).await?;
    }
    Ok(permit)
}

impl Permit<'_> {
    pub fn is_probe(&self) -> bool {
        self.passes.iter().flatten().any(|pass| pass.ticket.is_probe)
    }

    /// Whether silence from this attempt would open a breaker.
    pub fn would_open(&self) -> bool {
        let would_open = |pass: &Pass, plan| pass.ticket.is_probe || pass.shows_outage(self.call, plan, 1);
        self.call
            .plan
            .breaker
            .as_ref()
            .is_some_and(|plan| self.passes.iter().flatten().any(|pass| would_open(pass, plan)))
    }

    pub fn settle(&self, verdict: Verdict) {
        let Some(plan) = &self.call.plan.breaker else { return };
        for pass in self.passes.iter().flatten() {
            let ends_outage = verdict == Verdict::Working
                && pass
                    .lapsed_in
                    .get()
                    .is_some_and(|since| pass.outage_began().is_some_and(|began| began <= since + SECOND));
            if ends_outage || pass.is_honoured() {
                pass.settle(self.call, plan, verdict);
            }
        }
    }

    /// Never ends. A probe that hangs, uploads or long-polls must not keep a healthy server refused, so in time it
    /// makes way for another, and counts as failed unless the device is offline. Its request goes on, and a late
    /// success still closes the breaker.
    pub async fn lapse<T>(&self) -> T {
        let call = self.call;
        if let Some(plan) = call.plan.breaker.as_ref().filter(|_| self.is_probe()) {
            let probes = || self.passes.iter().flatten().filter(|pass| pass.ticket.is_probe);
            let own = if probes().any(|pass| pass.is_origin) { 0.0 } else { call.plan.attempt.length / 2.0 };
            call.clock().sleep_until(call.now() + own.clamp(SHORTEST_PROBE, LONGEST_PROBE)).await;
            for pass in probes().filter(|pass| pass.is_honoured()) {
                pass.lapsed_in.set(pass.outage_began());
                if call.client.host.platform.is_offline() {
                    pass.give_up_turn();
                } else {
                    pass.settle(call, plan, Verdict::Silent);
                }
            }
        }
        pending().await
    }

    /// Makes the probe the only one across tabs.
    async fn take_locks(&self) -> Result<(), Failure> {
        let call = self.call;
        let taken = || refuse(call, Failure::CircuitOpen { retry_after: 0.0 });
        for pass in self.passes.iter().flatten().filter(|pass| pass.ticket.is_probe) {
            let lock = call.client.lock(&["probe ", &pass.unit.name].concat(), false).await;
            pass.lock.set(Some(lock.ok_or_else(taken)?));
        }
        // Another tab's verdict may have come while the lock was being taken.
        let is_overruled = |pass: &Pass| !pass.is_honoured() && !pass.unit.state.borrow().breaker.is_closed();
        if self.passes.iter().flatten().any(is_overruled) { Err(taken()) } else { Ok(()) }
    }
}

impl Pass<'_> {
    fn is_honoured(&self) -> bool {
        self.unit.state.borrow().breaker.honours(self.ticket)
    }

    fn give_up_turn(&self) {
        self.unit.state.borrow_mut().breaker.release(self.ticket);
        self.lock.take();
    }

    fn outage_began(&self) -> Option<Millis> {
        self.unit.state.borrow().breaker.outage().map(|outage| outage.since)
    }

    fn settle(&self, call: &Call, plan: &BreakerPlan, verdict: Verdict) {
        let (client, now) = (&call.client, call.now());
        let failed = if self.is_origin { verdict == Verdict::Silent } else { verdict != Verdict::Working };
        if !self.ticket.is_probe {
            match verdict {
                Verdict::Broken if self.is_origin => {}
                _ if self.is_origin => self.record_for_origin(call, failed, now),
                _ => self.record(call, plan, failed, now),
            }
        }
        if failed && (self.ticket.is_probe || self.shows_outage(call, plan, 0)) {
            client.decide_breaker(self.unit, &mut |breaker| breaker.open(plan, now, call.random()));
        } else if self.ticket.is_probe {
            client.decide_breaker(self.unit, &mut |breaker| breaker.close(now));
        }
        if let Some(lock) = self.lock.take() {
            client.release_soon(lock);
        }
    }

    /// Tabs pool their runs. While all is well, they say nothing.
    fn record(&self, call: &Call, plan: &BreakerPlan, failed: bool, now: Millis) {
        let mut state = self.unit.state.borrow_mut();
        let is_news = failed || state.evidence.run() > 0;
        state.evidence.record(failed, plan, now);
        state.untold_successes = (state.untold_successes + u32::from(!failed)).min(MOST_UNTOLD);
        if is_news {
            let successes = std::mem::take(&mut state.untold_successes);
            drop(state);
            call.client.post(&Message::Tally { dependency: self.unit.name.clone(), successes, failed });
        }
    }

    fn record_for_origin(&self, call: &Call, failed: bool, now: Millis) {
        let mut state = self.unit.state.borrow_mut();
        state.evidence.pool(u32::from(!failed), failed, now);
        if state.evidence.run() <= 1 {
            state.silent_routes.clear();
        }
        if failed {
            state.silent_routes.add(&call.plan.route);
        }
    }

    fn shows_outage(&self, call: &Call, plan: &BreakerPlan, further: u32) -> bool {
        let state = self.unit.state.borrow();
        if !self.is_origin {
            return state.evidence.shows_outage(plan, further);
        }
        let run_needed = state.evidence.run_beyond_chance().max(plan.failures.unwrap_or(0));
        state.silent_routes.are_many_with(&call.plan.route)
            && state.evidence.run().saturating_add(further) >= run_needed
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.give_up_turn();
    }
}
