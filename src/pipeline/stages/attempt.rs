//! Sends one request, within its time limit, and records what came of it.

use super::{
    breaker::{Permit, Verdict},
    deadline, refuse,
    retry::could_follow,
};
use crate::{
    host::{Extras, Reply, Task, Thrown},
    model::{
        event::Event,
        failure::{Failure, TimeLimit},
        http::{is_success, names_html},
        options::Scope,
        time::Millis,
    },
    pipeline::{
        Call, Mode,
        answer::{Attempted, Content, failure_of},
        body::read_json,
    },
    policy::pushback::{allowance_reset, retry_after},
    wait::expiry,
};
use futures_lite::future::{or, pending};
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    First,
    Hedge,
}

/// An attempt in flight. It is recorded when dropped, however it ends.
struct Sent<'a> {
    call: &'a Call,
    permit: Permit<'a>,
    number: u32,
    at: Millis,
    status: Cell<Option<u16>>,
    /// `None` until it ends by itself, and then its failure if it has one.
    ended_with: Option<Option<Failure>>,
}

pub async fn attempt(call: &Call, lane: Lane, token: Option<String>, permit: Permit<'_>) -> Attempted {
    // Nothing is awaited between these checks and the send.
    call.check_user_before_sending(token.is_some()).map_err(|failure| refuse(call, failure))?;
    let now = call.now();
    if now >= call.horizon() || (call.ledger().attempts() > 0 && !call.can_be_resent()) {
        return Err(deadline::timeout(call));
    }
    let asked_at = call.client.stamp();
    let sending = send(call, lane, token, permit.is_probe());
    let mut sent = Sent::record(call, lane, permit, now);
    let exchange = async {
        let reply = or(async { sending.await.map_err(Failure::Network) }, async { Err(sent.time_out().await) }).await?;
        let mut content = Content::new(reply, asked_at);
        sent.read_head(&mut content);
        if content.failure.is_none() && matches!(call.mode, Mode::Json { .. }) {
            content.parsed = Some(read_json(&call.client.host, &mut *content.reply, call.plan.idle.length).await?);
        }
        Ok(content)
    };
    let result = or(exchange, sent.permit.lapse()).await;
    sent.ended_with = Some(failure_of(&result).cloned());
    result
}

fn send(call: &Call, lane: Lane, token: Option<String>, is_probe: bool) -> Task<'static, Thrown<Box<dyn Reply>>> {
    let bearer = token.map(|token| ["Bearer ", &token].concat());
    let mut headers = Vec::new();
    if !call.config.headers.is_empty() && call.config.trusts(&call.request.url) {
        let unset = call.config.headers.iter().filter(|(name, _)| call.request.transport.header(name).is_none());
        headers.extend(unset.map(|(name, value)| (name.as_str(), value.as_str())));
    }
    headers.extend(bearer.as_deref().map(|bearer| ("authorization", bearer)));
    headers
        .extend(call.plan.key.as_ref().zip(call.key.as_ref()).map(|(plan, key)| (&*plan.header, &*key.header_value)));
    // The browser's cache makes a GET wait behind an identical one that hangs, and it knows nothing of users.
    let is_behind_a_hang = lane == Lane::Hedge || is_probe || call.dependency.state.borrow().is_hanging;
    let is_personal = call.plan.stale.is_some_and(|stale| stale.scope == Scope::User);
    let bypass_cache = call.plan.is_read && (is_behind_a_hang || is_personal);
    call.request.transport.send(&Extras { fetch: call.config.fetch.as_ref(), headers, bypass_cache })
}

impl<'a> Sent<'a> {
    fn record(call: &'a Call, lane: Lane, permit: Permit<'a>, at: Millis) -> Self {
        let mut ledger = call.ledger();
        ledger.record_send();
        call.progress.ledger.set(ledger);
        call.progress.sent.fire();
        let is_repeat = call.progress.previous.take().is_some();
        let mut state = call.dependency.state.borrow_mut();
        state.in_flight += 1;
        state.counts.attempts += 1.0;
        state.counts.retries += f64::from(u8::from(is_repeat));
        state.counts.hedges += f64::from(u8::from(lane == Lane::Hedge));
        if let Some(limit) = &call.plan.rate_limit {
            state.pace.record_send(limit, at);
        }
        Self { call, permit, number: ledger.attempts(), at, status: Cell::new(None), ended_with: None }
    }

    /// Giving up is of use only if another attempt can follow. Otherwise this one gets all the time that is left.
    async fn time_out(&self) -> Failure {
        let (call, limit) = (self.call, self.call.plan.attempt);
        expiry(call.clock(), &|| self.at + call.stretched(limit)).await;
        call.dependency.state.borrow_mut().is_hanging = true;
        // A merely slow endpoint must still answer under the defaults.
        let gives_way = limit.is_default && (call.progress.is_slow.replace(true) || self.permit.would_open());
        let is_only_limit = !limit.is_default && call.horizon().is_infinite();
        if !is_only_limit && (gives_way || !could_follow(call)) {
            pending::<()>().await;
        }
        Failure::Timeout(TimeLimit::Attempt, call.stretched(limit))
    }

    fn read_head(&self, content: &mut Content) {
        let (call, reply) = (self.call, &content.reply);
        let status = reply.status();
        self.status.set(Some(status));
        let mut ledger = call.ledger();
        let redirected = !call.plan.is_read && reply.redirected();
        if redirected && reply.header("content-type").is_some_and(|kind| names_html(&kind)) {
            ledger.record_detour();
        } else {
            ledger.record_answer(status, redirected);
        }
        call.progress.ledger.set(ledger);

        let (header, wall) = (|name: &str| reply.header(name), call.clock().wall());
        let asked = if is_success(status) { None } else { retry_after(&header, wall) };
        let reset = allowance_reset(status, &header, wall);
        if let Some(length) = asked.filter(|_| matches!(status, 429 | 503)).or(reset) {
            call.client.pause(&call.dependency, length, true);
        }
        if let Some(Failure::Http { retry_after, .. }) = &mut content.failure {
            *retry_after = asked.or(reset);
        }
    }

    /// Cut off by the deadline, after long enough to have had a fair chance.
    fn has_hung(&self, now: Millis) -> bool {
        let plan = &self.call.plan;
        now >= self.call.horizon() && now - self.at >= plan.total.length.min(plan.attempt.length) / 2.0
    }

    fn verdict(&self, failure: Option<&Failure>) -> Option<Verdict> {
        Some(match failure {
            None | Some(Failure::Http { status: ..500, .. } | Failure::TooLarge) => Verdict::Working,
            Some(Failure::Http { status: 502..=504, .. }) => Verdict::Silent,
            Some(Failure::Http { .. }) => Verdict::Broken,
            _ if self.call.client.host.platform.is_offline() => return None,
            _ if self.status.get().is_some() => Verdict::Broken,
            _ => Verdict::Silent,
        })
    }
}

impl Drop for Sent<'_> {
    fn drop(&mut self) {
        let (call, now) = (self.call, self.call.now());
        let ended_with = self.ended_with.take().or_else(|| self.has_hung(now).then(|| Some(deadline::timeout(call))));
        let verdict = ended_with.as_ref().and_then(|failure| self.verdict(failure.as_ref()));
        let failure = ended_with.as_ref().and_then(Option::as_ref);
        let mut state = call.dependency.state.borrow_mut();
        state.in_flight -= 1;
        if let Some(verdict) = verdict {
            state.last_attempt_failed = verdict != Verdict::Working;
            state.is_hanging = matches!(failure, Some(Failure::Timeout(..)));
            if verdict == Verdict::Working {
                state.latency.record(now - self.at);
            }
        }
        drop(state);
        let (duration, aborted) = (now - self.at, ended_with.is_none());
        let code = failure
            .map(Failure::code)
            .filter(|_| self.status.get().is_none_or(|status| status >= 400 || is_success(status)));
        call.emit(Event::Attempt { attempt: self.number, duration, status: self.status.get(), code, aborted });
        match (verdict, failure) {
            (Some(verdict), _) => self.permit.settle(verdict),
            (None, Some(failure)) => call.fail_offline(failure),
            (None, None) => {}
        }
    }
}
