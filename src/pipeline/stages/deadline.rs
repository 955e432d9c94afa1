//! Ends a call when its total time is up.

use crate::{
    host::Upload,
    model::{
        failure::{Failure, TimeLimit},
        time::{Millis, SECOND},
    },
    pipeline::{Call, answer::Attempted},
    wait::{by, expiry},
};
use futures_lite::future::or;

/// Measuring a body means reading it, so only a call that is taking a while pays for that.
const MEASURE_AFTER: Millis = SECOND;
const SIZE_IF_UNREADABLE: f64 = 100.0 * 1024.0 * 1024.0;

pub async fn deadline<F: Future<Output = Attempted>>(call: &Call, next: impl FnOnce() -> F) -> Attempted {
    let time_out = async {
        if call.request.upload == Upload::Unmeasured {
            by(call.clock(), call.deadline(), Box::pin(measure_upload(call))).await;
        }
        expiry(call.clock(), &|| call.deadline()).await;
        call.previous_or(timeout(call))
    };
    or(next(), time_out).await
}

pub fn timeout(call: &Call) -> Failure {
    Failure::Timeout(call.progress.awaited.get().unwrap_or(TimeLimit::Total), call.stretched(call.plan.total))
}

async fn measure_upload(call: &Call) {
    call.clock().sleep_until(call.started + MEASURE_AFTER).await;
    call.progress.upload_size.set(call.request.transport.measure_body().await.unwrap_or(SIZE_IF_UNREADABLE));
}
