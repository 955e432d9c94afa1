//! Runs a client's tasks, each on a chain of promises of its own.
//!
//! A task's turns then keep the async context in which it began, so on a server `token()` sees its own request's
//! AsyncLocalStorage. `spawn_local` drains one queue for all, in the context of whichever task woke first.

use super::{
    clock::{begin_turn, end_turn},
    promise::{deferred, tell, when_settled},
};
use crate::host::Task;
use js_sys::{Function, Promise};
use slab::Slab;
use std::{
    cell::{Cell, RefCell},
    sync::Arc,
    task::{Context, Wake, Waker},
};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    type Callback;
    #[wasm_bindgen(method)]
    fn bind(this: &Callback, receiver: &JsValue, place: usize) -> JsValue;
}

struct Entry {
    /// Taken out during its turn.
    work: Option<(Task<'static, ()>, Waker)>,
    state: State,
}

enum State {
    Due,
    Running,
    /// Until this function is called.
    Asleep(Function),
}

/// One that outlives its task wakes the next in that place, which does no harm.
struct Place(usize);

thread_local! {
    static TASKS: RefCell<Slab<Entry>> = const { RefCell::new(Slab::new()) };
    /// Turns that are due or running.
    static TURNS: Cell<u32> = const { Cell::new(0) };
    static IS_IN_TURN: Cell<bool> = const { Cell::new(false) };
    /// Started tasks that have yet to begin.
    static PUT_OFF: Cell<u32> = const { Cell::new(0) };
    static TAKE_TURN: Callback = Closure::<dyn Fn(usize)>::new(take_turn).into_js_value().unchecked_into();
}

/// The task begins after the caller has returned.
pub fn spawn(task: Task<'static, ()>) {
    take_turn_after(&Promise::resolve(&JsValue::UNDEFINED), add(task));
}

/// The task begins at once, unless it would interrupt a turn or overtake a task that was started before it. One that is
/// not urgent also lets the turns that are due go first, since they may free what it needs.
pub fn start(task: Task<'static, ()>, is_urgent: bool) {
    if TURNS.get() == 0 || is_urgent && !IS_IN_TURN.get() && PUT_OFF.get() == 0 {
        return take_turn(add(task));
    }
    PUT_OFF.set(PUT_OFF.get() + 1);
    spawn(Box::pin(async {
        PUT_OFF.set(PUT_OFF.get() - 1);
        task.await;
    }));
}

fn add(task: Task<'static, ()>) -> usize {
    TURNS.set(TURNS.get() + 1);
    TASKS.with_borrow_mut(|tasks| {
        let waker = Arc::new(Place(tasks.vacant_key())).into();
        tasks.insert(Entry { work: Some((task, waker)), state: State::Due })
    })
}

fn take_turn_after(promise: &Promise, place: usize) {
    let turn = TAKE_TURN.with(|callback| callback.bind(&JsValue::NULL, place));
    when_settled(promise, &turn, &turn);
}

fn take_turn(place: usize) {
    let work = TASKS.with_borrow_mut(|tasks| {
        let entry = tasks.get_mut(place)?;
        entry.state = State::Running;
        entry.work.take()
    });
    let Some((mut task, waker)) = work else { return };
    IS_IN_TURN.set(true);
    begin_turn();
    let progress = task.as_mut().poll(&mut Context::from_waker(&waker));
    end_turn();
    if progress.is_ready() {
        drop(task);
        TASKS.with_borrow_mut(|tasks| tasks.try_remove(place));
    } else {
        put_back(place, (task, waker));
    }
    IS_IN_TURN.set(false);
    TURNS.set(TURNS.get() - 1);
}

fn put_back(place: usize, work: (Task<'static, ()>, Waker)) {
    let (woken, wake, _) = deferred();
    take_turn_after(&woken, place);
    let before = TASKS.with_borrow_mut(|tasks| {
        tasks
            .get_mut(place)
            .map(|entry| std::mem::replace(entry, Entry { work: Some(work), state: State::Asleep(wake) }))
    });
    if let Some(Entry { state: State::Due, .. }) = before {
        wake_up(place);
    }
}

fn wake_up(place: usize) {
    let before = TASKS.with_borrow_mut(|tasks| Some(std::mem::replace(&mut tasks.get_mut(place)?.state, State::Due)));
    if let Some(State::Asleep(wake)) = before {
        TURNS.set(TURNS.get() + 1);
        tell(&wake, &JsValue::UNDEFINED);
    }
}

impl Wake for Place {
    fn wake(self: Arc<Self>) {
        wake_up(self.0);
    }
}
