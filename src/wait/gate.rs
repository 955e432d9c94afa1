//! A limited number of slots, given out first come, first served.

use super::Signal;
use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::{Rc, Weak},
};

#[derive(Default)]
pub struct Gate {
    held: Cell<u32>,
    waiting: Cell<u32>,
    /// Those who gave up stay here, dead, until they are swept, so that giving up costs no search.
    queue: RefCell<VecDeque<Weak<Waiter>>>,
}

struct Waiter {
    limit: u32,
    admitted: Signal,
}

/// A slot, or while `enter` is pending a place in the queue. Dropping it gives either up.
pub struct Slot<'a> {
    gate: &'a Gate,
    waiter: Option<Rc<Waiter>>,
}

impl Gate {
    pub fn held(&self) -> u32 {
        self.held.get()
    }

    pub fn waiting(&self) -> u32 {
        self.waiting.get()
    }

    pub fn has_room(&self, limit: u32) -> bool {
        self.waiting() == 0 && self.held() < limit
    }

    /// Takes a slot, however many are held or waited for.
    pub fn barge(&self) -> Slot<'_> {
        self.held.set(self.held() + 1);
        Slot { gate: self, waiter: None }
    }

    /// Each caller brings its own limit, since policies that share a dependency may differ.
    pub async fn enter(&self, limit: u32) -> Slot<'_> {
        if self.has_room(limit) {
            return self.barge();
        }
        let waiter = Rc::new(Waiter { limit, admitted: Signal::default() });
        self.queue.borrow_mut().push_back(Rc::downgrade(&waiter));
        self.waiting.set(self.waiting() + 1);
        let slot = Slot { gate: self, waiter: Some(waiter) };
        if let Some(waiter) = &slot.waiter {
            waiter.admitted.fired().await;
        }
        slot
    }

    fn admit_waiters(&self) {
        let mut queue = self.queue.borrow_mut();
        while let Some(first) = queue.front() {
            if let Some(waiter) = first.upgrade() {
                if self.held() >= waiter.limit {
                    break;
                }
                self.held.set(self.held() + 1);
                self.waiting.set(self.waiting() - 1);
                waiter.admitted.fire();
            }
            queue.pop_front();
        }
        if queue.len() > 2 * self.waiting() as usize + 16 {
            queue.retain(|waiter| waiter.strong_count() > 0);
        }
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let was_admitted = self.waiter.take().is_none_or(|waiter| waiter.admitted.has_fired());
        let count = if was_admitted { &self.gate.held } else { &self.gate.waiting };
        count.set(count.get() - 1);
        self.gate.admit_waiters();
    }
}
