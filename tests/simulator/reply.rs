//! A response, and the connection behind it.

use super::{
    Flow, Step, World,
    json::{body, value},
};
use resilient_fetch::{
    host::{BodyReader, Reply, Task, Thrown},
    model::{
        http::{Body, Head},
        time::Millis,
    },
};
use std::{cell::Cell, future::pending, rc::Rc};

/// Dropping it aborts the response, which breaks the body for every branch.
pub struct Connection {
    _socket: Rc<()>,
    is_aborted: Rc<Cell<bool>>,
}

pub struct SimulatedReply {
    world: Rc<World>,
    step: Step,
    arrived_at: Millis,
    connection: Option<Connection>,
    is_aborted: Rc<Cell<bool>>,
    /// `None` until the body is opened.
    chunks_read: Option<u32>,
}

impl Connection {
    pub fn open(world: &World) -> Self {
        Self { _socket: world.server.socket.clone(), is_aborted: Rc::default() }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.is_aborted.set(true);
    }
}

impl SimulatedReply {
    pub fn boxed(world: &Rc<World>, step: Step, connection: Option<Connection>) -> Box<dyn Reply> {
        let is_aborted = connection.as_ref().map(|connection| connection.is_aborted.clone()).unwrap_or_default();
        let (world, arrived_at) = (world.clone(), world.now());
        Box::new(Self { world, step, arrived_at, connection, is_aborted, chunks_read: None })
    }

    fn whole(&self) -> Body {
        let body = body(self.step.body.as_deref().unwrap_or_default());
        Body { size: self.step.size.unwrap_or(body.size), ..body }
    }
}

impl Reply for SimulatedReply {
    fn status(&self) -> u16 {
        self.step.head.as_ref().unwrap().status
    }

    fn redirected(&self) -> bool {
        self.step.is_redirected
    }

    fn header(&self, name: &str) -> Option<String> {
        self.step.head.as_ref()?.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone())
    }

    fn head(&self) -> Head {
        self.step.head.clone().unwrap()
    }

    fn open(&mut self) -> Thrown<&mut dyn BodyReader> {
        if self.chunks_read.replace(0).is_some() { Err(value("The body is already used")) } else { Ok(self) }
    }

    fn branch(&self) -> Option<Box<dyn Reply>> {
        let (world, step, is_aborted) = (self.world.clone(), self.step.clone(), self.is_aborted.clone());
        self.chunks_read.is_none().then(|| Box::new(Self { world, step, is_aborted, connection: None, ..*self }) as _)
    }

    fn detach(&mut self) {
        if let Some(mut connection) = self.connection.take() {
            connection.is_aborted = Rc::default();
        }
    }
}

impl BodyReader for SimulatedReply {
    fn next(&mut self) -> Task<'_, Thrown<Option<f64>>> {
        Box::pin(async {
            let read = self.chunks_read.unwrap();
            match self.step.flow {
                _ if self.is_aborted.get() => Err(value("The response was aborted")),
                Flow::Stalls => pending().await,
                Flow::Cut => Err(value("The connection was cut")),
                Flow::Chunks { count, .. } if read == count => {
                    self.detach();
                    Ok(None)
                }
                Flow::Chunks { count, gap } => {
                    self.world.sleep_until(self.arrived_at + f64::from(read + 1) * gap).await;
                    self.chunks_read = Some(read + 1);
                    Ok(Some(self.whole().size / f64::from(count)))
                }
            }
        })
    }

    fn take(&mut self) -> Thrown<Body> {
        Ok(self.whole())
    }
}
