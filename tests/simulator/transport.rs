//! Carries a call's requests to the simulated server.

use super::{
    Ask, Received, World,
    app::Page,
    ask,
    json::value,
    reply::{Connection, SimulatedReply},
};
use resilient_fetch::{
    host::{Extras, Reply, Task, Thrown, Transport},
    model::{http::Headers, url::Url},
};
use std::{
    cell::{Cell, RefCell},
    future::{poll_fn, ready},
    rc::Rc,
    task::{Poll, Waker},
};

pub struct SimulatedTransport {
    pub page: Rc<Page>,
    pub ask: Rc<Ask>,
    pub url: Url,
    pub signal: Rc<AbortSignal>,
}

#[derive(Default)]
pub struct AbortSignal {
    is_aborted: Cell<bool>,
    listener: Cell<Option<Waker>>,
}

/// A request that waits for its headers. Dropping it before they come aborts it.
struct Waiting {
    world: Rc<World>,
    request: Rc<Received>,
}

impl AbortSignal {
    pub fn abort(&self) {
        self.is_aborted.set(true);
        self.listener.take().into_iter().for_each(Waker::wake);
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.request.ended.set(Some((self.world.now(), self.world.tick())));
    }
}

impl Transport for SimulatedTransport {
    fn send(&self, extras: &Extras) -> Task<'static, Thrown<Box<dyn Reply>>> {
        let (world, mut headers) = (self.page.world.clone(), self.ask.headers.clone());
        for (name, value) in &extras.headers {
            headers.retain(|(own, _)| !own.eq_ignore_ascii_case(name));
            headers.push((name.to_ascii_lowercase(), (*value).to_owned()));
        }
        let request = Rc::new(Received {
            number: world.server.count() + 1,
            at: world.now(),
            tick: world.tick(),
            tab: self.page.number,
            url: self.url.clone(),
            ask: self.ask.clone(),
            headers,
            bypasses_cache: extras.bypass_cache,
            ended: Cell::new(None),
            was_aborted: Cell::new(true),
            was_redirected: Cell::new(false),
            answer: RefCell::default(),
        });
        let mut step = world.server.receive(&request);
        step.body.get_or_insert_with(|| request.number.to_string());
        let (arrival, connection) = (world.sleep(step.delay), Connection::open(&world));
        let waiting = Waiting { world, request };
        Box::pin(async move {
            arrival.await;
            let Waiting { world, request } = &waiting;
            request.was_aborted.set(false);
            if step.head.is_none() || world.is_offline.get() {
                return Err(value("Failed to fetch"));
            }
            request.was_redirected.set(step.is_redirected);
            request.answer.replace(step.head.clone());
            Ok(SimulatedReply::boxed(world, step, Some(connection)))
        })
    }

    fn aborted(&self) -> Task<'_, ()> {
        Box::pin(poll_fn(|context| {
            self.signal.listener.set(Some(context.waker().clone()));
            if self.signal.is_aborted.get() { Poll::Ready(()) } else { Poll::Pending }
        }))
    }

    fn header(&self, name: &str) -> Option<String> {
        self.ask.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.clone())
    }

    fn headers(&self) -> Headers {
        self.ask.headers.clone()
    }

    fn option(&self, name: &str) -> Option<String> {
        self.ask.options.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone())
    }

    fn body(&self) -> Task<'_, Option<Vec<u8>>> {
        Box::pin(ready(Some(self.ask.body.clone().into_bytes())))
    }

    fn measure_body(&self) -> Task<'_, Option<f64>> {
        Box::pin(ready(Some(self.ask.body.len() as f64)))
    }

    fn sibling(&self, url: &Url, headers: &Headers) -> Option<Box<dyn Transport>> {
        let ask = Rc::new(Ask { headers: headers.clone(), ..ask(url.href()) });
        Some(Box::new(Self { page: self.page.clone(), ask, url: url.clone(), signal: Rc::default() }))
    }
}
