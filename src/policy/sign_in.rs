//! Tabs share cookies, but each has its own idea of who is signed in. This tells when that idea is out of date.

use super::digest::Digest;
use crate::model::time::EpochMillis;

#[derive(Clone)]
pub struct SignIn {
    /// A hash of the id, or empty for nobody.
    pub user: String,
    pub at: EpochMillis,
}

pub struct SignIns {
    /// The first user seen has been signed in since no earlier than this.
    last_without_user: EpochMillis,
    own_id: Option<String>,
    own: Option<SignIn>,
    newest: Option<SignIn>,
    /// Goes up whenever another tab reports a user other than the last one known.
    changes_heard: u32,
    changes_seen: u32,
}

#[derive(PartialEq)]
pub enum Change {
    None,
    /// Another tab has seen something newer.
    Late,
    /// The other tabs should be told.
    News,
}

pub fn user_hash(id: &str) -> String {
    Digest::of(&["user ", id].concat())
}

impl SignIns {
    pub fn new(created_at: EpochMillis) -> Self {
        Self { last_without_user: created_at, own_id: None, own: None, newest: None, changes_heard: 0, changes_seen: 0 }
    }

    /// Notes what `user()` said.
    pub fn observe(&mut self, id: Option<&str>, wall: EpochMillis) -> Change {
        if id == self.own_id.as_deref() {
            if id.is_none() {
                self.last_without_user = wall;
            }
            return Change::None;
        }
        // A tab that signs out on hearing of another's sign-in is only catching up.
        let is_catching_up = id.is_none() && self.is_behind();
        let at = if self.own.is_none() { self.last_without_user } else { wall };
        let own = SignIn { user: id.map(user_hash).unwrap_or_default(), at };
        self.own_id = id.map(str::to_owned);
        self.changes_seen = self.changes_seen.wrapping_add(1);
        self.own = Some(own.clone());
        if is_catching_up || !self.is_newest(&own, wall) {
            return Change::Late;
        }
        self.newest = Some(own);
        Change::News
    }

    pub fn hear(&mut self, theirs: SignIn, wall: EpochMillis) {
        if self.is_newest(&theirs, wall) {
            let is_change = self.newest.as_ref().is_none_or(|known| known.user != theirs.user);
            self.changes_heard = self.changes_heard.wrapping_add(is_change.into());
            self.newest = Some(theirs);
        }
    }

    /// Whether another tab has seen a newer sign-in than the user this tab last saw.
    pub fn is_behind(&self) -> bool {
        let differs = |own: &SignIn| self.newest.as_ref().is_some_and(|newest| newest.user != own.user);
        self.own_id.is_some() && self.own.as_ref().is_some_and(differs)
    }

    /// As `is_behind`, but a sign-out does not count.
    pub fn is_replaced(&self) -> bool {
        self.is_behind() && self.newest.as_ref().is_some_and(|newest| !newest.user.is_empty())
    }

    pub fn changes_seen(&self) -> u32 {
        self.changes_seen
    }

    pub fn changes_heard(&self) -> u32 {
        self.changes_heard
    }

    /// Goes up with every change of user, in this tab or another.
    pub fn changes(&self) -> u32 {
        self.changes_heard.wrapping_add(self.changes_seen)
    }

    pub fn last_seen(&self) -> Option<String> {
        self.own_id.clone()
    }

    pub fn newest(&self) -> Option<&SignIn> {
        self.newest.as_ref()
    }

    /// A sign-in from the future was made before the clock was set back, and outranks nothing.
    fn is_newest(&self, candidate: &SignIn, wall: EpochMillis) -> bool {
        candidate.at <= wall + 1.0
            && self.newest.as_ref().is_none_or(|known| candidate.at >= known.at || known.at > wall + 1.0)
    }
}
