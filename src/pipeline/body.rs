//! Reads bodies with a limit on silence.

use super::answer::Parsed;
use crate::{
    host::{BodyReader, Clock, Host, Reply},
    model::{
        failure::{Failure, TimeLimit},
        http::Body,
        time::Millis,
    },
    wait::within,
};

/// Engines cannot hold text much longer than twice this.
const LARGEST_JSON: f64 = 256.0 * 1024.0 * 1024.0;

/// Gives the size of the chunk, or `None` at the end.
pub async fn next_chunk(clock: &dyn Clock, reader: &mut dyn BodyReader, idle: Millis) -> Result<Option<f64>, Failure> {
    match within(clock, idle, reader.next()).await {
        Some(chunk) => chunk.map_err(Failure::Network),
        None => Err(Failure::Timeout(TimeLimit::Idle, idle)),
    }
}

pub async fn read_whole(
    clock: &dyn Clock,
    reader: &mut dyn BodyReader,
    idle: Millis,
    limit: f64,
) -> Result<Body, Failure> {
    let mut size = 0.0;
    while let Some(chunk) = next_chunk(clock, reader, idle).await? {
        size += chunk;
        if size > limit {
            return Err(Failure::TooLarge);
        }
    }
    reader.take().map_err(|_| Failure::TooLarge)
}

pub async fn read_reply(clock: &dyn Clock, reply: &mut dyn Reply, idle: Millis, limit: f64) -> Result<Body, Failure> {
    read_whole(clock, reply.open().map_err(Failure::Network)?, idle, limit).await
}

pub async fn read_json(host: &Host, reply: &mut dyn Reply, idle: Millis) -> Result<Parsed, Failure> {
    let body = read_reply(&*host.clock, reply, idle, LARGEST_JSON).await?;
    Ok(Parsed { data: host.platform.parse_json(&body).map_err(Failure::NotJson)?, body })
}
