//! What each wasm module exports to the package's TypeScript.

/// Smaller and quicker than the default allocator.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[cfg(feature = "chaos")]
mod chaos;
#[cfg(feature = "client")]
mod client;
#[cfg(feature = "client")]
mod delivery;
#[cfg(feature = "outbox")]
mod outbox;
#[cfg(feature = "review")]
mod review;
