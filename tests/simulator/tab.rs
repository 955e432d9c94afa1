//! A page with one client in it.

use super::{
    Ask, Json, Settled, World,
    app::{Page, PageHost, Returned},
    json::{merged, value},
    resolve,
    transport::{AbortSignal, SimulatedTransport},
};
use resilient_fetch::{
    host::{Clock, Host, News, Request},
    model::{
        options::{Policy, Setting},
        time::{DAY, Millis},
    },
    pipeline::{Call, Client, Mode, run},
};
use std::{
    cell::{Cell, OnceCell, RefCell},
    future::{poll_fn, ready},
    rc::Rc,
    task::{Poll, Waker},
};

#[derive(Clone)]
pub struct Tab {
    pub client: Rc<Client>,
    pub page: Rc<Page>,
    /// What `fn:user` returns.
    pub user: Rc<RefCell<Json>>,
    events: Rc<RefCell<Vec<Json>>>,
}

/// A call that has been made.
#[derive(Clone)]
pub struct Handle {
    pub ask: Rc<Ask>,
    world: Rc<World>,
    signal: Rc<AbortSignal>,
    settled: Rc<(OnceCell<Settled>, Cell<Option<Waker>>)>,
}

impl Tab {
    /// The error is the message for a wrong option.
    pub fn new(world: &Rc<World>, options: Json) -> Result<Self, String> {
        let page = Rc::new(Page {
            world: world.clone(),
            number: world.tabs_opened.replace(world.tabs_opened.get() + 1),
            opened_at: world.now(),
            is_away: Cell::new(false),
            callbacks: RefCell::default(),
            warnings: RefCell::default(),
        });
        let (platform, app) = (Box::new(PageHost(page.clone())), Box::new(PageHost(page.clone())));
        let client = Client::new(Host { clock: page.clone(), platform, app }, &value(options));
        let client = client.map_err(|mistake| mistake.message())?;
        let tab = Self { client, page, user: Rc::default(), events: Rc::default() };
        let user = tab.user.clone();
        tab.define("fn:user", move |_| Ok(user.borrow().clone()));
        Ok(tab)
    }

    pub fn define(&self, name: &str, callback: impl Fn(Json) -> Returned + 'static) {
        self.define_async(name, move |argument| ready(callback(argument)));
    }

    pub fn define_async<F>(&self, name: &str, callback: impl Fn(Json) -> F + 'static)
    where
        F: Future<Output = Returned> + 'static,
    {
        let callback = Rc::new(move |argument| Box::pin(callback(argument)) as _);
        self.page.callbacks.borrow_mut().insert(name.to_owned(), callback);
    }

    pub fn sign_in(&self, user: impl Into<Json>) {
        self.user.replace(user.into());
    }

    pub fn configure(&self, options: Json) {
        self.client.configure(&value(options)).unwrap();
    }

    /// Makes a call. It gets under way when the world next runs.
    pub fn start(&self, ask: impl Into<Ask>) -> Handle {
        self.try_start(ask.into()).unwrap()
    }

    pub fn try_start(&self, ask: Ask) -> Result<Handle, String> {
        let (ask, world) = (Rc::new(ask), self.page.world.clone());
        let handle = Handle { ask: ask.clone(), world, signal: Rc::default(), settled: Rc::default() };
        let url = self.client.config().locate(&ask.reference, &resolve).unwrap();
        let (page, signal) = (self.page.clone(), handle.signal.clone());
        let transport = Box::new(SimulatedTransport { page, ask: ask.clone(), url: url.clone(), signal });
        let request = Request { method: ask.method.clone(), url, upload: ask.upload, transport };
        let mode = if ask.is_json { Mode::Json { schema: ask.schema.as_deref().map(value) } } else { Mode::Response };
        let policy = ask.policy.clone().map(|policy| Policy::read(&value(policy))).transpose();
        let policy = policy.map_err(|mistake| mistake.under("policy").message())?;
        let mut call = Call::new(&self.client, request, policy.as_ref(), mode).map_err(|mistake| mistake.message())?;
        if let Some((waited, user)) = ask.earlier {
            Rc::get_mut(&mut call).unwrap().backdate(waited, user.map(str::to_owned));
        }
        let (Handle { world, settled, .. }, started) = (handle.clone(), handle.world.now());
        self.page.spawn(Box::pin(async move {
            let ending = run(&call).await;
            settled.0.set(Settled::new(&call, ending, started, (world.now(), world.tick())).await).unwrap();
            settled.1.take().into_iter().for_each(Waker::wake);
        }));
        Ok(handle)
    }

    /// Makes a call, and runs the world until it settles.
    pub fn fetch(&self, ask: impl Into<Ask>) -> Settled {
        self.start(ask).end()
    }

    /// Makes the same call several times at once.
    pub fn start_many(&self, count: usize, ask: impl Into<Ask> + Clone) -> Vec<Handle> {
        (0..count).map(|_| self.start(ask.clone())).collect()
    }

    /// Makes the same call several times, one after another.
    pub fn fetch_many(&self, count: usize, ask: impl Into<Ask> + Clone) -> Vec<Settled> {
        (0..count).map(|_| self.fetch(ask.clone())).collect()
    }

    pub fn invalidate(&self, pattern: Option<&str>) {
        self.page.spawn(self.client.invalidate(pattern).unwrap());
    }

    pub fn forget(&self, user: &str) {
        self.page.spawn(self.client.forget(user));
    }

    /// Each event also gets the time and the tick at which it came.
    pub fn record_events(&self) {
        let (events, timeline) = (self.events.clone(), self.page.world.timeline.clone());
        self.define("fn:record", move |mut event| {
            (event["at"], event["tick"]) = (timeline.now().into(), timeline.tick().into());
            events.borrow_mut().push(event);
            Ok(Json::Null)
        });
        self.client.subscribe("*", value("fn:record")).unwrap();
    }

    pub fn events(&self, kind: &str) -> Vec<Json> {
        self.events.borrow().iter().filter(|event| kind == "*" || event["type"] == kind).cloned().collect()
    }

    /// One field of each event of a type.
    pub fn heard(&self, kind: &str, field: &str) -> Vec<Json> {
        self.events(kind).iter().map(|event| event[field].clone()).collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        self.page.warnings.borrow().clone()
    }

    pub fn snapshot(&self) -> Json {
        self.client.snapshot().into_iter().map(|(name, counts, gauges)| (name, merged(counts, gauges))).collect()
    }

    /// The metrics of a route on the page's origin, or of a named dependency.
    pub fn metrics(&self, name: &str) -> Json {
        let origin = if name.starts_with('/') { super::ORIGIN } else { "" };
        self.snapshot()[format!("{origin}{name}")].clone()
    }

    /// Leaves for the back/forward cache, runs `meanwhile`, and comes back.
    pub fn while_away(&self, meanwhile: impl FnOnce()) {
        self.page.is_away.set(true);
        meanwhile();
        self.page.is_away.set(false);
        self.page.world.channel.announce(self.page.number, || News::Resumed);
    }

    pub fn blur(&self) {
        self.page.world.channel.announce(self.page.number, || News::Unfocused);
    }

    /// The tab goes with no goodbye: its calls never settle.
    pub fn kill(&self) {
        self.page.is_away.set(true);
        self.page.world.drop_tasks_of(self.page.number);
    }
}

impl Handle {
    pub fn abort(&self) {
        self.signal.abort();
    }

    pub fn settled(&self) -> Option<&Settled> {
        self.settled.0.get()
    }

    /// Runs the world until the call settles.
    #[track_caller]
    pub fn end(&self) -> Settled {
        self.end_within(DAY).expect("the call never settles")
    }

    pub fn end_within(&self, length: Millis) -> Option<Settled> {
        self.world.run(self.world.now() + length, || self.settled().is_some());
        self.settled().cloned()
    }

    /// As `end`, for a callback or another task within the world.
    pub async fn ended(self) -> Settled {
        poll_fn(|context| {
            self.settled.1.set(Some(context.waker().clone()));
            self.settled().cloned().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}
