//! How a call ended, as its caller sees it.

use super::{
    Json,
    json::{json_of, text_of},
};
use futures_lite::future::poll_once;
use resilient_fetch::{
    host::Reply,
    model::{
        failure::Cancellation,
        time::{EpochMillis, Millis},
    },
    pipeline::{Call, Ending, Source},
};

#[derive(Clone, Debug, Default)]
pub struct Settled {
    /// A status, then its source unless that is the network; or an error's code; or `aborted`, `replaced` or `closed`.
    pub gist: String,
    pub at: Millis,
    pub tick: u64,
    pub took: Millis,
    /// Null if the body is not JSON, or had not all arrived with the headers.
    pub data: Json,
    pub is_stale: bool,
    pub updated_at: EpochMillis,
    pub attempts: u32,
    pub outcome: &'static str,
    pub dependency: String,
    pub key: Option<String>,
    pub replaced_url: Option<String>,
    /// These three describe the error, or the failure that a substitute stands in for.
    pub code: Option<&'static str>,
    pub message: String,
    pub retry_after: Option<Millis>,
}

impl Settled {
    pub(super) async fn new(call: &Call, ending: Ending, started: Millis, (at, tick): (Millis, u64)) -> Self {
        let facts = call.facts();
        let mut settled = Self {
            at,
            tick,
            took: at - started,
            attempts: facts.attempts,
            outcome: facts.outcome.name(),
            dependency: facts.dependency.to_owned(),
            key: facts.idempotency_key.map(str::to_owned),
            replaced_url: call.replaced_url().map(str::to_owned),
            ..Self::default()
        };
        let (gist, problem) = match ending {
            Ending::Answered(mut answer) => {
                let reply = &mut *answer.content.reply;
                reply.detach();
                settled.data = match &answer.content.parsed {
                    Some(parsed) => json_of(&parsed.data),
                    None => poll_once(read(reply)).await.flatten().unwrap_or_default(),
                };
                (settled.is_stale, settled.updated_at) = (answer.stale, answer.updated_at);
                let source = if answer.source == Source::Network { "" } else { answer.source.name() };
                (format!("{} {source}", reply.status()).trim_end().to_owned(), answer.problem)
            }
            Ending::Failed(problem) => (problem.failure.code().to_owned(), Some(problem)),
            Ending::Cancelled(Cancellation::Caller) => ("aborted".to_owned(), None),
            Ending::Cancelled(Cancellation::Replaced) => ("replaced".to_owned(), None),
            Ending::Cancelled(Cancellation::Closed) => ("closed".to_owned(), None),
        };
        if let Some(failure) = problem.map(|problem| problem.failure) {
            (settled.code, settled.retry_after) = (Some(failure.code()), failure.retry_after());
            settled.message = failure.message(&facts);
        }
        Self { gist, ..settled }
    }
}

impl PartialEq<&str> for Settled {
    fn eq(&self, gist: &&str) -> bool {
        self.gist == *gist
    }
}

async fn read(reply: &mut dyn Reply) -> Option<Json> {
    let reader = reply.open().ok()?;
    while reader.next().await.ok()?.is_some() {}
    text_of(&reader.take().ok()?).parse().ok()
}
