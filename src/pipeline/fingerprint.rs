//! Tells when two reads ask for the same thing.

use super::{Call, stages::auth};
use crate::{
    host::Upload,
    model::http::REQUEST_OPTIONS,
    policy::{digest::Digest, saving::is_tracing_header},
};

pub struct Likeness {
    /// Whether the request option of this name must be equal.
    pub by_option: fn(&str) -> bool,
    pub by_user: bool,
    pub by_token: bool,
}

/// Gives `None` if the body or the token cannot be had.
pub async fn fingerprint(call: &Call, likeness: Likeness) -> Option<Digest> {
    let (request, mut digest) = (&call.request, Digest::default());
    digest.add(request.method.as_bytes());
    digest.add(request.url.href().as_bytes());
    digest.add(&[likeness.by_user.into(), call.plan.auth.into()]);
    digest.add(call.user.as_deref().filter(|_| likeness.by_user).unwrap_or_default().as_bytes());
    for (name, default) in REQUEST_OPTIONS.iter().filter(|(name, _)| (likeness.by_option)(name)) {
        digest.add(request.transport.option(name).as_deref().unwrap_or(default).as_bytes());
    }
    let token = if likeness.by_token && auth::applies(call) {
        // Under the next user's token, this call would find or leave that user's copy.
        Box::pin(auth::own_token(call)).await.ok()?
    } else {
        None
    };
    digest.add(token.unwrap_or_default().as_bytes());
    let body = match request.upload {
        Upload::Stream => return None,
        Upload::Bytes(0.0) => Vec::new(),
        _ => request.transport.body().await?,
    };
    digest.add(&body);
    let own = request.transport.headers();
    let of_client = if call.config.trusts(&request.url) { call.config.headers.as_slice() } else { &[] };
    for headers in [own.as_slice(), of_client] {
        digest.add(&[]);
        for (name, value) in headers {
            if !is_tracing_header(name) {
                digest.add(name.as_bytes());
                digest.add(value.as_bytes());
            }
        }
    }
    Some(digest)
}
