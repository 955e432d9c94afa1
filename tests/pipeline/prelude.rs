pub use crate::simulator::*;
pub use resilient_fetch::{
    host::Upload,
    model::time::{DAY, HOUR, MINUTE, SECOND},
};
pub use serde_json::json;
use std::rc::Rc;

/// A new world with one tab, whose calls all have this policy.
pub fn with_policy(policy: Json) -> (Rc<World>, Tab) {
    open(json!({ "defaults": policy }))
}

pub fn gists(calls: &[Handle]) -> Vec<String> {
    calls.iter().map(|call| call.end().gist).collect()
}
