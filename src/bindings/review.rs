//! The review, on the platform's URL parser.

use crate::{
    browser::{
        BrowserPlatform,
        value::{thrown, to_js, wrap},
    },
    host::Platform,
    review::{self, Live, Sighting},
};
use wasm_bindgen::prelude::*;

/// With a `snapshot`, the other two are what the client's `sightings()` and `hearsBreaker()` gave.
#[wasm_bindgen]
pub fn review(
    config: JsValue,
    options: JsValue,
    snapshot: JsValue,
    sightings: &str,
    hears_breaker: bool,
) -> Result<JsValue, JsValue> {
    let sightings = sightings.lines().filter_map(|line| line.split_once(' '));
    let sightings = sightings.map(|(method, route)| Sighting { method: method.into(), route: route.into() }).collect();
    let live = (!snapshot.is_undefined()).then(|| Live { sightings, hears_breaker, snapshot: wrap(snapshot) });
    let resolve = |reference: &str| BrowserPlatform::default().resolve(reference);
    match review::review(&wrap(config), &wrap(options), live.as_ref(), &resolve) {
        Ok(review) => Ok(to_js(&review)),
        Err(mistake) => Err(thrown(mistake)),
    }
}
