//! Which statuses are worth another attempt, and how long to wait first.

use super::plan::RetryPlan;
use crate::model::time::Millis;

/// Statuses that say "not now" and not "no".
pub fn is_passing(status: u16) -> bool {
    matches!(status, 408 | 429 | 500 | 502 | 503 | 504)
}

impl RetryPlan {
    pub fn covers(&self, status: u16) -> bool {
        self.statuses.as_ref().map_or_else(|| is_passing(status), |statuses| statuses.0.contains(&status))
    }

    /// The wait before a retry, when `earlier` retries have been made.
    pub fn backoff(&self, earlier: u32, random: f64) -> Millis {
        let doubled = self.base_delay * f64::from(1u32 << earlier.min(31));
        let centre = doubled.min(self.max_delay);
        // The range is cut at the cap, not the result: else half of all clients would wait exactly `max_delay`.
        let (shortest, longest) = (centre * (1.0 - self.jitter), (centre * (1.0 + self.jitter)).min(self.max_delay));
        shortest + (longest - shortest) * random
    }
}
