//! A client's saved copies. Memory holds the recent ones, and stands in when lasting storage fails.

use super::vault::Vault;
use crate::{
    host::{Clock, Platform},
    model::{
        copy::{Label, SavedCopy, Selection, StorageFault},
        options::StorageKind,
        time::EpochMillis,
    },
    policy::{
        catalog::{Catalog, Filter},
        saving::capacity,
    },
};
use slab::Slab;
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

/// Past this many, all copies are in doubt.
const MOST_DOUBTS: usize = 100;

pub struct Copies {
    pub(super) memory: RefCell<Catalog>,
    pub(super) vaults: Vec<Vault>,
    /// Whether any policy has asked for copies. Until then a write has none to drop.
    pub(super) is_in_use: Cell<bool>,
    interests: RefCell<Slab<Rc<Interest>>>,
    /// The key prefixes of URLs that a write may or may not have changed, and when.
    doubts: RefCell<Vec<(String, EpochMillis)>>,
}

struct Interest {
    label: Label,
    is_revoked: Cell<bool>,
    /// When the newest answer that another tab has saved meanwhile was asked for.
    newest_elsewhere: Cell<EpochMillis>,
}

/// A read's interest in one copy. If that copy is dropped meanwhile, the read's answer may be just as out of date.
pub struct Stake {
    pub copies: Rc<Copies>,
    interest: Rc<Interest>,
    place: usize,
}

impl Default for Copies {
    fn default() -> Self {
        Self {
            memory: RefCell::new(Catalog::new(capacity(StorageKind::Memory))),
            vaults: Vec::new(),
            is_in_use: Cell::new(false),
            interests: RefCell::default(),
            doubts: RefCell::default(),
        }
    }
}

impl Copies {
    pub fn new(platform: &dyn Platform, name: &str) -> Self {
        let vault = |kind| Vault::new(kind, platform.shelf(name, kind));
        Self { vaults: vec![vault(StorageKind::IndexedDb), vault(StorageKind::LocalStorage)], ..Self::default() }
    }

    pub fn put_in_use(&self, kinds: &[StorageKind]) {
        for kind in kinds {
            self.is_in_use.set(true);
            if let Some(vault) = self.vault(*kind) {
                vault.is_in_use.set(true);
            }
        }
    }

    /// Another tab has saved a copy, so the one in memory here is no longer the last good answer.
    pub fn hear_saved(&self, kind: Option<StorageKind>, label: Label) {
        let mut memory = self.memory.borrow_mut();
        if !memory.has_newer_than(&label) {
            memory.remove(&label.key);
        }
        for (_, interest) in self.interests.borrow().iter().filter(|(_, interest)| interest.label.key == label.key) {
            interest.newest_elsewhere.set(interest.newest_elsewhere.get().max(label.asked_at));
        }
        if let Some(vault) = kind.and_then(|kind| self.vault(kind)) {
            vault.note(label);
        }
    }

    /// Such copies still serve in an outage, but no longer as fresh.
    pub(super) fn doubt(&self, prefix: String, at: EpochMillis) {
        let mut doubts = self.doubts.borrow_mut();
        if doubts.len() < MOST_DOUBTS {
            doubts.push((prefix, at));
        } else {
            *doubts = vec![(String::new(), at)];
        }
    }

    pub(super) fn is_in_doubt(&self, label: &Label) -> bool {
        self.doubts.borrow().iter().any(|(prefix, at)| label.asked_at < *at && label.key.starts_with(prefix.as_str()))
    }

    /// For a tab that may have missed an order to drop copies.
    pub fn forget_memory(&self) {
        self.drop_from_memory(&Filter::new(Selection::KeyPrefix(String::new())));
    }

    pub(super) fn drop_from_memory(&self, filter: &Filter) {
        self.memory.borrow_mut().remove_matching(filter);
        for (_, interest) in self.interests.borrow().iter() {
            if filter.matches(&interest.label) {
                interest.is_revoked.set(true);
            }
        }
    }

    pub(super) fn stake(copies: Rc<Self>, label: Label) -> Stake {
        let interest = Rc::new(Interest { label, is_revoked: Cell::new(false), newest_elsewhere: Cell::new(0.0) });
        let place = copies.interests.borrow_mut().insert(interest.clone());
        Stake { copies, interest, place }
    }

    pub(super) fn vault(&self, kind: StorageKind) -> Option<&Vault> {
        self.vaults.iter().find(|vault| vault.kind == kind)
    }

    /// Returns false if a newer answer is already here.
    pub(super) fn remember(&self, copy: &Rc<SavedCopy>) -> bool {
        let is_newest = !self.memory.borrow().has_newer_than(&copy.label);
        self.keep_in_memory(copy, copy.label.saved_at);
        is_newest
    }

    fn keep_in_memory(&self, copy: &Rc<SavedCopy>, used_at: f64) {
        let mut memory = self.memory.borrow_mut();
        memory.add(copy.label.clone(), Some(copy.clone()), used_at);
        memory.trim();
    }
}

impl Stake {
    pub fn label(&self) -> &Label {
        &self.interest.label
    }

    pub fn is_revoked(&self) -> bool {
        self.interest.is_revoked.get()
    }

    /// Such a copy must stay out of memory, where it would hide the newer one in storage.
    pub fn is_outranked(&self, asked_at: EpochMillis) -> bool {
        asked_at < self.interest.newest_elsewhere.get()
    }

    pub async fn read(&self, clock: &dyn Clock, kind: StorageKind) -> Result<Option<Rc<SavedCopy>>, StorageFault> {
        let (copies, key) = (&self.copies, &self.label().key);
        let in_memory = || copies.memory.borrow().get(key, clock.wall());
        if let Some(vault) = copies.vault(kind) {
            vault.touch(key, clock.wall());
            if in_memory().is_none()
                && let Some(copy) = vault.read(clock, key).await?
                && !self.is_revoked()
            {
                let copy = Rc::new(copy);
                if self.is_outranked(copy.label.asked_at) {
                    return Ok(Some(copy));
                }
                copies.keep_in_memory(&copy, clock.wall());
            }
        }
        Ok(in_memory())
    }
}

impl Drop for Stake {
    fn drop(&mut self) {
        self.copies.interests.borrow_mut().try_remove(self.place);
    }
}
