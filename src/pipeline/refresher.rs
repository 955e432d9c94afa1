//! Runs the app's `refresh()` once for all the calls that saw a 401, and in one tab at a time.

use super::{
    Call, Client,
    stages::auth::{ask_token, own_token},
};
use crate::{
    model::{
        failure::{Failure, TimeLimit},
        message::Message,
        time::{Millis, SECOND},
        value::Value,
    },
    policy::config::Config,
    wait::{Gate, Signal, by},
};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

const LONGEST_REFRESH: Millis = 30.0 * SECOND;
/// A call made during a refresh may be the refresh's own, and then the two would wait for each other.
const PATIENCE_OF_A_SUSPECT: Millis = 5.0 * SECOND;

#[derive(Default)]
pub struct Refresher {
    phase: Cell<Phase>,
    rounds_done: Cell<u32>,
    last_succeeded: Cell<bool>,
    /// How often `refresh()` has succeeded, here or in another tab.
    renewals: Cell<u32>,
    finished: Signal,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    WaitingForLock,
    /// `refresh()` is on the stack.
    Calling,
    Awaiting,
}

/// What a call sent, and when that was in relation to refreshes.
pub struct Credentials {
    made_in: (Phase, u32),
    token: RefCell<Option<String>>,
    has_asked: Cell<bool>,
    /// Held by `note_first_token`, which a later ask must not overtake.
    noting: Gate,
    rounds_done: Cell<u32>,
    renewals: Cell<u32>,
}

impl Credentials {
    fn note(&self, token: Option<String>, renewals: u32) {
        self.token.replace(token);
        self.renewals.set(renewals);
        self.has_asked.set(true);
    }
}

impl Refresher {
    pub fn credentials(&self) -> Credentials {
        let rounds_done = self.rounds_done.get();
        Credentials {
            made_in: (self.phase.get(), rounds_done),
            token: RefCell::default(),
            has_asked: Cell::default(),
            noting: Gate::default(),
            rounds_done: rounds_done.into(),
            renewals: Cell::default(),
        }
    }

    pub async fn fetch_token(&self, call: &Call) -> Result<Option<String>, Failure> {
        drop(call.waiting_for(TimeLimit::Token, call.credentials.noting.enter(1)).await);
        let (sent, renewals) = (&call.credentials, self.renewals.get());
        sent.rounds_done.set(self.rounds_done.get());
        let token = own_token(call).await?;
        // With no `user` to ask, a token that no refresh explains may be the next user's.
        let is_renewed = sent.renewals.get() != self.renewals.get() || self.phase.get() == Phase::Awaiting;
        if call.is_known_by_token() && sent.has_asked.get() && token != *sent.token.borrow() && !is_renewed {
            // `fetch` would have sent it at once, under the token of that moment.
            return if call.ledger().attempts() == 0 {
                Ok(sent.token.borrow().clone())
            } else {
                Err(Failure::UserChanged)
            };
        }
        sent.note(token.clone(), renewals);
        Ok(token)
    }

    /// For a call that has yet to reach `fetch_token`, because it has to wait.
    pub async fn note_first_token(&self, call: &Call) {
        let (sent, renewals) = (&call.credentials, self.renewals.get());
        if sent.has_asked.get() || call.progress.awaited.get().is_some() {
            return;
        }
        let _counted = (sent.noting.barge(), call.dependency.awaiting_token.barge());
        if let Ok(token) = ask_token(&call.client, &call.config).await {
            sent.note(token, renewals);
        }
    }

    pub fn count_renewal(&self) {
        self.renewals.set(self.renewals.get().wrapping_add(1));
    }

    /// Whether there are now newer credentials than those the call was refused with.
    pub async fn renew(&self, call: &Call, refresh: &Value) -> bool {
        let round = self.rounds_done.get();
        if call.credentials.rounds_done.get() != round && self.phase.get() == Phase::Idle {
            return self.last_succeeded.get();
        }
        let patience = match call.credentials.made_in {
            (Phase::Calling, made_in) if made_in == round => return false,
            (Phase::Awaiting, made_in) if made_in == round => PATIENCE_OF_A_SUSPECT,
            _ => Millis::INFINITY,
        };
        if self.phase.get() == Phase::Idle {
            self.phase.set(Phase::WaitingForLock);
            let refused = call.credentials.token.borrow().clone();
            let work = run_round(call.client.clone(), call.config.clone(), refresh.clone(), refused);
            call.client.in_background(Box::pin(work));
        }
        by(call.clock(), call.now() + patience, self.finished.next()).await.is_some() && self.last_succeeded.get()
    }
}

/// It runs on its own, so the abort of the call that started it does not fail the others.
async fn run_round(client: Rc<Client>, config: Rc<Config>, refresh: Value, refused: Option<String>) {
    let (refresher, host) = (&client.refresher, &client.host);
    let work = async {
        let lock = client.lock("refresh", true).await;
        let is_renewed = ask_token(&client, &config).await.is_ok_and(|token| token.is_some() && token != refused);
        if is_renewed {
            return true;
        }
        refresher.phase.set(Phase::Calling);
        let running = host.app.ask(&refresh);
        refresher.phase.set(Phase::Awaiting);
        let result = running.await;
        if result.is_ok() {
            refresher.count_renewal();
            client.post(&Message::Refreshed { origin: config.origin().to_owned() });
        }
        if let Some(lock) = lock {
            client.release_soon(lock);
        }
        result.inspect_err(|cause| host.app.warn("auth.refresh() failed, so callers get the 401", Some(cause))).is_ok()
    };
    let succeeded = by(&*host.clock, host.clock.now() + LONGEST_REFRESH, Box::pin(work)).await;
    if succeeded.is_none() {
        host.app.warn("auth.refresh() did not finish within 30 s", None);
    }
    refresher.last_succeeded.set(succeeded == Some(true));
    refresher.rounds_done.set(refresher.rounds_done.get().wrapping_add(1));
    refresher.phase.set(Phase::Idle);
    refresher.finished.fire();
}
