//! What the clock does to one call whose server takes requests and never answers.

use super::calls::{Call, Substitute};
use crate::{model::time::Millis, policy::plan::FALLBACK_TIME};

/// Past this many attempts a count says no more than "a great many".
const MOST_COUNTED: u32 = 10_000;

pub struct Hang {
    /// Attempts sent, if the breaker and the retry budget allow them all.
    pub attempts: u32,
    /// Until the call fails. Infinity if it never does.
    pub until_failure: Millis,
    /// The most that fallbacks may add to that.
    pub for_fallbacks: Millis,
}

impl Hang {
    pub fn of(call: &Call) -> Self {
        let (total, attempt) = (call.plan.total.length, call.plan.attempt);
        // After a default limit has passed once, the next attempt gets all the time that is left.
        let most = if attempt.is_default { 2 } else { u32::MAX };
        let (attempts, last_ends) = fitting(call, attempt.length, most);
        // So does the last attempt of any call, unless its own limit is the only one.
        let until_failure = if total.is_finite() || attempt.is_default { total } else { last_ends };
        let may_wait = |substitute: &&Substitute| matches!(substitute, Substitute::Url(_) | Substitute::Function);
        let for_fallbacks = call.substitutes.iter().take_while(may_wait).count() as f64 * FALLBACK_TIME;
        Self { attempts, until_failure, for_fallbacks }
    }

    pub fn longest_wait(&self) -> Millis {
        self.until_failure + self.for_fallbacks
    }
}

/// Whether the waits between its attempts alone outlast the deadline. If so, how many attempts there is time for.
pub fn attempts_cut_by_backoff(call: &Call) -> Option<u32> {
    Some(fitting(call, 0.0, u32::MAX).0).filter(|count| *count < call.most_attempts().min(MOST_COUNTED))
}

/// How many attempts of this length start before the deadline, with the longest backoffs, and when the last ends.
fn fitting(call: &Call, each: Millis, most: u32) -> (u32, Millis) {
    let (mut count, mut ends) = (1, each);
    while count < call.most_attempts().min(most) {
        let next_starts = ends + call.plan.retry.backoff(count - 1, 1.0);
        if next_starts >= call.plan.total.length || next_starts.is_nan() {
            break;
        }
        if count == MOST_COUNTED {
            return (count, Millis::INFINITY);
        }
        (count, ends) = (count + 1, next_starts + each);
    }
    (count, ends)
}
