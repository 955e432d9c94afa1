//! Why a call got no good answer, and what became of its request.

use super::{
    time::{Millis, describe},
    value::Value,
};

#[derive(Clone)]
pub enum Failure {
    Timeout(TimeLimit, Millis),
    Network(Value),
    /// `auth.token()` threw, or gave something that cannot be sent.
    Token(Option<Value>),
    CircuitOpen {
        retry_after: Millis,
    },
    Isolated,
    BulkheadFull,
    Paused {
        retry_after: Millis,
    },
    RateLimited {
        retry_after: Millis,
    },
    Http {
        status: u16,
        retry_after: Option<Millis>,
    },
    NotJson(Value),
    TooLarge,
    Schema(Value),
    UserChanged,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TimeLimit {
    Total,
    /// The total, while `auth.token()` was pending.
    Token,
    /// The total, while the schema was pending.
    Schema,
    Attempt,
    Idle,
}

/// What is known about the effect of a request on the server.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Outcome {
    NotSent,
    Rejected,
    Accepted,
    Unknown,
}

/// Why a call was ended from outside. It is not a failure: nothing is retried, degraded or counted.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Cancellation {
    Caller,
    Replaced,
    Closed,
}

/// What every answer and every error says about its call.
pub struct Facts<'a> {
    pub method: &'a str,
    pub resource: &'a str,
    pub dependency: &'a str,
    pub attempts: u32,
    pub outcome: Outcome,
    pub is_write: bool,
    pub idempotency_key: Option<&'a str>,
}

impl Failure {
    pub fn code(&self) -> &'static str {
        match self {
            Self::Timeout(..) => "timeout",
            Self::Network(_) | Self::Token(_) => "network",
            Self::CircuitOpen { .. } | Self::Isolated => "circuit-open",
            Self::BulkheadFull => "bulkhead-full",
            Self::Paused { .. } | Self::RateLimited { .. } => "rate-limited",
            Self::Http { .. } => "http",
            Self::NotJson(_) | Self::TooLarge | Self::Schema(_) => "invalid-body",
            Self::UserChanged => "user-changed",
        }
    }

    pub fn cause(&self) -> Option<&Value> {
        match self {
            Self::Network(cause) | Self::NotJson(cause) | Self::Schema(cause) => Some(cause),
            Self::Token(cause) => cause.as_ref(),
            _ => None,
        }
    }

    pub fn retry_after(&self) -> Option<Millis> {
        match self {
            Self::CircuitOpen { retry_after } | Self::Paused { retry_after } | Self::RateLimited { retry_after } => {
                Some(*retry_after)
            }
            Self::Http { retry_after, .. } => *retry_after,
            _ => None,
        }
    }

    /// Whether a request left the page and the server gave no usable answer to it.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Timeout(..) | Self::Network(_) | Self::NotJson(_))
    }

    /// What happened and which option governs it. It holds no query, header or body.
    pub fn summary(&self) -> String {
        let fixed = match self {
            Self::Timeout(limit, after) => {
                let (what, option) = match limit {
                    TimeLimit::Total => ("timed out after ", " (timeout.total)"),
                    TimeLimit::Token => ("timed out after ", " while waiting for auth.token() (timeout.total)"),
                    TimeLimit::Schema => ("timed out after ", " while waiting for its schema (timeout.total)"),
                    TimeLimit::Attempt => ("got no response within ", " (timeout.attempt)"),
                    TimeLimit::Idle => ("stalled in its body for ", " (timeout.idle)"),
                };
                return [what, &describe(*after), option].concat();
            }
            Self::Http { status, .. } => return ["got status ", &u32::from(*status).to_string()].concat(),
            Self::Network(_) => "failed: the connection broke or was refused, or CORS blocked it (retry)",
            Self::Token(_) => "has no token: the callback failed or gave no valid header text (auth.token)",
            Self::CircuitOpen { .. } => "was refused: the circuit is open after repeated failures (breaker)",
            Self::Isolated => "was refused: the circuit is isolated until reset() (breaker)",
            Self::BulkheadFull => "was refused: too many calls are waiting (bulkhead.queue)",
            Self::Paused { .. } => "was refused: the server asked for a pause that outlasts the call (timeout.total)",
            Self::RateLimited { .. } => "was refused: its turn would come too late (rateLimit)",
            Self::NotJson(_) => "got a body that is not JSON",
            Self::TooLarge => "got a body too large for json(); stream the response instead",
            Self::Schema(_) => "got data that fails validation (schema)",
            Self::UserChanged => {
                "was stopped: the user has changed, here or in another tab or client of this name, or with no user \
                 configured the token has (user)"
            }
        };
        fixed.to_owned()
    }

    pub fn message(&self, facts: &Facts) -> String {
        let warning = match facts.outcome {
            Outcome::Unknown if facts.is_write && facts.idempotency_key.is_some() => {
                ". It may have taken effect; repeat it only with the same idempotencyKey"
            }
            Outcome::Unknown if facts.is_write => ". It may have taken effect (see idempotencyKey)",
            _ => "",
        };
        [facts.method, " ", facts.resource, " ", &self.summary(), warning].concat()
    }
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotSent => "not-sent",
            Self::Rejected => "rejected",
            Self::Accepted => "accepted",
            Self::Unknown => "unknown",
        }
    }
}
