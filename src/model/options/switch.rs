//! Groups of options that can be turned on or off as a whole.

use super::{IdempotencyKeyOptions, Mistake, Setting, Text};
use crate::model::value::Value;

/// `true`, `false`, or options, which also turn it on.
#[derive(Clone)]
pub struct Switch<T> {
    pub on: bool,
    pub options: T,
}

/// As a switch, or the key itself.
#[derive(Clone)]
pub struct IdempotencyKey {
    pub switch: Switch<IdempotencyKeyOptions>,
    pub literal: Option<Text>,
}

impl<T: Setting + Default> Setting for Switch<T> {
    fn read(value: &Value) -> Result<Self, Mistake> {
        Ok(match value.flag() {
            Some(on) => Self { on, options: T::default() },
            None => Self { on: true, options: T::read(value)? },
        })
    }

    fn merge(&mut self, over: &Self) {
        self.on = over.on;
        self.options.merge(&over.options);
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn typescript() -> String {
        format!("{} | boolean", T::typescript())
    }
}

impl Setting for IdempotencyKey {
    fn read(value: &Value) -> Result<Self, Mistake> {
        let Some(key) = value.text() else {
            return Ok(Self { switch: Switch::read(value)?, literal: None });
        };
        let key = key.trim_ascii();
        if key.is_empty() || !key.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            return Err(Mistake::expected("printable ASCII text"));
        }
        Ok(Self { switch: Switch { on: true, options: IdempotencyKeyOptions::default() }, literal: Some(key.into()) })
    }

    fn merge(&mut self, over: &Self) {
        self.switch.merge(&over.switch);
        self.literal.clone_from(&over.literal);
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn typescript() -> String {
        Switch::<IdempotencyKeyOptions>::typescript()
    }
}
