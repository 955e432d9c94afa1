//! Time, with one JavaScript timer for all of a client's waits: a timer for each would cost more than the call.

use super::global::is_node;
use crate::{
    host::{Clock, Task},
    model::time::{EpochMillis, Millis},
};
use gloo_timers::callback::Timeout;
use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    pin::Pin,
    rc::{Rc, Weak},
    task::{Context, Poll, Waker},
};
use wasm_bindgen::prelude::*;

/// A longer delay would fire at once.
const LONGEST_DELAY: Millis = i32::MAX as Millis;

#[wasm_bindgen]
extern "C" {
    type Performance;
    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static PERFORMANCE: Performance;
    #[wasm_bindgen(method)]
    fn now(this: &Performance) -> f64;
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn now_of_current_global() -> f64;
}

/// When a sleeper is due, and a number to tell apart those due together.
type Due = (Millis, u32);

pub struct BrowserClock {
    this: Weak<Self>,
    /// Soonest first.
    sleepers: RefCell<VecDeque<(Due, Waker)>>,
    timer: RefCell<Option<(Millis, Timeout)>>,
    last_number: Cell<u32>,
    /// In a page the timer is left set for the next call to use. In Node it would keep the process alive.
    clears_when_idle: Cell<bool>,
    is_node: bool,
    spawn: fn(Task<'static, ()>),
}

/// A task asks the time a dozen times in one turn, and each reading would be a call into the browser.
#[derive(Clone, Copy)]
enum Reading {
    Afresh,
    Once,
    Kept(Millis),
}

thread_local! {
    static READING: Cell<Reading> = const { Cell::new(Reading::Afresh) };
}

pub fn begin_turn() {
    READING.set(Reading::Once);
}

pub fn end_turn() {
    READING.set(Reading::Afresh);
}

struct Sleep<'a> {
    clock: &'a BrowserClock,
    time: Millis,
    number: Option<u32>,
}

impl BrowserClock {
    pub fn new(spawn: fn(Task<'static, ()>)) -> Rc<Self> {
        Rc::new_cyclic(|this| Self {
            this: this.clone(),
            sleepers: RefCell::default(),
            timer: RefCell::default(),
            last_number: Cell::new(0),
            clears_when_idle: Cell::new(is_node()),
            is_node: is_node(),
            spawn,
        })
    }

    /// From now on, no timer is left set that nobody waits for.
    pub fn wind_down(&self) {
        self.clears_when_idle.set(true);
        self.clear_if_idle();
    }

    pub fn clear_if_idle(&self) {
        if self.sleepers.borrow().is_empty() {
            self.timer.take();
        }
    }

    fn read(&self) -> Millis {
        // Looking the global up is slow in a page, but under Node a test's fake timers may replace it.
        if self.is_node { now_of_current_global() } else { PERFORMANCE.with(Performance::now) }
    }

    fn place(&self, due: Due) -> Result<usize, usize> {
        self.sleepers.borrow().binary_search_by(|((time, number), _)| time.total_cmp(&due.0).then(number.cmp(&due.1)))
    }

    fn set_timer(&self) {
        let mut timer = self.timer.borrow_mut();
        match self.sleepers.borrow().front() {
            Some(((soonest, _), _)) if timer.as_ref().is_none_or(|(set_for, _)| soonest < set_for) => {
                let this = self.this.clone();
                let delay = (soonest - self.read()).ceil().min(LONGEST_DELAY) as u32;
                let wake = move || this.upgrade().iter().for_each(|clock| clock.wake_due());
                *timer = Some((*soonest, Timeout::new(delay, wake)));
            }
            None if self.clears_when_idle.get() => *timer = None,
            _ => {}
        }
    }

    fn wake_due(&self) {
        self.timer.take();
        let (now, mut sleepers) = (self.now(), self.sleepers.borrow_mut());
        while sleepers.front().is_some_and(|((time, _), _)| *time <= now)
            && let Some((_, waker)) = sleepers.pop_front()
        {
            waker.wake();
        }
        drop(sleepers);
        self.set_timer();
    }
}

impl Clock for BrowserClock {
    fn now(&self) -> Millis {
        match READING.get() {
            Reading::Afresh => self.read(),
            Reading::Kept(time) => time,
            Reading::Once => {
                READING.set(Reading::Kept(self.read()));
                self.now()
            }
        }
    }

    fn wall(&self) -> EpochMillis {
        js_sys::Date::now()
    }

    fn sleep_until(&self, time: Millis) -> Task<'_, ()> {
        Box::pin(Sleep { clock: self, time, number: None })
    }

    fn spawn(&self, task: Task<'static, ()>) {
        (self.spawn)(task);
    }
}

impl Future for Sleep<'_> {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<()> {
        let (clock, time) = (self.clock, self.time);
        if let Some(number) = self.number {
            let Ok(at) = clock.place((time, number)) else { return Poll::Ready(()) };
            if let Some((_, waker)) = clock.sleepers.borrow_mut().get_mut(at) {
                waker.clone_from(context.waker());
            }
        } else if time <= clock.now() {
            return Poll::Ready(());
        } else if time.is_finite() {
            let number = clock.last_number.get().wrapping_add(1);
            clock.last_number.set(number);
            self.number = Some(number);
            let (Ok(at) | Err(at)) = clock.place((time, number));
            clock.sleepers.borrow_mut().insert(at, ((time, number), context.waker().clone()));
            clock.set_timer();
        }
        Poll::Pending
    }
}

impl Drop for Sleep<'_> {
    fn drop(&mut self) {
        if let Some(at) = self.number.and_then(|number| self.clock.place((self.time, number)).ok()) {
            self.clock.sleepers.borrow_mut().remove(at);
            self.clock.set_timer();
        }
    }
}
