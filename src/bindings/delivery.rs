//! Turns the end of a call into what the caller's promise settles with.

use crate::{
    browser::{
        StreamReader,
        face::{Face, Report},
        reply::BrowserReply,
        value::{member, unwrap, word},
    },
    host::{BodyReader, Clock, Reply},
    model::{
        failure::{Cancellation, Failure},
        time::Millis,
    },
    pipeline::{Answer, Call, Ending, Source, next_chunk, read_whole},
};
use wasm_bindgen::prelude::*;
use web_sys::{DomException, ReadableStreamDefaultReader};

pub fn deliver(face: &Face, call: &Call, ending: Ending, signal: &JsValue) -> Result<JsValue, JsValue> {
    let facts = call.facts();
    let resilience = |source: Source, stale, updated_at| {
        let resilience = Report::new();
        resilience.set_source(&word(source.name()));
        resilience.set_stale(stale);
        resilience.set_updated_at(updated_at);
        resilience.add_facts(&facts);
        resilience
    };
    let hand_over = |reply: &mut dyn Reply, resilience: &Report| {
        let (response, controller) = BrowserReply::hand_over(reply).ok_or(JsValue::UNDEFINED)?;
        let idle = call.plan.idle;
        let limits_silence = !idle.is_default && idle.length.is_finite();
        // A body of unknown length may be endless, and then the caller's cancel must end the saving of it too.
        let is_being_saved =
            call.plan.stale.is_some() && !controller.is_undefined() && reply.header("content-length").is_none();
        let outcome = word(facts.outcome.name());
        face.hand_over(
            &response,
            resilience,
            &outcome,
            &controller,
            signal,
            idle.length,
            limits_silence,
            is_being_saved,
        )
    };
    match ending {
        Ending::Answered(Answer { mut content, source, stale, updated_at, problem }) => {
            let resilience = resilience(source, stale, updated_at);
            if let Some(problem) = &problem {
                resilience.set_error(&face.error_of(problem, &facts));
            }
            let (Some(parsed), Some(reply)) = (&content.parsed, BrowserReply::of(&*content.reply)) else {
                return hand_over(&mut *content.reply, &resilience);
            };
            resilience.set_data(unwrap(&parsed.data));
            resilience.set_status(reply.status());
            resilience.set_headers(&reply.headers);
            Ok(resilience.into())
        }
        Ending::Failed(mut problem) => {
            let wall = call.client.host.clock.wall();
            let response =
                problem.reply.as_deref_mut().map(|reply| hand_over(reply, &resilience(Source::Network, false, wall)));
            Err(face.rejection_of(&problem.failure, &facts, response.transpose()?.as_ref()))
        }
        Ending::Cancelled(Cancellation::Caller) => {
            // A polyfill may have no reason.
            let reason = member(signal, "reason");
            Err(if reason.is_undefined() { abort_error("The call was aborted") } else { reason })
        }
        Ending::Cancelled(Cancellation::Replaced) => {
            Err(abort_error("A newer call to this endpoint took its place (latest)"))
        }
        Ending::Cancelled(Cancellation::Closed) => Err(abort_error("The client was closed")),
    }
}

fn abort_error(message: &str) -> JsValue {
    DomException::new_with_message_and_name(message, "AbortError").map_or_else(|error| error, Into::into)
}

pub async fn read_body(
    clock: &dyn Clock,
    reader: ReadableStreamDefaultReader,
    whole: bool,
    idle: Millis,
) -> Result<JsValue, Failure> {
    let mut reader = StreamReader::new(Some(reader));
    let body = if whole {
        read_whole(clock, &mut reader, idle, f64::INFINITY).await?
    } else if next_chunk(clock, &mut reader, idle).await?.is_some() {
        reader.suspend();
        reader.take().map_err(Failure::Network)?
    } else {
        return Ok(JsValue::UNDEFINED);
    };
    Ok(unwrap(&body.bytes).clone())
}
