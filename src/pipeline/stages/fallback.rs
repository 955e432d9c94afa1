//! Tries an endpoint's fallbacks in order.

use super::validate::check_schema;
use crate::{
    host::{Offer, Problem, Request, Upload},
    model::{http::Head, options::Fallback, value::Value},
    pipeline::{Answer, Call, Ending, Mode, Source, answer::Content, body::read_json, run},
    policy::plan::{FALLBACK_TIME, Timeout},
    wait::by,
};
use std::rc::Rc;

pub async fn fall_back(call: &Call, problem: &Problem) -> Option<Answer> {
    for fallback in call.plan.fallbacks.as_ref()?.0.iter() {
        if !call.user_is_current() {
            return None;
        }
        let answer = match fallback {
            Fallback::Url(reference) => fetch(call, reference).await,
            _ => by(call.clock(), call.now() + FALLBACK_TIME, Box::pin(make(call, fallback, problem)))
                .await
                .unwrap_or_else(|| {
                    call.client.host.app.warn("a fallback did not finish within 3 s", None);
                    None
                }),
        };
        if answer.is_some() && call.user_is_current() {
            return answer;
        }
    }
    None
}

async fn make(call: &Call, fallback: &Fallback, problem: &Problem) -> Option<Answer> {
    let mut content = match fallback {
        Fallback::Json(json) => from_json(call, json)?,
        Fallback::Function(function) => from_function(call, function, problem).await?,
        _ => Content::from_body(call, &Head::bare(204), &call.client.host.platform.encode(""))?,
    };
    let checked = check_schema(call, &mut content).await;
    checked.inspect_err(|failure| call.client.host.app.warn("a fallback fails the schema", failure.cause())).ok()?;
    Some(Answer::fresh(call, content, Source::Fallback))
}

fn from_json(call: &Call, json: &str) -> Option<Content> {
    let mut head = Head::bare(200);
    head.headers.push(("content-type".to_owned(), "application/json".to_owned()));
    Content::from_body(call, &head, &call.client.host.platform.encode(json))
}

async fn from_function(call: &Call, function: &Value, problem: &Problem) -> Option<Content> {
    let host = &call.client.host;
    let offer = host.app.fall_back(function, problem, &call.facts(), &call.request.url).await;
    match offer.inspect_err(|cause| host.app.warn("a fallback function failed", Some(cause))).ok()? {
        Offer::Nothing => None,
        Offer::Json(json) => from_json(call, &json),
        Offer::Response(reply) => {
            let mut content = Some(Content::new(reply, 0.0)).filter(|content| content.failure.is_none())?;
            if let Mode::Json { .. } = call.mode {
                content.parsed = Some(read_json(host, &mut *content.reply, call.plan.idle.length).await.ok()?);
            }
            Some(content)
        }
    }
}

/// A GET under its own route's policy, but tried once, and apart from the dependency that has just failed.
async fn fetch(call: &Call, reference: &str) -> Option<Answer> {
    let client = &call.client;
    let url = client.config().locate(reference, &|url| client.host.platform.resolve(url))?;
    let mut plan = client.config().plan("GET", &url, None).ok()?;
    (plan.named_dependency, plan.fallbacks, plan.latest, plan.retry.attempts) = (None, None, false, 1);
    plan.total = Timeout { length: FALLBACK_TIME, is_default: false };
    plan.auth &= call.plan.auth;

    let mut headers = call.request.transport.headers();
    let is_key = |name: &str| call.plan.key.as_ref().is_some_and(|key| key.header.eq_ignore_ascii_case(name));
    let is_particular =
        |name: &str| ["content-", "if-", "range"].iter().any(|start| name.starts_with(start)) || is_key(name);
    headers.retain(|(name, _)| url.origin() == call.request.url.origin() && !is_particular(name));
    let transport = call.request.transport.sibling(&url, &headers)?;

    let request = Request { method: "GET".to_owned(), url, upload: Upload::Bytes(0.0), transport };
    let mut sibling = Call::with_plan(client, request, plan, call.mode.clone());
    sibling.is_fallback = true;
    match run(&Rc::new(sibling)).await {
        Ending::Answered(answer) if answer.content.failure.is_none() => {
            Some(Answer { source: Source::Fallback, ..answer })
        }
        _ => None,
    }
}
