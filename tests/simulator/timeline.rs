//! Runs tasks on a clock that jumps to the next timer.

use resilient_fetch::{host::Task, model::time::Millis};
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, VecDeque},
    pin::Pin,
    rc::Rc,
    sync::{Arc, Mutex},
    task::{Context, Poll, Wake, Waker},
};

/// More looks at the clock than this in one instant can only be a loop that never ends.
const MOST_LOOKS: u32 = 20_000_000;

/// The bits of a time, which sort as it does, and a number to keep those due together in order.
type Due = (u64, u64);
type Ready = Arc<Mutex<VecDeque<u64>>>;

#[derive(Default)]
pub struct Timeline {
    now: Cell<Millis>,
    looks: Cell<u32>,
    last_number: Cell<u64>,
    timers: RefCell<BTreeMap<Due, Waker>>,
    /// A key is never used again, or a late wake would let a new task jump the queue.
    jobs: RefCell<BTreeMap<u64, Job>>,
    ready: Ready,
}

struct Job {
    tab: Option<usize>,
    waker: Waker,
    task: Option<Task<'static, ()>>,
}

struct Alarm(u64, Ready);

struct Sleep {
    timeline: Rc<Timeline>,
    time: Millis,
    due: Option<Due>,
}

impl Timeline {
    pub fn now(&self) -> Millis {
        self.looks.set(self.looks.get() + 1);
        assert!(self.looks.get() < MOST_LOOKS, "a task spins without letting time pass");
        self.now.get()
    }

    /// Ever larger numbers, which order what happens within one instant.
    pub fn tick(&self) -> u64 {
        self.last_number.replace(self.last_number.get() + 1)
    }

    pub fn sleep_until(self: &Rc<Self>, time: Millis) -> impl Future<Output = ()> + use<> {
        Sleep { timeline: self.clone(), time, due: None }
    }

    pub fn sleep(self: &Rc<Self>, length: Millis) -> impl Future<Output = ()> + use<> {
        self.sleep_until(self.now() + length)
    }

    pub fn spawn(&self, tab: Option<usize>, task: Task<'static, ()>) {
        let key = self.tick();
        let waker = Waker::from(Arc::new(Alarm(key, self.ready.clone())));
        waker.wake_by_ref();
        self.jobs.borrow_mut().insert(key, Job { tab, waker, task: Some(task) });
    }

    pub fn drop_tasks_of(&self, tab: usize) {
        let find = || self.jobs.borrow().iter().find(|(_, job)| job.tab == Some(tab)).map(|(key, _)| *key);
        while let Some(key) = find() {
            let job = self.jobs.borrow_mut().remove(&key);
            drop(job);
        }
    }

    /// Runs until `is_done`, or else until nothing is left to do by `end`. Says which it was.
    pub fn run(&self, end: Millis, is_done: impl Fn() -> bool) -> bool {
        loop {
            while let Some(key) = self.next_ready() {
                self.poll(key);
            }
            if is_done() {
                return true;
            }
            let mut timers = self.timers.borrow_mut();
            let Some(timer) = timers.first_entry().filter(|timer| f64::from_bits(timer.key().0) <= end) else {
                return false;
            };
            self.skip_to(f64::from_bits(timer.key().0));
            timer.remove().wake();
        }
    }

    pub fn wait(&self, length: Millis) {
        let end = self.now() + length;
        self.run(end, || false);
        self.skip_to(end);
    }

    /// Moves the clock with no task running, as when the device sleeps.
    pub fn skip_to(&self, time: Millis) {
        if time > self.now.get() {
            self.now.set(time);
            self.looks.set(0);
        }
    }

    pub fn timers(&self) -> usize {
        self.timers.borrow().len()
    }

    pub fn tasks(&self) -> usize {
        self.jobs.borrow().len()
    }

    fn next_ready(&self) -> Option<u64> {
        self.ready.lock().unwrap().pop_front()
    }

    fn poll(&self, key: u64) {
        let taken = self.jobs.borrow_mut().get_mut(&key).and_then(|job| Some((job.task.take()?, job.waker.clone())));
        let Some((mut task, waker)) = taken else { return };
        if task.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
            self.jobs.borrow_mut().get_mut(&key).unwrap().task = Some(task);
        } else {
            self.jobs.borrow_mut().remove(&key);
        }
    }
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.1.lock().unwrap().push_back(self.0);
    }
}

impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<()> {
        assert!(!self.time.is_nan(), "a sleep until NaN");
        // As in a browser, a sleep that has begun ends only when its timer fires.
        let has_fired = |due| !self.timeline.timers.borrow().contains_key(&due);
        if self.due.map_or(self.time <= self.timeline.now(), has_fired) {
            return Poll::Ready(());
        }
        if self.time.is_finite() {
            let due = self.due.unwrap_or_else(|| (self.time.to_bits(), self.timeline.tick()));
            self.timeline.timers.borrow_mut().insert(due, context.waker().clone());
            self.due = Some(due);
        }
        Poll::Pending
    }
}

impl Drop for Sleep {
    fn drop(&mut self) {
        if let Some(due) = self.due {
            self.timeline.timers.borrow_mut().remove(&due);
        }
    }
}
