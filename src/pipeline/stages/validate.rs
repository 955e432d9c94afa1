//! Checks that an answer is fit for this caller. It comes after coalescing, since callers' schemas differ.

use crate::{
    model::failure::{Failure, TimeLimit},
    pipeline::{
        Call, Mode,
        answer::{Attempted, Content},
    },
};

pub async fn validate<F: Future<Output = Attempted>>(call: &Call, next: impl FnOnce() -> F) -> Attempted {
    let mut content = next().await?;
    check_schema(call, &mut content).await?;
    // The page now shows someone else. A write's answer still goes back, as the only proof of its outcome.
    if call.plan.is_read && !call.user_is_current() {
        return Err(Failure::UserChanged);
    }
    Ok(content)
}

/// Replaces the data with the schema's output.
pub async fn check_schema(call: &Call, content: &mut Content) -> Result<(), Failure> {
    if let (Mode::Json { schema: Some(schema) }, Some(parsed)) = (&call.mode, &mut content.parsed) {
        let checking = call.client.host.app.validate(schema, &parsed.data);
        parsed.data = call.waiting_for(TimeLimit::Schema, checking).await.map_err(Failure::Schema)?;
    }
    Ok(())
}
