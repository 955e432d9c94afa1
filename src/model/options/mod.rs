//! The options that users write. Each is declared once, and that gives its reader, its merging and its TypeScript.

#[macro_use]
mod setting;
mod config;
mod fallback;
mod policy;
mod scalars;
mod switch;

pub use config::*;
pub use fallback::*;
pub use policy::*;
pub use scalars::*;
pub use setting::{Mistake, Setting};
pub use switch::*;

/// The TypeScript declarations of every option.
#[cfg(not(target_arch = "wasm32"))]
pub fn typescript() -> String {
    [
        "import type { Duration, Fallback, FetchFunction, RetryCondition, TokenSource, UserSource } from '../values.js';\n"
            .to_owned(),
        ClientConfig::declaration(),
        AuthOptions::declaration(),
        Policy::declaration(),
        TimeoutOptions::declaration(),
        RetryOptions::declaration(),
        IdempotencyKeyOptions::declaration(),
        BreakerOptions::declaration(),
        BulkheadOptions::declaration(),
        RateLimitOptions::declaration(),
        HedgeOptions::declaration(),
        StaleOptions::declaration(),
    ]
    .join("\n")
}
