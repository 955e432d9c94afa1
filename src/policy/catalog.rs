//! Keeps one store of saved copies within its bounds, least recently used first out.

use super::{endpoint::Endpoint, router::Router, saving::Capacity};
use crate::model::{
    copy::{Label, SavedCopy, Selection},
    table::Table,
    time::EpochMillis,
    url::Url,
};
use std::{cell::Cell, rc::Rc};

pub struct Catalog {
    entries: Table<Box<Entry>>,
    bytes: f64,
    capacity: Capacity,
}

struct Entry {
    label: Label,
    /// Present where the catalog is the store itself.
    copy: Option<Rc<SavedCopy>>,
    used_at: Cell<EpochMillis>,
}

/// A [`Selection`], ready to test many labels.
pub struct Filter {
    pub selection: Selection,
    router: Router,
}

impl Catalog {
    pub fn new(capacity: Capacity) -> Self {
        Self { entries: Table::default(), bytes: 0.0, capacity }
    }

    /// Counts as a use of the entry.
    pub fn get(&self, key: &str, now: EpochMillis) -> Option<Rc<SavedCopy>> {
        let entry = self.entries.get(key)?;
        entry.used_at.set(now);
        entry.copy.clone()
    }

    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        self.entries.iter().map(|(_, entry)| &entry.label)
    }

    pub fn has_newer_than(&self, label: &Label) -> bool {
        self.entries.get(&label.key).is_some_and(|entry| entry.label.outranks(label))
    }

    pub fn add(&mut self, label: Label, copy: Option<Rc<SavedCopy>>, used_at: EpochMillis) {
        if !self.has_newer_than(&label) {
            self.bytes += label.size;
            let key = label.key.clone();
            let old = self.entries.insert(&key, Box::new(Entry { label, copy, used_at: Cell::new(used_at) }));
            self.bytes -= old.map_or(0.0, |old| old.label.size);
        }
    }

    /// Removes entries until the rest fit, and gives their keys.
    pub fn trim(&mut self) -> Vec<String> {
        let mut evicted = Vec::new();
        while self.entries.len() > self.capacity.entries || self.bytes > self.capacity.bytes {
            let oldest = self.entries.iter().reduce(|a, b| if b.1.used_at.get() < a.1.used_at.get() { b } else { a });
            let Some(key) = oldest.map(|(key, _)| key.to_owned()) else { break };
            self.remove(&key);
            evicted.push(key);
        }
        evicted
    }

    pub fn remove(&mut self, key: &str) {
        self.bytes -= self.entries.remove(key).map_or(0.0, |entry| entry.label.size);
    }

    pub fn remove_matching(&mut self, filter: &Filter) {
        let candidates = self.entries.starting_with(filter.key_prefix().unwrap_or_default());
        let mut keys = filter.keys(&mut candidates.map(|entry| &entry.label));
        while let Some(key) = keys.pop() {
            self.remove(&key);
        }
    }
}

impl Filter {
    pub fn new(selection: Selection) -> Self {
        let mut router = Router::default();
        if let Selection::Endpoint(key) = &selection
            && let Ok(endpoint) = Endpoint::parse(key, &|url| Some(Url::new(url.to_owned())))
        {
            router.add(endpoint);
        }
        Self { selection, router }
    }

    /// Present if the key alone decides.
    pub fn key_prefix(&self) -> Option<&str> {
        match &self.selection {
            Selection::KeyPrefix(prefix) => Some(prefix),
            _ => None,
        }
    }

    pub fn matches(&self, label: &Label) -> bool {
        match &self.selection {
            Selection::KeyPrefix(prefix) => label.key.starts_with(prefix.as_str()),
            Selection::User(user) => label.user == *user,
            Selection::Endpoint(_) => !self.router.matches(&label.method, &Url::new(label.resource.clone())).is_empty(),
        }
    }

    pub fn keys(&self, labels: &mut dyn Iterator<Item = &Label>) -> Vec<String> {
        labels.filter(|label| self.matches(label)).map(|label| label.key.clone()).collect()
    }
}
