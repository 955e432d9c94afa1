//! Tells a dead server from a flaky one. It says when to trip; the breaker says what follows.

use super::plan::BreakerPlan;
use crate::model::time::{MINUTE, Millis};
use std::collections::VecDeque;

pub const SHORTEST_RUN: u32 = 5;
const LONGEST_RUN: u32 = 30;
/// A run counts as an outage once chance explains it less often than this.
const ODDS_OF_CHANCE: f64 = 1e-5;
/// The background failure rate reflects roughly this many attempts.
const MEMORY: f64 = 100.0;
/// Evidence older than this says nothing about the server now.
const SHELF_LIFE: Millis = 5.0 * MINUTE;
const BUCKETS: f64 = 10.0;

#[derive(Default)]
pub struct Evidence {
    run: u32,
    /// Counts only runs that ended in a success, so that an outage does not pass for flakiness.
    background: Tally,
    window: VecDeque<(Millis, Tally)>,
    last_seen: Millis,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    attempts: f64,
    failures: f64,
}

impl Evidence {
    pub fn run(&self) -> u32 {
        self.run
    }

    /// Adds an attempt of this tab's.
    pub fn record(&mut self, failed: bool, plan: &BreakerPlan, now: Millis) {
        self.pool(u32::from(!failed), failed, now);
        while self.window.front().is_some_and(|(start, _)| now - start >= plan.window) {
            self.window.pop_front();
        }
        if self.window.back().is_none_or(|(start, _)| now - start >= plan.window / BUCKETS) {
            self.window.push_back((now, Tally::default()));
        }
        if let Some((_, bucket)) = self.window.back_mut() {
            bucket.attempts += 1.0;
            bucket.failures += f64::from(u8::from(failed));
        }
    }

    /// Adds some successes and then perhaps a failure, from any tab. Other tabs report no successes while all is
    /// well, so their attempts would skew the window's rate and stay out of it.
    pub fn pool(&mut self, successes: u32, failed: bool, now: Millis) {
        if now - self.last_seen > SHELF_LIFE {
            (self.run, self.background) = (0, Tally::default());
        }
        self.last_seen = now;
        if successes > 0 {
            let failures = f64::from(std::mem::take(&mut self.run));
            let attempts = failures + f64::from(successes);
            let kept = MEMORY / (MEMORY + attempts);
            self.background.attempts = (self.background.attempts + attempts) * kept;
            self.background.failures = (self.background.failures + failures) * kept;
        }
        self.run = self.run.saturating_add(failed.into());
    }

    /// Whether the breaker should open, given `further` failures on top of those seen.
    pub fn shows_outage(&self, plan: &BreakerPlan, further: u32) -> bool {
        let mut seen = Tally { attempts: further.into(), failures: further.into() };
        for (_, bucket) in &self.window {
            seen.attempts += bucket.attempts;
            seen.failures += bucket.failures;
        }
        let rate_is_high = seen.attempts >= plan.min_calls.into() && seen.failures / seen.attempts >= plan.failure_rate;
        rate_is_high || self.run.saturating_add(further) >= plan.failures.unwrap_or_else(|| self.run_beyond_chance())
    }

    pub fn run_beyond_chance(&self) -> u32 {
        // One failure more than was seen: a rate guessed too low from a few attempts would cut a flaky server off.
        let Tally { attempts, failures } = self.background;
        let rate = if failures < 0.5 { 0.0 } else { (failures + 1.0) / (attempts + 2.0) };
        let (mut length, mut odds) = (0, 1.0);
        while length < SHORTEST_RUN || odds >= ODDS_OF_CHANCE && length < LONGEST_RUN {
            (length, odds) = (length + 1, odds * rate);
        }
        length
    }

    /// Starts afresh after a change of state, but remembers how flaky the server is.
    pub fn clear(&mut self) {
        self.run = 0;
        self.window.clear();
    }
}

/// The routes of one origin that got no answer, with no answer on any route between.
#[derive(Default)]
pub struct SilentRoutes(Vec<String>);

impl SilentRoutes {
    pub const NEEDED: usize = 5;

    pub fn add(&mut self, route: &str) {
        if self.0.len() < Self::NEEDED && !self.has(route) {
            self.0.push(route.to_owned());
        }
    }

    /// Whether, with this route, there are too many for one broken endpoint to explain.
    pub fn are_many_with(&self, route: &str) -> bool {
        self.0.len() + usize::from(!self.has(route)) >= Self::NEEDED
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn has(&self, route: &str) -> bool {
        self.0.iter().any(|known| known == route)
    }
}
