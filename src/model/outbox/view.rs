//! An entry as the app sees it: `OutboxEntry` in pkg-template/outbox/types.ts.

use super::{Entry, State};
use crate::model::time::EpochMillis;
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View<'a> {
    id: &'a str,
    state: State,
    lane: &'a str,
    method: &'a str,
    url: &'a str,
    added_at: EpochMillis,
    size: f64,
    attempts: u32,
    outcome: &'static str,
    idempotency_key: Option<&'a str>,
    next_attempt_at: Option<EpochMillis>,
    problem: Option<&'a str>,
    status: Option<u16>,
    body: Option<&'a str>,
}

impl<'a> View<'a> {
    pub fn of(entry: &'a Entry) -> Self {
        let problem = entry.problem.as_ref();
        Self {
            id: &entry.id,
            state: entry.state,
            lane: &entry.lane,
            method: &entry.write.method,
            url: &entry.write.url,
            added_at: entry.added_at.floor(),
            size: entry.size,
            attempts: entry.attempts,
            outcome: entry.outcome().name(),
            idempotency_key: entry.write.key.as_ref().map(|key| key.text.as_str()),
            next_attempt_at: entry.wait.map(|wait| (wait.since + wait.length).ceil()),
            problem: problem.map(|problem| problem.code.as_str()),
            status: problem.and_then(|problem| problem.status),
            body: problem.and_then(|problem| problem.body.as_deref()),
        }
    }

    pub fn delivered(entry: &'a Entry) -> Self {
        Self { outcome: "accepted", ..Self::of(entry) }
    }
}
