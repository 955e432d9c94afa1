//! An outbox's options, with every default filled in.

use crate::{
    model::{
        options::{Mistake, OutboxOptions, Scope, Setting, Text},
        time::{DAY, MINUTE, Millis, SECOND},
        value::Value,
    },
    policy::plan::RetryPlan,
};

pub struct Settings {
    pub name: Option<Text>,
    pub(super) scope: Scope,
    pub(super) key_lifetime: Millis,
    pub(super) retry: RetryPlan,
    pub(super) max_entries: f64,
    pub(super) max_bytes: f64,
    pub(super) harmless_headers: Vec<Text>,
}

impl Settings {
    pub fn read(options: &Value, knows_user: bool) -> Result<Self, Mistake> {
        let options = OutboxOptions::read(options)?;
        let scope = options.scope.unwrap_or(Scope::User);
        if scope == Scope::User && !knows_user {
            let problem = "must be 'public' if anyone may send these writes; else the client needs a user function";
            return Err(Mistake::new(problem).under("scope"));
        }
        let base_delay = options.base_delay.map_or(SECOND, |delay| delay.0);
        Ok(Self {
            name: options.name,
            scope,
            key_lifetime: options.key_lifetime.map_or(DAY, |lifetime| lifetime.0),
            retry: RetryPlan {
                attempts: u32::MAX,
                base_delay,
                max_delay: options.max_delay.map_or(MINUTE.max(base_delay), |delay| delay.0),
                jitter: 0.3,
                budget: false,
                statuses: None,
                when: None,
            },
            max_entries: options.max_entries.map_or(50_000, |most| most.0).into(),
            max_bytes: options.max_bytes.map_or(100_000_000, |most| most.0).into(),
            harmless_headers: options.harmless_headers.unwrap_or_default(),
        })
    }
}
