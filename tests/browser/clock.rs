use crate::page::until;
use futures_lite::future::{or, poll_once};
use resilient_fetch::{
    browser::{clock::BrowserClock, tasks},
    host::Clock,
    model::time::DAY,
};
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test]
async fn sleepers_wake_in_order_and_never_early() {
    let (clock, woken) = (BrowserClock::new(tasks::spawn), Rc::new(RefCell::new(Vec::new())));
    let start = clock.now() + 200.0;
    for delay in [30.0, 10.0, 20.0, 10.0] {
        let (sleeper, woken) = (clock.clone(), woken.clone());
        clock.spawn(Box::pin(async move {
            sleeper.sleep_until(start + delay).await;
            woken.borrow_mut().push((delay, sleeper.now() >= start + delay));
        }));
    }
    until(|| woken.borrow().len() == 4).await;
    assert_eq!(*woken.borrow(), [(10.0, true), (10.0, true), (20.0, true), (30.0, true)]);
}

#[wasm_bindgen_test]
async fn a_time_in_the_past_needs_no_wait() {
    let clock = BrowserClock::new(tasks::spawn);
    assert!(poll_once(clock.sleep_until(clock.now() - 1.0)).await.is_some());
}

#[wasm_bindgen_test]
async fn a_dropped_sleep_does_not_take_a_later_one_with_it() {
    let clock = BrowserClock::new(tasks::spawn);
    let (mut early, due) = (clock.sleep_until(clock.now() + 5.0), clock.now() + 20.0);
    let mut late = clock.sleep_until(due);
    poll_once(&mut early).await;
    if poll_once(&mut late).await.is_none() {
        drop(early);
        late.await;
    }
    assert!(clock.now() >= due);
}

#[wasm_bindgen_test]
async fn a_wait_too_long_for_set_timeout_does_not_end_at_once() {
    let (clock, other) = (BrowserClock::new(tasks::spawn), BrowserClock::new(tasks::spawn));
    for length in [30.0 * DAY, f64::INFINITY] {
        let long = async {
            clock.sleep_until(clock.now() + length).await;
            "long"
        };
        let short = async {
            other.sleep_until(other.now() + 20.0).await;
            "short"
        };
        assert_eq!(or(long, short).await, "short");
    }
}

#[wasm_bindgen_test]
async fn a_spawned_task_starts_only_after_the_current_one_yields() {
    let has_run = Rc::new(RefCell::new(false));
    let flag = has_run.clone();
    BrowserClock::new(tasks::spawn).spawn(Box::pin(async move { *flag.borrow_mut() = true }));
    assert!(!*has_run.borrow());
    until(|| *has_run.borrow()).await;
}
