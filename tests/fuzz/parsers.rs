//! Runs the fuzz target that `PARSER` names. The targets are in tests/pipeline/parsers/fuzz.rs.

#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../pipeline/parsers/mod.rs"]
mod parsers;
#[path = "../pipeline/prelude.rs"]
mod prelude;
#[path = "../simulator/seeds.rs"]
mod seeds;
#[path = "../simulator/mod.rs"]
mod simulator;

use parsers::fuzz::{TARGETS, Target};
use std::sync::LazyLock;

static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("PARSER").unwrap_or_default();
    let names: Vec<_> = TARGETS.iter().map(|(name, _)| name).collect();
    TARGETS.iter().find(|(own, _)| *own == name).unwrap_or_else(|| panic!("PARSER must be one of {names:?}")).1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = CHOSEN(&mut arbitrary::Unstructured::new(bytes));
});
