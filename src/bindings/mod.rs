//! What each wasm module exports to the package's TypeScript.

#[cfg(feature = "client")]
mod client;
#[cfg(feature = "client")]
mod delivery;
