//! The options that users write. Each is declared once, and that gives its reader, its merging and its TypeScript.

#[macro_use]
mod setting;
mod config;
mod fallback;
mod fault;
mod outbox;
mod policy;
mod review;
mod scalars;
mod switch;

pub use config::*;
pub use fallback::*;
pub use fault::*;
pub use outbox::*;
pub use policy::*;
pub use review::*;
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
        OutboxOptions::declaration(),
    ]
    .join("\n")
}

#[cfg(not(target_arch = "wasm32"))]
pub fn review_typescript() -> String {
    [DURATION_IMPORT, &ReviewOptions::declaration()].join("\n")
}

#[cfg(not(target_arch = "wasm32"))]
pub fn chaos_typescript() -> String {
    [DURATION_IMPORT, &Fault::declaration(), &ChaosOptions::declaration()].join("\n")
}

#[cfg(not(target_arch = "wasm32"))]
const DURATION_IMPORT: &str = "import type { Duration } from '../values.js';\n";
