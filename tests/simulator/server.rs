//! Stands in for every server. It answers from a script, and keeps a log of what it was sent.

use super::{Ask, Json};
use resilient_fetch::model::{
    http::{Head, Headers},
    time::Millis,
    url::Url,
};
use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, VecDeque},
    rc::Rc,
};

const USUAL_LATENCY: Millis = 10.0;

/// How one request is answered.
#[derive(Clone)]
pub struct Step {
    /// `None` breaks the connection.
    pub head: Option<Head>,
    pub delay: Millis,
    /// By default, the number of the request, counting from 1.
    pub body: Option<String>,
    /// What the body counts as, so that a large one needs no memory.
    pub size: Option<f64>,
    pub flow: Flow,
    pub is_redirected: bool,
}

/// How a body arrives.
#[derive(Clone, Copy)]
pub enum Flow {
    Chunks { count: u32, gap: Millis },
    Stalls,
    Cut,
}

pub struct Received {
    /// Counts from 1.
    pub number: usize,
    pub at: Millis,
    pub tick: u64,
    pub tab: usize,
    pub url: Url,
    pub ask: Rc<Ask>,
    pub headers: Headers,
    pub bypasses_cache: bool,
    /// When the headers arrived, the connection broke or the client gave up.
    pub ended: Cell<Option<(Millis, u64)>>,
    pub was_aborted: Cell<bool>,
    pub was_redirected: Cell<bool>,
    /// What reached the client.
    pub answer: RefCell<Option<Head>>,
}

type Handler = Box<dyn FnMut(&Received) -> Step>;

#[derive(Default)]
pub struct Server {
    scripts: RefCell<HashMap<String, VecDeque<Step>>>,
    handler: RefCell<Option<Handler>>,
    log: RefCell<Vec<Rc<Received>>>,
    /// Each open connection holds a clone.
    pub(super) socket: Rc<()>,
}

pub fn status(status: u16) -> Step {
    Step { head: Some(Head::bare(status)), ..reset() }
}

pub fn ok() -> Step {
    status(200)
}

pub fn reset() -> Step {
    let flow = Flow::Chunks { count: 1, gap: 0.0 };
    Step { head: None, delay: USUAL_LATENCY, body: None, size: None, flow, is_redirected: false }
}

pub fn hang() -> Step {
    ok().after(Millis::INFINITY)
}

impl Step {
    pub fn after(self, delay: Millis) -> Self {
        Self { delay, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.head.as_mut().unwrap().headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn text(self, text: &str) -> Self {
        Self { body: Some(text.to_owned()), ..self }
    }

    pub fn json(self, json: Json) -> Self {
        self.text(&json.to_string())
    }

    pub fn size(self, size: f64) -> Self {
        Self { size: Some(size), ..self }
    }

    pub fn flow(self, flow: Flow) -> Self {
        Self { flow, ..self }
    }

    pub fn redirected(mut self) -> Self {
        self.head.as_mut().unwrap().redirected_to = Some("https://shop.example/elsewhere".to_owned());
        Self { is_redirected: true, ..self }
    }
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn status(&self) -> Option<u16> {
        self.answer.borrow().as_ref().map(|head| head.status)
    }
}

impl Server {
    /// Answers a path with these steps in turn. The last one repeats.
    pub fn script(&self, path: &str, steps: impl IntoIterator<Item = Step>) {
        self.scripts.borrow_mut().insert(path.to_owned(), steps.into_iter().collect());
    }

    /// Answers the paths that have no script. Until then they get a 200.
    pub fn handle(&self, handler: impl FnMut(&Received) -> Step + 'static) {
        self.handler.replace(Some(Box::new(handler)));
    }

    pub fn log(&self) -> Vec<Rc<Received>> {
        self.log.borrow().clone()
    }

    pub fn clear_log(&self) {
        self.log.take();
    }

    pub fn count(&self) -> usize {
        self.log.borrow().len()
    }

    pub fn times(&self) -> Vec<Millis> {
        self.log.borrow().iter().map(|request| request.at).collect()
    }

    /// One header of each request, or `-` where it is absent.
    pub fn headers(&self, name: &str) -> Vec<String> {
        self.log.borrow().iter().map(|request| request.header(name).unwrap_or("-").to_owned()).collect()
    }

    pub fn connections(&self) -> usize {
        Rc::strong_count(&self.socket) - 1
    }

    pub(super) fn receive(&self, request: &Rc<Received>) -> Step {
        self.log.borrow_mut().push(request.clone());
        match self.scripts.borrow_mut().get_mut(request.url.path()) {
            Some(steps) if steps.len() > 1 => steps.pop_front().unwrap(),
            Some(steps) => steps[0].clone(),
            None => self.handler.borrow_mut().as_mut().map_or_else(ok, |handler| handler(request)),
        }
    }
}
