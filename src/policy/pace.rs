//! When the next request may go: after the server's pause, and within the app's own rate limit.

use super::plan::RateLimitPlan;
use crate::model::time::{MINUTE, Millis, SECOND};
use std::collections::VecDeque;

/// One absurd header must not lock a user out.
pub const LONGEST_PAUSE: Millis = 5.0 * MINUTE;
const WIDEST_SPREAD: Millis = 5.0 * SECOND;

#[derive(Default)]
pub struct Pace {
    paused_until: Millis,
    pause_length: Millis,
    /// The latest requests under a rate limit, oldest first.
    sent: VecDeque<Millis>,
    /// The rules that share a dependency may each have a span of their own.
    longest_span: Millis,
}

impl Pace {
    /// Returns the length of the pause, if that ends later than the one in force.
    pub fn pause(&mut self, length: Millis, now: Millis) -> Option<Millis> {
        let length = length.min(LONGEST_PAUSE);
        (length > 0.0 && now + length > self.paused_until).then(|| {
            (self.paused_until, self.pause_length) = (now + length, length);
            length
        })
    }

    /// What is left of the pause.
    pub fn paused_for(&self, now: Millis) -> Option<Millis> {
        (now < self.paused_until).then_some(self.paused_until - now)
    }

    /// Whether a pause is on, or a request still counts against a rate limit.
    pub fn is_in_force(&self, now: Millis) -> bool {
        self.paused_for(now).is_some() || self.sent.back().is_some_and(|sent| now < sent + self.longest_span)
    }

    pub fn pause_length(&self) -> Millis {
        self.pause_length
    }

    /// The wait for a turn under the limit, with `ahead` calls due to go first.
    pub fn wait_for_turn(&self, limit: &RateLimitPlan, ahead: u32, now: Millis) -> Millis {
        let (rounds, place) = (ahead / limit.calls.max(1), ahead % limit.calls.max(1));
        let blocking = self.sent.len().checked_sub((limit.calls - place) as usize).and_then(|at| self.sent.get(at));
        blocking.map_or(0.0, |sent| (sent + limit.per - now).max(0.0)) + f64::from(rounds) * limit.per
    }

    pub fn record_send(&mut self, limit: &RateLimitPlan, now: Millis) {
        self.longest_span = self.longest_span.max(limit.per);
        while self.sent.front().is_some_and(|sent| sent + self.longest_span <= now) {
            self.sent.pop_front();
        }
        self.sent.push_back(now);
    }
}

/// An extra wait after a pause, so that those who waited do not all return at once. `room` is the time they can spare.
pub fn spread(pause_length: Millis, room: Millis, random: f64) -> Millis {
    (pause_length / 4.0).min(WIDEST_SPREAD).min(room / 2.0).max(0.0) * random
}
