//! One call: what was asked, under which plan, and how far it has got.

use super::{Client, answer::Attempted, dependency::Dependency, refresher::Credentials, users::ChangesBefore};
use crate::{
    host::{Clock, Request, Upload},
    model::{
        event::{Event, Subject},
        failure::{Facts, Failure, TimeLimit},
        http::is_blank,
        options::{Mistake, Policy},
        time::Millis,
        value::Value,
    },
    policy::{
        config::Config,
        idempotency::Key,
        ledger::Ledger,
        plan::{Plan, Timeout},
    },
    wait::Signal,
};
use std::{
    cell::{Cell, OnceCell},
    rc::Rc,
};

/// Default limits allow for an uplink as slow as 50 KB a second.
const TIME_PER_UPLOADED_BYTE: Millis = 0.02;

#[derive(Clone)]
pub enum Mode {
    /// Settles at the headers, as `fetch` does.
    Response,
    Json {
        schema: Option<Value>,
    },
}

pub struct Call {
    pub client: Rc<Client>,
    pub request: Request,
    pub plan: Plan,
    pub mode: Mode,
    pub id: u32,
    pub(super) config: Rc<Config>,
    pub(super) dependency: Rc<Dependency>,
    pub(super) origin: Rc<Dependency>,
    /// It fetches another call's fallback, which may be a static file that works while the origin's API is down.
    pub(super) is_fallback: bool,
    pub(super) key: Option<Key>,
    pub(super) started: Millis,
    pub(super) user: Option<String>,
    pub(super) changes_before: ChangesBefore,
    pub(super) credentials: Credentials,
    pub(super) progress: Progress,
}

#[derive(Default)]
pub(super) struct Progress {
    pub ledger: Cell<Ledger>,
    pub retries: Cell<u32>,
    /// Fires as each request leaves.
    pub sent: Signal,
    pub upload_size: Cell<f64>,
    /// Set once an attempt has timed out under the default limit.
    pub is_slow: Cell<bool>,
    /// Names the app's callback that has yet to settle.
    pub awaited: Cell<Option<TimeLimit>>,
    /// The result to fall back on, if the attempt meant to replace it is never sent.
    pub previous: Cell<Option<Attempted>>,
    /// The call whose request this one shares.
    pub leader: OnceCell<Rc<Call>>,
    /// The latest deadline of the calls that share this one's request.
    pub followers_deadline: Cell<Millis>,
    pub failed_offline: Signal,
    /// What made `failed_offline` fire.
    pub offline_failure: OnceCell<Failure>,
    /// A newer call to the same endpoint came, under `latest`.
    pub replaced: Signal,
    /// A newer write to the same URL came.
    pub superseded: Signal,
}

struct Awaited<'a>(&'a Progress);

impl Drop for Awaited<'_> {
    fn drop(&mut self) {
        self.0.awaited.set(None);
    }
}

impl Call {
    /// Takes everything that could change later: the configuration, the user and the time.
    pub fn new(client: &Rc<Client>, request: Request, own: Option<&Policy>, mode: Mode) -> Result<Rc<Self>, Mistake> {
        let plan = client.config().plan(&request.method, &request.url, own);
        let call = Rc::new(Self::with_plan(client, request, plan.map_err(|mistake| mistake.under("policy"))?, mode));
        // The review knows only the configuration, and would misjudge a call that has a policy of its own.
        if own.is_none() {
            call.dependency.state.borrow_mut().sightings.add(&call.request.method, &call.plan.route);
        }
        Ok(call)
    }

    pub(super) fn with_plan(client: &Rc<Client>, request: Request, plan: Plan, mode: Mode) -> Self {
        let config = client.config();
        if let Some(warning) = config.take_warning() {
            client.host.app.warn(warning, None);
        }
        let user = client.current_user(&config);
        // `no-cors` drops the header without a word, and a retry would then run the write twice.
        let key = plan.key.as_ref().filter(|_| request.transport.option("mode").as_deref() != Some("no-cors"));
        let key = key
            .map(|key| Key::new(key, request.transport.header(&key.header), || client.host.platform.secure_random()));
        let progress = Progress::default();
        progress.upload_size.set(match request.upload {
            Upload::Bytes(size) => size,
            Upload::Unmeasured => 0.0,
            Upload::Stream => f64::INFINITY,
        });
        Self {
            id: client.next_call_id(),
            dependency: client.dependencies.get(plan.dependency()),
            origin: client.dependencies.get(request.url.origin()),
            is_fallback: false,
            started: client.host.clock.now(),
            credentials: client.refresher.credentials(),
            client: client.clone(),
            config,
            request,
            plan,
            mode,
            key,
            user,
            changes_before: client.changes_so_far(),
            progress,
        }
    }

    /// For a call that the app made a while ago, as `user`.
    pub fn backdate(&mut self, waited: Millis, user: Option<String>) {
        self.started -= waited;
        if user != self.user {
            self.changes_before.go_back_one();
        }
        self.user = user;
    }

    /// The URL of a write that leaves nothing of what was there.
    pub fn replaced_url(&self) -> Option<&str> {
        let replaces = ["PUT", "DELETE"].iter().any(|method| method.eq_ignore_ascii_case(&self.request.method));
        (replaces && !self.plan.is_read).then(|| self.request.url.href())
    }

    pub fn facts(&self) -> Facts<'_> {
        let ledger = self.progress.leader.get().map_or(self.ledger(), |leader| leader.ledger());
        Facts {
            method: &self.request.method,
            resource: self.request.url.resource(),
            dependency: &self.dependency.name,
            attempts: ledger.attempts(),
            outcome: ledger.outcome(),
            is_write: !self.plan.is_read,
            idempotency_key: self.key.as_ref().map(|key| key.text.as_str()),
        }
    }

    pub(super) fn clock(&self) -> &dyn Clock {
        &*self.client.host.clock
    }

    pub(super) fn now(&self) -> Millis {
        self.clock().now()
    }

    pub(super) fn random(&self) -> f64 {
        self.client.host.platform.random()
    }

    pub(super) fn ledger(&self) -> Ledger {
        self.progress.ledger.get()
    }

    pub(super) fn has_own_authorization(&self) -> bool {
        self.request.transport.header("authorization").is_some_and(|value| !is_blank(&value))
    }

    pub(super) fn fail_offline(&self, failure: &Failure) {
        self.progress.offline_failure.get_or_init(|| failure.clone());
        self.progress.failed_offline.fire();
    }

    /// Awaits a callback of the app, which is named if the call times out first.
    pub(super) async fn waiting_for<T>(&self, name: TimeLimit, callback: impl Future<Output = T>) -> T {
        self.progress.awaited.set(Some(name));
        let _awaited = Awaited(&self.progress);
        callback.await
    }

    /// The last answer stands in for an attempt that was never sent. That must not hide a fault in `auth.token()`.
    pub(super) fn previous_or(&self, failure: Failure) -> Attempted {
        let Some(previous) = self.progress.previous.take() else { return Err(failure) };
        if matches!(failure, Failure::Token(_) | Failure::Timeout(TimeLimit::Token, _)) {
            self.client.host.app.warn(&failure.message(&self.facts()), failure.cause());
        }
        previous
    }

    pub(super) fn stretched(&self, limit: Timeout) -> Millis {
        let allowance = (self.progress.upload_size.get() * TIME_PER_UPLOADED_BYTE).floor();
        limit.length + if limit.is_default { allowance } else { 0.0 }
    }

    pub(super) fn deadline(&self) -> Millis {
        self.started + self.stretched(self.plan.total)
    }

    /// How long anyone will wait for this call's request.
    pub(super) fn horizon(&self) -> Millis {
        self.deadline().max(self.progress.followers_deadline.get())
    }

    /// Whether nothing rules out sending this request again. A 401 replay needs no more than this.
    pub(super) fn can_be_resent(&self) -> bool {
        self.request.upload != Upload::Stream
            && !self.progress.superseded.has_fired()
            && (self.plan.is_read || !self.ledger().was_handled())
    }

    pub(super) fn emit(&self, event: Event) {
        let subject = Subject {
            kind: event.kind(),
            dependency: &self.dependency.name,
            call: Some(self.id),
            method: Some(&self.request.method),
            url: Some(self.request.url.resource()),
        };
        self.client.listeners.notify(&*self.client.host.app, &subject, &event);
    }
}
