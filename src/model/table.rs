//! A small map from text to values.

use std::ops::Range;

/// A sorted vector. Unlike a hash map it finds every key with a given prefix, and it adds a fraction of the code.
pub struct Table<V> {
    rows: Vec<(Box<str>, V)>,
}

impl<V> Default for Table<V> {
    fn default() -> Self {
        Self { rows: Vec::new() }
    }
}

impl<V> Table<V> {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &V)> {
        self.rows.iter().map(|(key, value)| (&**key, value))
    }

    pub fn get(&self, key: &str) -> Option<&V> {
        self.rows.get(self.search(key).ok()?).map(|(_, value)| value)
    }

    /// Returns the value that was there before.
    pub fn insert(&mut self, key: &str, value: V) -> Option<V> {
        match self.search(key) {
            Ok(at) => self.rows.get_mut(at).map(|(_, old)| std::mem::replace(old, value)),
            Err(at) => {
                self.rows.insert(at, (key.into(), value));
                None
            }
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<V> {
        Some(self.rows.remove(self.search(key).ok()?).1)
    }

    pub fn starting_with(&self, prefix: &str) -> impl Iterator<Item = &V> {
        self.rows.get(self.span(prefix)).unwrap_or_default().iter().map(|(_, value)| value)
    }

    fn span(&self, prefix: &str) -> Range<usize> {
        let (Ok(start) | Err(start)) = self.search(prefix);
        start..start + self.rows.iter().skip(start).take_while(|(key, _)| key.starts_with(prefix)).count()
    }

    fn search(&self, key: &str) -> Result<usize, usize> {
        self.rows.binary_search_by(|(other, _)| (**other).cmp(key))
    }
}
