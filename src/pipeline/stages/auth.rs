//! Sends the bearer token, and after a 401 has it renewed and sends the request once more.

use super::refuse;
use crate::{
    model::{failure::Failure, value::Shape},
    pipeline::{
        Call, Client,
        answer::{Attempted, status_of},
    },
    policy::config::Config,
};

pub async fn auth<F: Future<Output = Attempted>>(call: &Call, next: impl Fn() -> F) -> Attempted {
    let mut refresh = call.config.refresh.as_ref();
    loop {
        let result = next().await;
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

/// A call that brings its own `Authorization` is left alone.
pub fn applies(call: &Call) -> bool {
    call.plan.auth && call.config.trusts(&call.request.url) && call.request.transport.header("authorization").is_none()
}

pub async fn token(call: &Call) -> Result<Option<String>, Failure> {
    if (call.config.token.is_none() && call.config.refresh.is_none()) || !applies(call) {
        return Ok(None);
    }
    // The token would be someone else's, and the call's own user may be back by the time it arrives.
    if !call.user_is_current() {
        return Err(refuse(call, Failure::UserChanged));
    }
    Box::pin(call.client.refresher.fetch_token(call)).await
}

pub async fn ask_token(client: &Client, config: &Config) -> Result<Option<String>, Failure> {
    let Some(source) = &config.token else { return Ok(None) };
    match client.host.app.ask(source).await.map_err(|cause| Failure::Token(Some(cause)))?.shape() {
        Shape::Undefined | Shape::Null => Ok(None),
        // Checked here, since the platform's own complaint would quote the token.
        Shape::Text(token) if token.trim_ascii().bytes().all(|byte| (b' '..=b'~').contains(&byte)) => {
            Ok(Some(token.trim_ascii().to_owned()).filter(|token| !token.is_empty()))
        }
        _ => Err(Failure::Token(None)),
    }
}
