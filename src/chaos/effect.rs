//! What a fault does to a request, as steps in the order in which they happen.

use crate::model::{
    http::Headers,
    options::{Breakage, Fault, Mistake},
    time::Millis,
};
use serde::Serialize;

/// See `Effect` in pkg-template/chaos/effect.ts.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Effect {
    pub delay: Millis,
    /// Sends the request and throws its answer away.
    pub loses_reply: bool,
    /// `network` or `hang`: there is no response.
    pub silence: Option<&'static str>,
    /// Present if the response is made up, and not the server's.
    pub status: Option<u16>,
    pub body: Option<String>,
    pub headers: Headers,
    /// `cut` or `stall`.
    pub damage: Option<&'static str>,
}

impl Effect {
    pub fn new(fault: Fault) -> Result<Self, Mistake> {
        let mut headers = fault.headers.unwrap_or_default();
        if fault.json.is_some() && !headers.iter().any(|(name, _)| name == "content-type") {
            headers.push(("content-type".to_owned(), "application/json".to_owned()));
        }
        let body = match (fault.json, fault.body) {
            (Some(_), Some(_)) => return Err(Mistake::new("may have json or body, not both")),
            (json, text) => json.map(|json| json.0).or(text.map(|text| text.0)),
        };
        let status = fault.status.map(|status| status.0).or(body.as_ref().map(|_| 200));
        let (silence, damage) = match fault.fail {
            Some(Breakage::Network) => (Some("network"), None),
            Some(Breakage::LostReply) if status.is_none() => (Some("network"), None),
            Some(Breakage::Hang) => (Some("hang"), None),
            Some(Breakage::Cut) => (None, Some("cut")),
            Some(Breakage::Stall) => (None, Some("stall")),
            Some(Breakage::LostReply) | None => (None, None),
        };
        let shapes_answer = status.is_some() || !headers.is_empty();
        if silence.is_some() && shapes_answer {
            return Err(Mistake::new("gives no response, so status, headers, json and body do not apply").under("fail"));
        }
        if matches!(status, Some(204 | 205 | 304)) && (body.is_some() || damage.is_some()) {
            return Err(Mistake::new("is one that has no body").under("status"));
        }
        if !shapes_answer && fault.fail.is_none() && fault.delay.is_none() {
            return Err(Mistake::new("does nothing; give it status, headers, json, body, delay or fail"));
        }
        let (delay, loses_reply) = (fault.delay.map_or(0.0, |delay| delay.0), fault.fail == Some(Breakage::LostReply));
        Ok(Self { delay, loses_reply, silence, status, body, headers, damage })
    }
}
