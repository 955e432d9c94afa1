//! The whole system under random policies, faults and interleavings.
//!
//! `SEEDS` sets how many runs there are, and `FIRST_SEED` where they start. With `SEEDS=1` a failure prints its story.

mod faults;
mod invariants;
mod policies;
mod run;

use crate::seeds::for_each_seed;

#[test]
fn the_promises_hold_whatever_happens() {
    for_each_seed(2000, |seed| {
        let run = run::Run::play(seed);
        invariants::check(&run);
        run.recover_and_close();
    });
}
