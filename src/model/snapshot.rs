//! The metrics of one dependency.

use super::time::Millis;
use serde::{Serialize, Serializer};

/// Running totals. They are floats because JavaScript's counts are, and these never wrap.
#[derive(Clone, Default, Serialize)]
pub struct Counts {
    pub calls: f64,
    pub attempts: f64,
    pub retries: f64,
    pub hedges: f64,
    pub degraded: f64,
    #[serde(serialize_with = "as_object")]
    pub failures: Vec<(&'static str, f64)>,
}

/// The present state. Its fields and those of the [`Counts`] make one object.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Gauges {
    pub breaker: &'static str,
    pub retry_after: Option<Millis>,
    pub paused_for: Option<Millis>,
    pub in_flight: u32,
    pub queued: u32,
    pub latency: Option<Percentiles>,
}

#[derive(Serialize)]
pub struct Percentiles {
    pub p50: Millis,
    pub p95: Millis,
    pub p99: Millis,
}

impl Counts {
    pub fn add_failure(&mut self, code: &'static str) {
        match self.failures.iter_mut().find(|(known, _)| *known == code) {
            Some((_, count)) => *count += 1.0,
            None => self.failures.push((code, 1.0)),
        }
    }
}

fn as_object<S: Serializer>(counts: &[(&'static str, f64)], serializer: S) -> Result<S::Ok, S::Error> {
    use serde::ser::SerializeStruct;
    let mut object = serializer.serialize_struct("Failures", counts.len())?;
    for (code, count) in counts {
        object.serialize_field(code, count)?;
    }
    object.end()
}
