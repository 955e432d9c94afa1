//! Awaits promises through one shared callback. A `JsFuture` makes two closures for each, which cost a tenth of a call,
//! and keeps them for good if its promise never settles.

use super::promise::when_settled;
use js_sys::Promise;
use std::{
    cell::RefCell,
    pin::Pin,
    task::{Context, Poll, Waker},
};
use wasm_bindgen::prelude::*;

type Settled = Result<JsValue, JsValue>;

#[wasm_bindgen]
extern "C" {
    type Callback;
    #[wasm_bindgen(method)]
    fn bind(this: &Callback, receiver: &JsValue, place: usize, number: u32, is_fulfilled: bool) -> JsValue;
}

#[derive(Default)]
struct Awaited {
    /// Tells this wait from an abandoned one that had the same place.
    number: u32,
    result: Option<Settled>,
    waker: Option<Waker>,
}

thread_local! {
    static AWAITED: RefCell<(slab::Slab<Awaited>, u32)> = const { RefCell::new((slab::Slab::new(), 0)) };
    static CALLBACK: Callback =
        Closure::<dyn Fn(usize, u32, bool, JsValue)>::new(receive).into_js_value().unchecked_into();
}

pub struct Settling {
    place: usize,
}

/// Awaits any value, as `await` does. A rejection is handled from now on, whether or not this is polled.
pub fn settle(value: &JsValue) -> Settling {
    let (place, number) = AWAITED.with_borrow_mut(|(all, last)| {
        *last = last.wrapping_add(1);
        (all.insert(Awaited { number: *last, ..Awaited::default() }), *last)
    });
    let on = |is_fulfilled| CALLBACK.with(|callback| callback.bind(&JsValue::NULL, place, number, is_fulfilled));
    when_settled(&Promise::resolve(value), &on(true), &on(false));
    Settling { place }
}

fn receive(place: usize, number: u32, is_fulfilled: bool, value: JsValue) {
    let waker = AWAITED.with_borrow_mut(|(all, _)| {
        let awaited = all.get_mut(place).filter(|awaited| awaited.number == number)?;
        awaited.result = Some(if is_fulfilled { Ok(value) } else { Err(value) });
        awaited.waker.take()
    });
    if let Some(waker) = waker {
        waker.wake();
    }
}

impl Future for Settling {
    type Output = Settled;

    fn poll(self: Pin<&mut Self>, context: &mut Context) -> Poll<Settled> {
        AWAITED.with_borrow_mut(|(all, _)| {
            let Some(awaited) = all.get_mut(self.place) else { return Poll::Pending };
            awaited.result.take().map(Poll::Ready).unwrap_or_else(|| {
                awaited.waker = Some(context.waker().clone());
                Poll::Pending
            })
        })
    }
}

impl Drop for Settling {
    fn drop(&mut self) {
        // Dropped outside the borrow, since its waker may own a task that awaits other promises.
        drop(AWAITED.with_borrow_mut(|(all, _)| all.try_remove(self.place)));
    }
}
