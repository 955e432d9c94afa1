//! Sends the bearer token, and after a 401 has it renewed and sends the request once more.

use super::refuse;
use crate::{
    model::{
        failure::{Failure, TimeLimit},
        time::Millis,
        value::Shape,
    },
    pipeline::{
        Call, Client,
        answer::{Attempted, status_of},
    },
    policy::config::Config,
};
use futures_lite::future::{or, pending};

/// Nothing tells of a change of user, and nobody signs in twice within this time.
const ASK_USER_EVERY: Millis = 200.0;
const LOOK_FOR_DEADLOCK_EVERY: Millis = 100.0;

pub async fn auth<F: Future<Output = Attempted>>(call: &Call, next: impl Fn() -> F) -> Attempted {
    let mut refresh = call.config.refresh.as_ref();
    loop {
        let result = or(next(), note_owner(call)).await;
        let Some(refresh) = refresh.take().filter(|_| status_of(&result) == Some(401) && applies(call)) else {
            return result;
        };
        if !call.user_is_current() {
            return Err(Failure::UserChanged);
        }
        if !(Box::pin(call.client.refresher.renew(call, refresh)).await && call.can_be_resent()) {
            return result;
        }
        call.progress.previous.set(Some(result));
    }
}

async fn note_owner<T>(call: &Call) -> T {
    if call.config.token.is_some() && call.is_known_by_token() && applies(call) {
        Box::pin(call.client.refresher.note_first_token(call)).await;
    }
    pending().await
}

/// A call that brings its own `Authorization` is left alone.
pub fn applies(call: &Call) -> bool {
    call.plan.auth && call.config.trusts(&call.request.url) && !call.has_own_authorization()
}

/// Whether calls wait for a token, which may be waiting for this call.
pub fn may_be_awaited(call: &Call) -> bool {
    !call.plan.auth && call.dependency.awaiting_token.held() > 0
}

/// Resolves if this call's queue stands still while it may be awaited.
pub async fn deadlock(call: &Call) {
    let sent = || call.dependency.state.borrow().counts.attempts;
    while !call.plan.auth && call.config.token.is_some() {
        let sent_before = sent();
        call.clock().sleep_until(call.now() + LOOK_FOR_DEADLOCK_EVERY).await;
        if may_be_awaited(call) && sent() == sent_before {
            return;
        }
    }
    pending().await
}

pub async fn token(call: &Call) -> Result<Option<String>, Failure> {
    if (call.config.token.is_none() && call.config.refresh.is_none()) || !applies(call) {
        return Ok(None);
    }
    let _counted = call.dependency.awaiting_token.barge();
    match Box::pin(call.client.refresher.fetch_token(call)).await {
        Err(Failure::UserChanged) => Err(refuse(call, Failure::UserChanged)),
        token => token,
    }
}

/// `token()` may look at the account at any moment until it settles. So if the user goes and comes back meanwhile,
/// it may give someone else's token, and is asked once more.
pub async fn own_token(call: &Call) -> Result<Option<String>, Failure> {
    let changes = || call.client.sign_ins.borrow().changes();
    for _ in 0..2 {
        if !call.user_is_current() {
            break;
        }
        let (before, asking) = (changes(), or(ask_token(&call.client, &call.config), watch_user(call)));
        let token = call.waiting_for(TimeLimit::Token, asking).await?;
        if call.user_is_current() && changes() == before {
            return Ok(token);
        }
    }
    Err(Failure::UserChanged)
}

async fn watch_user<T>(call: &Call) -> T {
    while call.config.user.is_some() {
        call.clock().sleep_until(call.now() + ASK_USER_EVERY).await;
        call.user_is_current();
    }
    pending().await
}

pub async fn ask_token(client: &Client, config: &Config) -> Result<Option<String>, Failure> {
    let Some(source) = &config.token else { return Ok(None) };
    match client.host.app.ask(source).await.map_err(|cause| Failure::Token(Some(cause)))?.shape() {
        Shape::Undefined | Shape::Null => Ok(None),
        // Checked here, since the platform's own complaint would quote the token.
        Shape::Text(token) if token.trim_ascii().bytes().all(|byte| (b' '..=b'~').contains(&byte)) => {
            Ok(Some(without_scheme(token.trim_ascii())).filter(|token| !token.is_empty()).map(str::to_owned))
        }
        _ => Err(Failure::Token(None)),
    }
}

/// Apps often keep the whole header.
fn without_scheme(token: &str) -> &str {
    token
        .split_at_checked(7)
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer "))
        .map_or(token, |(_, rest)| rest)
}
