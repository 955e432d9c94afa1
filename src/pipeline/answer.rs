//! What comes back up the pipeline.

use super::{Call, Mode};
use crate::{
    host::{Problem, Reply},
    model::{
        failure::{Cancellation, Failure},
        http::{Body, Head, is_success},
        time::EpochMillis,
        value::Value,
    },
};

/// A response of any status, or why there is none.
pub type Attempted = Result<Content, Failure>;

pub struct Content {
    pub reply: Box<dyn Reply>,
    /// Present after a 2xx to `json()`. The reply then has no body left.
    pub parsed: Option<Parsed>,
    pub asked_at: EpochMillis,
    /// Present with a status that is not 2xx.
    pub failure: Option<Failure>,
}

pub struct Parsed {
    pub body: Body,
    pub data: Value,
}

pub struct Answer {
    pub content: Content,
    pub source: Source,
    pub stale: bool,
    pub updated_at: EpochMillis,
    /// What a substitute stands in for.
    pub problem: Option<Problem>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Source {
    Network,
    Cache,
    Fallback,
}

pub enum Ending {
    Answered(Answer),
    Failed(Problem),
    Cancelled(Cancellation),
}

/// The failure in a result, whether it came as an error or as a status.
pub fn failure_of(result: &Attempted) -> Option<&Failure> {
    match result {
        Ok(content) => content.failure.as_ref(),
        Err(failure) => Some(failure),
    }
}

pub fn status_of(result: &Attempted) -> Option<u16> {
    result.as_ref().ok().map(|content| content.reply.status())
}

impl Content {
    /// A response whose body has not been read.
    pub fn new(reply: Box<dyn Reply>, asked_at: EpochMillis) -> Self {
        let status = reply.status();
        let failure = (!is_success(status)).then_some(Failure::Http { status, retry_after: None });
        Self { reply, parsed: None, asked_at, failure }
    }

    /// Presents a body that is already here in the form that the call asked for.
    pub fn from_body(call: &Call, head: &Head, body: &Body) -> Option<Self> {
        let platform = &call.client.host.platform;
        let is_json = matches!(call.mode, Mode::Json { .. });
        let reply = platform.rebuild(head, Some(body).filter(|_| !is_json), &call.request.url)?;
        let mut content = Self::new(reply, 0.0);
        if is_json {
            content.parsed = Some(Parsed { body: body.clone(), data: platform.parse_json(body).ok()? });
        }
        Some(content)
    }

    /// The same answer for another caller, with a body and data of its own.
    pub fn duplicate(&self, call: &Call) -> Option<Self> {
        let twin = match &self.parsed {
            Some(parsed) => Self::from_body(call, &self.reply.head(), &parsed.body)?,
            None => Self::new(self.reply.branch()?, 0.0),
        };
        Some(Self { asked_at: self.asked_at, failure: self.failure.clone(), ..twin })
    }
}

impl Answer {
    pub fn fresh(call: &Call, content: Content, source: Source) -> Self {
        Self { content, source, stale: false, updated_at: call.clock().wall(), problem: None }
    }
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Network => "network",
            Self::Cache => "cache",
            Self::Fallback => "fallback",
        }
    }
}
