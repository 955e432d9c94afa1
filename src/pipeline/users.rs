//! Who is signed in, and whether a call may still act for the user who made it.

use super::{Call, Client};
use crate::{
    model::{
        copy::{Label, Selection},
        failure::Failure,
        url::Url,
    },
    policy::{
        config::Config,
        sign_in::{Change, SignIn, user_hash},
    },
};
use std::rc::Rc;

/// How many changes of user a client had seen for itself, and heard of from other tabs, when a call was made.
pub struct ChangesBefore {
    seen: u32,
    heard: u32,
}

impl ChangesBefore {
    /// For a call that was made before the last change.
    pub fn go_back_one(&mut self) {
        self.seen = self.seen.wrapping_sub(1);
    }
}

impl Client {
    /// Who is signed in, and whether another tab has seen a newer sign-in.
    pub fn signed_in(&self) -> (Option<String>, bool) {
        (self.current_user(&self.config()), self.is_behind())
    }

    /// A call made by `user()` itself cannot be checked until that has returned.
    pub fn is_asking_user(&self) -> bool {
        self.is_asking_user.get()
    }

    /// Asks the app who is signed in, and tells the other tabs if that has changed.
    pub(super) fn current_user(&self, config: &Config) -> Option<String> {
        let source = config.user.as_ref()?;
        // A `user()` that makes a call would otherwise be asked again for it, until the stack overflows.
        if self.is_asking_user.replace(true) {
            return self.sign_ins.borrow().last_seen();
        }
        let user = self.host.app.user(source).unwrap_or_else(|cause| {
            self.host.app.warn("user() failed, so nobody counts as signed in", Some(&cause));
            None
        });
        self.is_asking_user.set(false);
        let change = self.sign_ins.borrow_mut().observe(user.as_deref(), self.host.clock.wall());
        if change != Change::None {
            self.outdate_reads();
        }
        if change == Change::News {
            self.share_sign_in();
        }
        user
    }

    /// Cookies changed before this news came, so what this tab saved meanwhile may be the next user's.
    pub(super) fn hear_sign_in(self: &Rc<Self>, theirs: SignIn) {
        let mut sign_ins = self.sign_ins.borrow_mut();
        let was_behind = sign_ins.is_behind();
        sign_ins.hear(theirs, self.host.clock.wall());
        let overtaken = sign_ins.last_seen().filter(|_| !was_behind && sign_ins.is_behind());
        drop(sign_ins);
        if let Some(user) = overtaken {
            self.host.clock.spawn(self.drop_everywhere(Selection::User(user_hash(&user))));
        }
    }

    /// Whether another tab has saved a copy for a user who is no longer the one signed in.
    pub(super) fn is_misfiled(&self, label: &Label) -> bool {
        let config = self.config();
        if label.user.is_empty() || Url::new(label.resource.clone()).origin() != config.origin() {
            return false;
        }
        self.current_user(&config);
        self.sign_ins.borrow().newest().is_some_and(|newest| newest.user != label.user)
    }

    pub(super) fn changes_so_far(&self) -> ChangesBefore {
        let sign_ins = self.sign_ins.borrow();
        ChangesBefore { seen: sign_ins.changes_seen(), heard: sign_ins.changes_heard() }
    }

    /// For whatever is held back by this. It may also mean that two clients share a name by mistake, so it is said.
    pub(super) fn is_behind(&self) -> bool {
        let is_behind = self.sign_ins.borrow().is_behind();
        if !self.has_said_behind.replace(is_behind) && is_behind {
            let message = "another tab or client has seen a newer user than user() gives here, so the outbox and saved \
                copies wait. Clients that have different users need a name each";
            self.host.app.warn(message, None);
        }
        is_behind
    }
}

impl Call {
    /// Whether the user who made the call is still the one signed in, as far as any tab has said since.
    pub(super) fn user_is_current(&self) -> bool {
        if self.config.user.is_none() {
            return true;
        }
        let latest = Some(self.client.config()).filter(|latest| latest.user.is_some());
        let is_same = self.client.current_user(latest.as_ref().unwrap_or(&self.config)) == self.user;
        let (sign_ins, before) = (self.client.sign_ins.borrow(), &self.changes_before);
        // Pages start to read before their session has loaded. Such a read passes to the first user, and to no other.
        let is_own = match self.user.is_none() && self.plan.is_read {
            true => sign_ins.changes_seen().wrapping_sub(before.seen) <= 1,
            false => is_same,
        };
        is_own && !(sign_ins.is_behind() && sign_ins.changes_heard() != before.heard)
    }

    /// Whether only the token tells whose write this is.
    pub(super) fn is_known_by_token(&self) -> bool {
        !self.plan.is_read && self.config.user.is_none()
    }

    /// Cookies change for all tabs at once, so a tab that lags may be getting the new user's answers.
    pub(super) fn tabs_agree_on_user(&self) -> bool {
        let is_own = || self.config.user.is_none() || self.client.sign_ins.borrow().last_seen() == self.user;
        self.user_is_current() && is_own() && !self.client.is_behind()
    }

    /// With no token of its own, a lagging tab's write would be carried out for the new user.
    pub(super) fn check_user_before_sending(&self, has_token: bool) -> Result<(), Failure> {
        if !self.user_is_current() {
            return Err(Failure::UserChanged);
        }
        let transport = &self.request.transport;
        let rests_on_cookies = || {
            let has_cookies =
                self.config.trusts(&self.request.url) || transport.option("credentials").as_deref() == Some("include");
            !self.plan.is_read && self.plan.auth && !has_token && has_cookies && !self.has_own_authorization()
        };
        let is_replaced = self.client.sign_ins.borrow().is_replaced();
        if is_replaced && rests_on_cookies() { Err(Failure::UserChanged) } else { Ok(()) }
    }
}
