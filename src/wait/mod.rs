//! Ways for one task to wait for another, or for the clock. All run on one thread and cancel on drop.

mod gate;
mod signal;

pub use gate::{Gate, Slot};
pub use signal::Signal;

use crate::{
    host::Clock,
    model::time::{Millis, SECOND},
};
use futures_lite::future::or;

const GRACE: Millis = SECOND;

/// Gives `None` if `time` comes first. Work that is ready at once sets no timer.
pub fn by<T>(clock: &dyn Clock, time: Millis, work: impl Future<Output = T>) -> impl Future<Output = Option<T>> {
    unless(work, async move { clock.sleep_until(time).await })
}

/// Gives `None` if `interruption` comes first.
pub fn unless<T>(
    work: impl Future<Output = T>,
    interruption: impl Future<Output = ()>,
) -> impl Future<Output = Option<T>> {
    or(async { Some(work.await) }, async {
        interruption.await;
        None
    })
}

/// As `by`, for a time limit on the network or on storage.
pub fn within<T>(clock: &dyn Clock, length: Millis, work: impl Future<Output = T>) -> impl Future<Output = Option<T>> {
    unless(work, limit(clock, length))
}

fn limit(clock: &dyn Clock, length: Millis) -> impl Future<Output = ()> {
    let time = clock.now() + length;
    async move { expiry(clock, &|| time).await }
}

/// Sleeps until a time limit, which may move later meanwhile. To wake far too late means that the page was blocked or
/// suspended, and what it waited for may be next in line. That gets a moment more.
pub async fn expiry(clock: &dyn Clock, time: &dyn Fn() -> Millis) {
    loop {
        let target = time();
        clock.sleep_until(target).await;
        if time() <= target {
            if clock.now() - target > GRACE {
                clock.sleep_until(clock.now() + GRACE).await;
            }
            return;
        }
    }
}
