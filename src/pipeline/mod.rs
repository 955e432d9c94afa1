//! The life of a call. It goes down through these stages once, and its answer comes back up once.
//!
//! Each stage knows only the next. Dropping a call's future releases its request, timers, slot and probe.

mod answer;
mod body;
mod call;
mod circuit;
mod client;
mod dependency;
mod fingerprint;
mod listeners;
mod notes;
mod refresher;
mod saved;
mod sightings;
mod stages;
mod tabs;
mod users;
mod write_order;

pub use answer::{Answer, Ending, Source};
pub use body::{next_chunk, read_whole};
pub use call::{Call, Mode};
pub use client::Client;

use crate::{host::Task, wait::unless};
use answer::Attempted;
use stages::{
    attempt::{Lane, attempt},
    auth::{self, auth},
    breaker, bulkhead,
    coalesce::coalesce,
    deadline::deadline,
    degrade::degrade,
    hedge::hedge,
    pace,
    retry::retry,
    supervise::supervise,
    validate::validate,
};
use std::rc::Rc;

pub fn run(call: &Rc<Call>) -> Task<'_, Ending> {
    Box::pin(supervise(call, || degrade(call, within_deadline)))
}

/// The request may outlive its caller, who was answered from a saved copy.
fn within_deadline(call: Rc<Call>) -> Task<'static, Attempted> {
    Box::pin(async move { deadline(&call, || validate(&call, || coalesce(&call, exchange))).await })
}

/// One exchange may serve several callers.
fn exchange(call: &Call) -> Task<'_, Attempted> {
    Box::pin(auth(call, move || retry(call, move || hedge(call, admit_and_send))))
}

fn admit_and_send(call: &Call, lane: Lane) -> Task<'_, Attempted> {
    Box::pin(async move {
        breaker::check(call)?;
        let line = write_order::Line::join(call);
        let first_in_line = match &line {
            Some(line) => Some(line.wait().await?),
            None => None,
        };
        pace::wait_out_pause(call).await?;
        let _slot = unless(bulkhead::enter(call), auth::deadlock(call)).await.transpose()?;
        // Waiting took time, so the pause and the breaker are asked again, and the token only now.
        let last_checks =
            || async { Ok((auth::token(call).await?, bulkhead::take_off(call).await, breaker::admit(call).await?)) };
        let (token, _flying, permit) = pace::take_turn(call, last_checks).await?;
        drop(first_in_line);
        attempt(call, lane, token, permit).await
    })
}
