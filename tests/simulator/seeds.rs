//! Repeats a test over a range of seeds, and names the one that fails.

use std::panic::{AssertUnwindSafe, catch_unwind};

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

pub fn is_single_run() -> bool {
    setting("SEEDS") == Some(1)
}

pub fn for_each_seed(usual_count: u64, test: impl Fn(u64)) {
    let first = setting("FIRST_SEED").unwrap_or(0);
    for seed in first..first + setting("SEEDS").unwrap_or(usual_count) {
        let has_passed = catch_unwind(AssertUnwindSafe(|| test(seed))).is_ok();
        assert!(has_passed, "seed {seed} failed. To repeat it, run this test with FIRST_SEED={seed} SEEDS=1");
    }
}

pub fn pick<T: Clone>(rng: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}
