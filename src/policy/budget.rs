//! Retry while retries help: failed ones spend from an allowance, and successes refill it.

use crate::model::time::{Millis, SECOND};

const ALLOWANCE: f64 = 10.0;
/// Enough for full retries until nearly half of all requests fail.
const EARNED_BY_SUCCESS: f64 = 0.4;
/// An app that calls rarely must not be left without retries by an outage long past.
const TIME_TO_REGAIN_ONE: Millis = 30.0 * SECOND;

#[derive(Default)]
pub struct Budget {
    spent: f64,
    last_spent_at: Millis,
}

impl Budget {
    pub fn allows_retry(&self, now: Millis) -> bool {
        self.spent_by(now) <= ALLOWANCE - 1.0
    }

    pub fn record_success(&mut self) {
        self.spent = (self.spent - EARNED_BY_SUCCESS).max(0.0);
    }

    pub fn record_failed_retry(&mut self, now: Millis) {
        self.spent = (self.spent_by(now) + 1.0).min(ALLOWANCE);
        self.last_spent_at = now;
    }

    fn spent_by(&self, now: Millis) -> f64 {
        (self.spent - (now - self.last_spent_at) / TIME_TO_REGAIN_ONE).max(0.0)
    }
}
