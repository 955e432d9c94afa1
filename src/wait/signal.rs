//! Something that happens, and that any number of tasks can wait for.

use slab::Slab;
use std::{
    cell::{Cell, RefCell},
    pin::Pin,
    task::{Context, Poll, Waker},
};

#[derive(Default)]
pub struct Signal {
    times_fired: Cell<u32>,
    waiters: RefCell<Slab<Waker>>,
}

pub struct Wait<'a> {
    signal: &'a Signal,
    firings_to_ignore: u32,
    place: Option<usize>,
}

impl Signal {
    pub fn fire(&self) {
        self.times_fired.set(self.times_fired.get().saturating_add(1));
        for (_, waker) in self.waiters.borrow().iter() {
            waker.wake_by_ref();
        }
    }

    pub fn has_fired(&self) -> bool {
        self.times_fired.get() > 0
    }

    /// Resolves once it has fired, even if that was long ago.
    pub fn fired(&self) -> Wait<'_> {
        Wait { signal: self, firings_to_ignore: 0, place: None }
    }

    /// Resolves when it next fires.
    pub fn next(&self) -> Wait<'_> {
        Wait { signal: self, firings_to_ignore: self.times_fired.get(), place: None }
    }
}

impl Future for Wait<'_> {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<()> {
        if self.signal.times_fired.get() > self.firings_to_ignore {
            return Poll::Ready(());
        }
        let mut waiters = self.signal.waiters.borrow_mut();
        match self.place.and_then(|place| waiters.get_mut(place)) {
            Some(waker) => waker.clone_from(context.waker()),
            None => self.place = Some(waiters.insert(context.waker().clone())),
        }
        Poll::Pending
    }
}

impl Drop for Wait<'_> {
    fn drop(&mut self) {
        if let Some(place) = self.place {
            self.signal.waiters.borrow_mut().try_remove(place);
        }
    }
}
