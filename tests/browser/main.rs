//! The browser's side of the host traits, against the real platform. Run with `npm test -- browser`.

#![cfg(target_arch = "wasm32")]

mod clock;
mod page;
mod peers;
mod platform;
mod shelves;
mod stored_format_1;
mod values;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);
