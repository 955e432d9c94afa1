//! Ways for one task to wait for another, or for the clock. All run on one thread and cancel on drop.

mod gate;
mod signal;

pub use gate::{Gate, Slot};
pub use signal::Signal;

use crate::{host::Clock, model::time::Millis};
use futures_lite::future::or;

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

/// Sleeps until a time that may move later meanwhile.
pub async fn until(clock: &dyn Clock, time: &dyn Fn() -> Millis) {
    loop {
        let target = time();
        clock.sleep_until(target).await;
        if time() <= target {
            return;
        }
    }
}
