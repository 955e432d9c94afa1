//! One call's dealings with its saved copy.

use super::copies::{Copies, Stake};
use crate::{
    host::{Reply, Task},
    model::{
        copy::{FORMAT, Label, SavedCopy, Selection, StorageFault},
        event::Event,
        failure::Failure,
        http::{Body, Head},
        message::Message,
        options::Scope,
        time::{EpochMillis, MINUTE, Millis, SECOND},
    },
    pipeline::{
        Answer, Call, Source,
        answer::{Attempted, Content, status_of},
        body::read_reply,
        fingerprint::{Likeness, fingerprint},
        stages::validate::check_schema,
    },
    policy::{
        plan::StalePlan,
        saving::{capacity, key_prefix, objection, revokes_copy, storable, why_worse},
        sign_in::user_hash,
    },
    wait::{by, unless},
};
use std::rc::Rc;

/// A body that is still coming after this long is a stream.
const LONGEST_DOWNLOAD: Millis = MINUTE;
const LONGEST_SCHEMA_CHECK: Millis = SECOND;

pub struct Claim {
    pub plan: StalePlan,
    call: Rc<Call>,
    stake: Stake,
}

#[derive(PartialEq)]
pub enum Age {
    /// Within `freshFor`.
    Fresh,
    /// Within `maxAge`.
    Usable,
}

/// An answer that may be saved, once its body is here.
struct Candidate {
    head: Head,
    asked_at: EpochMillis,
    body: Arrival,
}

enum Arrival {
    Whole(Body),
    Coming(Box<dyn Reply>),
}

impl Claim {
    /// Gives `None` if this call can have no copy.
    pub async fn stake(call: &Rc<Call>) -> Option<Self> {
        let plan = call.plan.stale?;
        let by_user = plan.scope == Scope::User;
        let decline = |reason| {
            call.emit(Event::Storage { reason });
            None
        };
        let user = match &call.user {
            Some(user) if by_user => user_hash(user),
            None if by_user => return decline("no-user"),
            _ => String::new(),
        };
        let by_option = |name: &str| matches!(name, "credentials" | "integrity");
        let Some(digest) = fingerprint(call, Likeness { by_option, by_user, by_token: !by_user }).await else {
            return decline("no-key");
        };
        let url = &call.request.url;
        let label = Label {
            format: FORMAT,
            key: key_prefix(url) + &digest.finish(),
            method: call.request.method.clone(),
            resource: url.resource().to_owned(),
            user,
            asked_at: 0.0,
            saved_at: 0.0,
            expires_at: 0.0,
            size: 0.0,
        };
        let copies = call.client.copies();
        copies.put_in_use(&[plan.storage]);
        Some(Self { plan, call: call.clone(), stake: Copies::stake(copies, label) })
    }

    /// A caller who asks to go round the HTTP cache wants no fresh copy either.
    pub fn may_be_fresh(&self) -> bool {
        let wants_network = |mode: String| matches!(mode.as_str(), "no-store" | "no-cache" | "reload");
        self.plan.fresh_for > 0.0 && !self.call.request.transport.option("cache").is_some_and(wants_network)
    }

    /// The copy, as a stale answer, if it is young enough and fit for this caller.
    pub fn find(&self, wanted: Age) -> Task<'_, Option<Answer>> {
        Box::pin(async move {
            let call = &*self.call;
            let copy = self
                .stake
                .read(call.clock(), self.plan.storage)
                .await
                .inspect_err(|fault| self.report(*fault))
                .ok()??;
            // After the clock has been set back, nobody can say that a copy is fresh.
            let age = call.clock().wall() - copy.label.saved_at;
            let age = if age < 0.0 { self.plan.max_age } else { age };
            let is_fresh = || age <= self.plan.fresh_for && !self.stake.copies.is_in_doubt(&copy.label);
            if age > self.plan.max_age || wanted == Age::Fresh && !is_fresh() {
                return None;
            }
            let mut content = Content::from_body(call, &copy.head, &copy.body)?;
            by(call.clock(), call.now() + LONGEST_SCHEMA_CHECK, check_schema(call, &mut content)).await?.ok()?;
            // Even a public copy was found by a token, whose user may have left since.
            let is_own =
                if self.plan.scope == Scope::Public { call.user_is_current() } else { call.tabs_agree_on_user() };
            let is_servable = is_own && !self.stake.is_revoked();
            is_servable.then_some(Answer {
                content,
                source: Source::Cache,
                stale: true,
                updated_at: copy.label.saved_at,
                problem: None,
            })
        })
    }

    pub fn is_revoked_by(&self, result: &Attempted) -> bool {
        status_of(result).is_some_and(revokes_copy)
    }

    /// Saves or deletes the copy as the result requires, without delaying the answer.
    pub fn update(self, result: &Attempted) {
        if let Some(candidate) = self.consider(result) {
            let clock = self.call.client.host.clock.clone();
            clock.spawn(Box::pin(async move { self.save(candidate, false).await }));
        }
    }

    /// As `update`, for a result that came after the caller had been answered.
    pub async fn refresh(self, result: Attempted) {
        if let Some(candidate) = self.consider(&result) {
            self.save(candidate, true).await;
        }
    }

    fn consider(&self, result: &Attempted) -> Option<Candidate> {
        if self.is_revoked_by(result) {
            let selection = Selection::KeyPrefix(self.stake.label().key.clone());
            self.call.client.drop_in_background(selection);
        }
        let content =
            result.as_ref().ok().filter(|content| content.failure.is_none() || content.reply.status() == 0)?;
        if let Some(reason) = objection(&self.plan, content.reply.status(), &|name| content.reply.header(name)) {
            self.call.emit(Event::Storage { reason });
            return None;
        }
        let body = match &content.parsed {
            Some(parsed) => Arrival::Whole(parsed.body.clone()),
            None => Arrival::Coming(content.reply.branch()?),
        };
        Some(Candidate { head: storable(content.reply.head()), asked_at: content.asked_at, body })
    }

    fn save(&self, candidate: Candidate, is_refresh: bool) -> Task<'_, ()> {
        Box::pin(async move {
            let call = &*self.call;
            let body = self.receive(candidate.body).await;
            if why_worse(&candidate.head, &Head::bare(200)).is_some()
                && let Ok(Some(copy)) = self.stake.read(call.clock(), self.plan.storage).await
                && copy.label.expires_at > call.clock().wall()
                && let Some(reason) = why_worse(&candidate.head, &copy.head)
            {
                return call.emit(Event::Storage { reason });
            }
            let body = match body {
                Ok(_) if self.stake.is_revoked() || self.stake.is_outranked(candidate.asked_at) => return,
                Ok(_) if !call.tabs_agree_on_user() => return call.emit(Event::Storage { reason: "user-changed" }),
                Ok(body) => body,
                Err(reason) => return call.emit(Event::Storage { reason }),
            };
            let (head, saved_at) = (candidate.head, call.clock().wall());
            let head_size: usize = head.headers.iter().map(|(name, value)| name.len() + value.len()).sum();
            let vault = self.stake.copies.vault(self.plan.storage);
            let body_size = vault.map_or(body.size, |vault| vault.room_for(&body));
            let size = body_size + (head_size + self.stake.label().resource.len()) as f64;
            if size > capacity(self.plan.storage).bytes {
                return call.emit(Event::Storage { reason: "too-large" });
            }
            let label = Label {
                asked_at: candidate.asked_at,
                saved_at,
                expires_at: (saved_at + self.plan.max_age).min(f64::MAX),
                size,
                ..self.stake.label().clone()
            };
            let copy = Rc::new(SavedCopy { label, head, body });
            if !self.stake.copies.remember(&copy) {
                return;
            }
            if is_refresh {
                call.emit(Event::Refresh { updated_at: saved_at });
            }
            // A listener may have just dropped it.
            let Some(vault) = vault.filter(|_| !self.stake.is_revoked()) else {
                return;
            };
            match vault.write(call.clock(), copy.clone()).await {
                Ok(()) => call
                    .client
                    .post(&Message::Saved { storage: self.plan.storage.name().to_owned(), label: copy.label.clone() }),
                Err(fault) => self.report(fault),
            }
        })
    }

    async fn receive(&self, body: Arrival) -> Result<Body, &'static str> {
        let (call, largest) = (&*self.call, capacity(self.plan.storage).largest_body);
        let mut reply = match body {
            Arrival::Whole(body) => return if body.size <= largest { Ok(body) } else { Err("too-large") },
            Arrival::Coming(reply) => reply,
        };
        let reading = Box::pin(read_reply(call.clock(), &mut *reply, call.plan.idle.length, largest));
        let too_long = by(call.clock(), call.now() + LONGEST_DOWNLOAD, call.client.closed.fired());
        match unless(reading, async { too_long.await.unwrap_or_default() }).await {
            Some(Ok(body)) => Ok(body),
            Some(Err(Failure::TooLarge)) => Err("too-large"),
            Some(Err(_)) => Err("incomplete"),
            None => Err("stream"),
        }
    }

    fn report(&self, fault: StorageFault) {
        self.call.emit(Event::Storage { reason: fault.name() });
    }
}
