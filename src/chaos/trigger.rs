//! When a fault strikes: by count, by chance, or both.

use crate::model::options::{Fault, Mistake};
use fastrand::Rng;

pub struct Trigger {
    to_skip: u32,
    /// `None` means without end.
    left: Option<u32>,
    probability: f64,
    /// Each fault has its own, so that traffic to one endpoint does not change what another meets.
    random: Rng,
}

impl Trigger {
    /// `key` and `place` say where the fault was written, which keeps unseeded faults from striking in step.
    pub fn new(fault: &Fault, key: &str, place: usize) -> Result<Self, Mistake> {
        if fault.seed.is_some() && fault.probability.is_none() {
            return Err(Mistake::new("has no effect without probability").under("seed"));
        }
        let by_place = || key.bytes().fold(place as u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
        Ok(Self {
            to_skip: fault.skip.map_or(0, |skip| skip.0),
            left: fault.times.map(|times| times.0),
            probability: fault.probability.map_or(1.0, |share| share.0),
            random: Rng::with_seed(fault.seed.map_or_else(by_place, |seed| seed.0.into())),
        })
    }

    pub fn fires(&mut self) -> bool {
        if self.to_skip > 0 {
            self.to_skip -= 1;
            return false;
        }
        let fires = self.left != Some(0) && self.random.f64() < self.probability;
        self.left = self.left.map(|left| left - u32::from(fires));
        fires
    }
}
