//! The latency of a dependency's most recent answers.

use crate::model::time::Millis;
use std::collections::VecDeque;

const SAMPLES: usize = 100;

#[derive(Default)]
pub struct Latency {
    by_age: VecDeque<Millis>,
    by_length: Vec<Millis>,
}

impl Latency {
    pub fn record(&mut self, latency: Millis) {
        if self.by_age.len() == SAMPLES
            && let Some(oldest) = self.by_age.pop_front()
        {
            self.by_length.remove(self.rank(oldest));
        }
        self.by_age.push_back(latency);
        self.by_length.insert(self.rank(latency), latency);
    }

    pub fn samples(&self) -> usize {
        self.by_age.len()
    }

    pub fn percentile(&self, percent: usize) -> Option<Millis> {
        self.by_length.get((self.samples() * percent).div_ceil(100).saturating_sub(1)).copied()
    }

    fn rank(&self, latency: Millis) -> usize {
        self.by_length.partition_point(|other| *other < latency)
    }
}
