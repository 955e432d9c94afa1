//! Keeps the writes to one URL in the order in which they were made, whatever each has to wait for.
//! Otherwise an old autosave could leave after a new one, and overwrite it.

use super::{Call, stages::bulkhead};
use crate::{
    model::failure::Failure,
    policy::overwrite::overwritten,
    wait::{Gate, Slot},
};
use std::rc::Rc;

/// Shared by the writes to one URL that are under way.
pub struct Line<'a> {
    call: &'a Call,
    key: String,
    gate: Rc<Gate>,
}

/// The URL of a write that replaces what is there.
pub fn overwritten_url(call: &Call) -> Option<String> {
    overwritten(&call.request.method, &call.request.url).filter(|_| !call.plan.is_read)
}

impl<'a> Line<'a> {
    pub fn join(call: &'a Call) -> Option<Self> {
        let (key, mut lines) = (overwritten_url(call)?, call.client.write_lines.borrow_mut());
        let gate = lines.get(&key).cloned().unwrap_or_default();
        lines.insert(&key, gate.clone());
        Some(Self { call, key, gate })
    }

    /// Resolves once the writes ahead have left. Until then this one counts as queued.
    pub async fn wait(&self) -> Result<Slot<'_>, Failure> {
        let lined_up = &self.call.dependency.lined_up;
        if !self.gate.has_room(1) {
            bulkhead::check_queue(self.call, lined_up.held())?;
        }
        let _counted = lined_up.barge();
        Ok(self.gate.enter(1).await)
    }
}

impl Drop for Line<'_> {
    fn drop(&mut self) {
        // The table holds the other.
        if Rc::strong_count(&self.gate) == 2 {
            self.call.client.write_lines.borrow_mut().remove(&self.key);
        }
    }
}
