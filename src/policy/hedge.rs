//! When a second copy of a read is worth its load.

use super::latency::Latency;
use crate::model::time::Millis;

const SAMPLES_NEEDED: usize = 5;
const TIMES_TYPICAL: f64 = 2.5;
/// Below this, a delay is within the noise of a busy page.
pub const SHORTEST_DELAY: Millis = 10.0;
/// A median this far above the quickest answers is itself part of the slow tail.
const TAIL_GAP: f64 = 8.0;

const CALLS_PER_HEDGE: u32 = 10;
const MOST_SAVED_UP: u32 = 10 * CALLS_PER_HEDGE;

pub fn learned_delay(latency: &Latency) -> Option<Millis> {
    let (quick, median) = (latency.percentile(10)?.max(SHORTEST_DELAY), latency.percentile(50)?);
    let typical = if median > quick * TAIL_GAP { quick } else { median };
    (latency.samples() >= SAMPLES_NEEDED).then(|| (typical * TIMES_TYPICAL).max(SHORTEST_DELAY))
}

/// Ten calls earn one hedge.
pub struct HedgeAllowance(u32);

impl Default for HedgeAllowance {
    /// The first call may be hedged: it earns the last tenth itself.
    fn default() -> Self {
        Self(CALLS_PER_HEDGE - 1)
    }
}

impl HedgeAllowance {
    pub fn earn(&mut self) {
        self.0 = (self.0 + 1).min(MOST_SAVED_UP);
    }

    pub fn try_spend(&mut self) -> bool {
        self.0.checked_sub(CALLS_PER_HEDGE).map(|left| self.0 = left).is_some()
    }
}
