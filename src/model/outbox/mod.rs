//! What the outbox stores, tells other tabs and shows to the app.

mod entry;
mod error;
mod notice;
mod records;
mod view;

pub use entry::{Conflict, Entry, FORMAT, Problem, State, StoredKey, Wait, Write};
pub use error::OutboxError;
pub use notice::{Answer, Change, ChangeKind, Notice};
pub use records::{Lease, Totals};
pub use view::View;

use super::value::{Fields, Shape, Value};

/// Tells a field that is absent, which is fine, from one that cannot be read.
fn optional<T>(fields: &Fields, name: &str, read: fn(&Value) -> Option<T>) -> Option<Option<T>> {
    match fields.get(name).filter(|value| !matches!(value.shape(), Shape::Null)) {
        Some(value) => read(value).map(Some),
        None => Some(None),
    }
}

/// A count, a size or a time.
fn amount(value: &Value) -> Option<f64> {
    value.number().filter(|number| number.is_finite() && *number >= 0.0)
}

fn pairs(value: &Value) -> Option<Vec<(String, String)>> {
    let pair = |pair: &Value| match pair.list()?.as_slice() {
        [name, text] => Some((name.text()?, text.text()?)),
        _ => None,
    };
    value.list()?.iter().map(pair).collect()
}
