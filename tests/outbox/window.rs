//! The page around an outbox. It can freeze, go into the back/forward cache, or die with no warning.

use crate::{device::Device, json::value};
use resilient_fetch::{
    host::{
        Clock, Lock, Task,
        outbox::{Page, Tabs, Tidings},
    },
    model::{
        copy::StorageFault,
        outbox::{Change, Notice},
        time::{EpochMillis, Millis},
    },
};
use serde_json::json;
use std::{
    cell::{Cell, LazyCell, RefCell},
    future::poll_fn,
    ops::Deref,
    rc::Rc,
    task::{Poll, Waker},
};

type Hear = Rc<dyn Fn(Tidings)>;

pub struct Window {
    pub device: Rc<Device>,
    pub user: Cell<&'static str>,
    /// For how long the client holds its next request back.
    pub next_queueing: Cell<Option<Millis>>,
    pub faults: RefCell<Vec<StorageFault>>,
    pub number: usize,
    /// While it is frozen, the tasks that wanted to run.
    frozen: RefCell<Option<Vec<Waker>>>,
    is_connected: Cell<bool>,
    hear: RefCell<Option<Hear>>,
}

#[derive(Clone)]
pub struct Handle(Rc<Window>);

impl Handle {
    pub fn open(device: &Rc<Device>) -> Self {
        let window = Self(Rc::new(Window {
            device: device.clone(),
            user: device.cookie.clone(),
            next_queueing: Cell::default(),
            faults: RefCell::default(),
            number: device.windows.borrow().len(),
            frozen: RefCell::default(),
            is_connected: Cell::new(true),
            hear: RefCell::default(),
        }));
        device.windows.borrow_mut().push(Rc::downgrade(&window.0));
        window
    }

    pub fn freeze(&self) {
        self.frozen.borrow_mut().get_or_insert_default();
    }

    pub fn hide(&self) {
        self.tell(Tidings::Leaving);
        self.device.wait(0.0);
        self.is_connected.set(false);
        self.freeze();
    }

    pub fn thaw(&self) {
        self.frozen.take().into_iter().flatten().for_each(Waker::wake);
        if !self.is_connected.replace(true) {
            self.tell(Tidings::Resumed);
        }
    }

    pub fn kill(&self) {
        self.is_connected.set(false);
        self.device.timeline.drop_tasks_of(self.number);
    }

    pub fn tell(&self, tidings: Tidings) {
        let window = self.clone();
        self.spawn(Box::pin(async move {
            let hear = window.hear.borrow().clone();
            if let Some(hear) = hear {
                hear(tidings);
            }
        }));
    }
}

impl Deref for Handle {
    type Target = Window;

    fn deref(&self) -> &Window {
        &self.0
    }
}

impl Clock for Handle {
    fn now(&self) -> Millis {
        self.device.timeline.now()
    }

    fn wall(&self) -> EpochMillis {
        self.device.wall()
    }

    fn sleep_until(&self, time: Millis) -> Task<'_, ()> {
        Box::pin(self.device.timeline.sleep_until(time))
    }

    fn spawn(&self, mut task: Task<'static, ()>) {
        let window = self.clone();
        let unless_frozen = poll_fn(move |context| {
            if let Some(waiting) = &mut *window.frozen.borrow_mut() {
                waiting.push(context.waker().clone());
                return Poll::Pending;
            }
            task.as_mut().poll(context)
        });
        self.device.timeline.spawn(Some(self.number), Box::pin(unless_frozen));
    }
}

impl Page for Handle {
    fn random(&self) -> f64 {
        self.device.random()
    }

    fn secure_random(&self) -> [u8; 16] {
        self.device.rng.borrow_mut().u128(..).to_le_bytes()
    }

    fn is_offline(&self) -> bool {
        self.device.is_offline.get()
    }

    fn join(&self, hear: Hear) -> Box<dyn Tabs> {
        self.hear.replace(Some(hear));
        Box::new(self.clone())
    }

    fn announce(&self, change: &Change) {
        self.device.announced.borrow_mut().push((self.device.true_time(), self.user.get(), change.clone()));
    }

    fn announce_fault(&self, fault: StorageFault) {
        self.faults.borrow_mut().push(fault);
    }
}

impl Tabs for Handle {
    fn post(&self, notice: &Notice) {
        let (device, message) = (&self.device, LazyCell::new(|| value(json!(notice))));
        let others: Vec<_> = device.windows.borrow().iter().filter_map(|window| window.upgrade()).map(Handle).collect();
        for other in others.into_iter().filter(|other| other.number != self.number && other.is_connected.get()) {
            if self.is_connected.get() && !device.chance(device.message_loss.get()) {
                let (arrival, notice) =
                    (device.timeline.sleep(1.0 + device.message_delay.get()), Notice::read(&message));
                other.clone().spawn(Box::pin(async move {
                    arrival.await;
                    other.tell(Tidings::Notice(notice.unwrap()));
                }));
            }
        }
    }

    fn lock(&self, name: &str, wait: bool) -> Task<'static, Option<Lock>> {
        Box::pin(self.device.clone().lock(name.to_owned(), wait))
    }
}
