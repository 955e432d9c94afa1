//! Holds calls back during a server's pause and under the app's rate limit, if they can afford to wait.

use super::{auth, refuse};
use crate::{
    model::{failure::Failure, time::Millis},
    pipeline::Call,
    policy::pace::spread,
    wait::unless,
};

/// Also refuses now a call whose turn under the rate limit would come too late.
pub async fn wait_out_pause(call: &Call) -> Result<(), Failure> {
    let dependency = &call.dependency;
    wait_for_turn(call, dependency.bulkhead.waiting() + dependency.turnstile.waiting() + dependency.turnstile.held())?;
    while let Some(wait) = wait_for_pause(call)? {
        call.clock().sleep_until(call.now() + wait).await;
    }
    Ok(())
}

/// Runs `last_checks` at a time when the request may go, and again if that time passes while they run.
pub async fn take_turn<T, F>(call: &Call, last_checks: impl Fn() -> F) -> Result<T, Failure>
where
    F: Future<Output = Result<T, Failure>>,
{
    let _first_in_line = match call.plan.rate_limit {
        Some(_) => unless(call.dependency.turnstile.enter(1), auth::deadlock(call)).await,
        None => None,
    };
    loop {
        if let Some(wait) = wait_to_send(call)? {
            call.clock().sleep_until(call.now() + wait).await;
            continue;
        }
        let clearance = last_checks().await?;
        if wait_to_send(call)?.is_none() {
            return Ok(clearance);
        }
    }
}

fn wait_to_send(call: &Call) -> Result<Option<Millis>, Failure> {
    Ok(wait_for_pause(call)?.or(wait_for_turn(call, 0)?))
}

fn wait_for_pause(call: &Call) -> Result<Option<Millis>, Failure> {
    let (now, state) = (call.now(), call.dependency.state.borrow());
    let (Some(left), length) = (state.pace.paused_for(now), state.pace.pause_length()) else { return Ok(None) };
    drop(state);
    let room = call.horizon() - now - left;
    if room <= 0.0 {
        return Err(refuse(call, Failure::Paused { retry_after: left }));
    }
    Ok(Some(left + spread(length, room, call.random())))
}

fn wait_for_turn(call: &Call, ahead: u32) -> Result<Option<Millis>, Failure> {
    let Some(limit) = &call.plan.rate_limit else { return Ok(None) };
    let now = call.now();
    let wait = call.dependency.state.borrow().pace.wait_for_turn(limit, ahead, now);
    if wait > 0.0 && now + wait >= call.horizon() {
        return Err(refuse(call, Failure::RateLimited { retry_after: wait }));
    }
    Ok((wait > 0.0).then_some(wait))
}
