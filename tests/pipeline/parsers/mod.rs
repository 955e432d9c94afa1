//! Seeded properties of the parsers: right on what is well formed, and calm on anything else.

mod durations;
pub mod fuzz;
mod options;
mod patterns;
mod rate_limit_headers;
mod records;
mod samples;

use crate::{prelude::*, seeds::pick};
use fastrand::Rng;

fn for_each_rng(test: impl Fn(&mut Rng)) {
    crate::seeds::for_each_seed(5000, |seed| test(&mut Rng::with_seed(seed)));
}

/// Text that is nearly right more often than chance would make it.
fn noise(rng: &mut Rng, pieces: &[&str]) -> String {
    let huge = "9".repeat(400);
    let odd = ["", " ", "\t", "\0", "é", "😀", "%", "%ff", ".", "-", "0", "7", "\"", &huge];
    (0..rng.u8(..8)).map(|_| if rng.u8(..3) == 0 { pick(rng, &odd) } else { pick(rng, pieces) }).collect()
}

/// Replaces one value, at any depth, with one of any type.
fn damage(rng: &mut Rng, json: &mut Json) {
    let part = match json {
        Json::Object(fields) if !fields.is_empty() => {
            Some(rng.usize(..fields.len())).and_then(|at| fields.values_mut().nth(at))
        }
        Json::Array(items) if !items.is_empty() => Some(rng.usize(..items.len())).and_then(|at| items.get_mut(at)),
        _ => None,
    };
    match part.filter(|_| rng.u8(..8) > 0) {
        Some(part) => damage(rng, part),
        None => {
            let text = noise(rng, &["/a", "5s", "GET "]);
            let others =
                json!([null, true, false, -1, 0, 1e-300, 0.5, 3, 1e308, -1e308, [], [[]], {}, { "x": 1 }, text]);
            *json = pick(rng, others.as_array().unwrap());
        }
    }
}
