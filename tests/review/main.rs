//! The review of a configuration, and whether the real pipeline bears it out.

#![cfg(all(feature = "review", not(target_arch = "wasm32")))]

#[allow(dead_code, unused_imports, reason = "the pipeline's tests use the rest")]
#[path = "../simulator/mod.rs"]
mod simulator;

mod cascade;
mod gaps;
mod rows;

use resilient_fetch::{model::url::Url, review::Review};
use serde_json::json;
use simulator::{Json, value};

/// As on the command line, where there is no page.
fn try_review(config: Json, options: Json) -> Result<Review, String> {
    let resolve = |reference: &str| Some(Url::new(url::Url::parse(reference).ok()?.into()));
    resilient_fetch::review::review(&value(config), &value(options), None, &resolve).map_err(|wrong| wrong.message())
}

fn review(config: Json) -> Review {
    try_review(config, json!({})).unwrap()
}

fn of_rule(key: &str, policy: Json) -> Review {
    review(json!({ "endpoints": { key: policy } }))
}
