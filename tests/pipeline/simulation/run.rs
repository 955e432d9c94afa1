//! One random story: calls from several tabs, with everything else that can happen in between.

use super::{
    faults::{define_callbacks, serve},
    policies::{Limits, ROUTES, configuration},
};
use crate::{
    prelude::*,
    seeds::{is_single_run, pick},
};
use fastrand::Rng;
use resilient_fetch::model::copy::StorageFault::{Corrupt, Full, Hung, Unavailable};
use std::{cell::Cell, rc::Rc};

pub struct Run {
    pub world: Rc<World>,
    /// For each route in use.
    pub limits: Vec<Limits>,
    /// In the order opened, so a tab's number is its place here.
    pub tabs: Vec<Visitor>,
    pub calls: Vec<Made>,
    /// When the device slept, and when it woke.
    pub naps: Vec<(f64, f64)>,
    /// The tab and the tick of each `invalidate()`.
    pub invalidations: Vec<(usize, u64)>,
    /// The tab, the tick and the user of each sign-in or sign-out.
    sign_ins: Vec<(usize, u64, Option<&'static str>)>,
    rng: Rng,
    server_faults: Rc<Cell<f64>>,
    app_faults: Rc<Cell<f64>>,
    /// No client can know of a user who comes and goes in an instant, so these runs have none who does.
    callbacks_look_late: bool,
    story: Vec<String>,
}

pub struct Visitor {
    pub tab: Tab,
    pub is_killed: bool,
    pub is_closed: bool,
    is_isolating: bool,
    configuration: Json,
}

pub struct Made {
    pub handle: Handle,
    pub tab: usize,
    pub user: Option<String>,
    pub policy: Json,
    pub at: f64,
    pub tick: u64,
    pub aborted_at: Option<f64>,
}

impl Run {
    pub fn play(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut run = Self {
            world: World::new(Rc::default(), rng.u64(..)),
            limits: Limits::of_routes(&mut rng),
            tabs: Vec::new(),
            calls: Vec::new(),
            naps: Vec::new(),
            invalidations: Vec::new(),
            sign_ins: Vec::new(),
            server_faults: Rc::new(Cell::new(rng.f64())),
            app_faults: Rc::new(Cell::new(pick(&mut rng, &[0.0, 0.1, 0.5]))),
            callbacks_look_late: rng.bool(),
            story: Vec::new(),
            rng,
        };
        serve(&run.world, run.rng.fork(), run.server_faults.clone());
        run.world.is_http1.set(run.rng.bool());
        run.world.channel.lacks_locks.set(run.rng.u8(..5) == 0);
        run.world.channel.lacks_notes.set(run.rng.u8(..5) == 0);
        for _ in 0..run.rng.u8(1..4) {
            run.open_tab();
        }
        let longest_gap = pick(&mut run.rng, &[10.0, 200.0, 2000.0]);
        for _ in 0..run.rng.u8(10..80) {
            run.step();
            // Often no time passes, so that things collide.
            if run.rng.bool() {
                run.world.wait(run.rng.f64() * longest_gap);
            }
        }
        run.world.finish();
        run
    }

    /// Once all is well again every route answers at once, and closing leaves nothing.
    pub fn recover_and_close(&self) {
        self.world.server.handle(|_| ok());
        self.app_faults.set(0.0);
        self.world.is_offline.set(false);
        self.world.channel.loss.set(1.0);
        for visitor in self.tabs.iter().filter(|visitor| visitor.is_open() && visitor.is_isolating) {
            visitor.tab.client.reset(self.first_dependency()).unwrap();
        }
        self.world.wait(10.0 * MINUTE);
        let alone = json!({ "bulkhead": { "limit": 1, "queue": 0 }, "stale": false, "hedge": false });
        for Visitor { tab, .. } in self.tabs.iter().filter(|visitor| visitor.is_open()) {
            for (name, metrics) in tab.snapshot().as_object().unwrap() {
                assert_eq!([&metrics["inFlight"], &metrics["queued"]], [0, 0], "{name}");
            }
            for route in &ROUTES[..self.limits.len()] {
                let answer = tab.fetch(ask(route).policy(alone.clone()));
                assert_eq!((&*answer.gist, answer.took.round()), ("200", 10.0), "{route} has not recovered");
                // The next route may share this one's rate limit.
                self.world.wait(2.0 * SECOND);
            }
        }
        self.tabs.iter().for_each(|visitor| visitor.tab.client.close());
        self.world.assert_at_rest();
        assert_eq!(self.world.channel.members(), 0);
        for Visitor { tab, .. } in &self.tabs {
            assert_eq!(Rc::strong_count(&tab.client), 1, "something still holds a closed client");
        }
    }

    /// Whose a call is at some tick. A read that nobody made passes to whoever has signed in by then.
    pub fn owner<'a>(&self, call: &'a Made, tick: u64) -> Option<&'a str> {
        let signed_in = self.sign_ins.iter().rfind(|(tab, at, _)| *tab == call.tab && *at < tick);
        call.user.as_deref().or(signed_in.filter(|_| call.handle.ask.method == "GET").and_then(|(_, _, user)| *user))
    }

    fn first_dependency(&self) -> &'static str {
        self.limits[0].dependency.unwrap_or(ROUTES[0])
    }

    fn step(&mut self) {
        let open: Vec<_> = (0..self.tabs.len()).filter(|number| self.tabs[*number].is_open()).collect();
        if open.is_empty() {
            return self.open_tab();
        }
        let number = pick(&mut self.rng, &open);
        let what = match self.rng.u8(..100) {
            0..62 => self.call(number),
            62..80 => self.act_as_the_app(number),
            _ => self.disturb(number),
        };
        self.tell(number, what);
    }

    fn open_tab(&mut self) {
        let configuration = configuration(&mut self.rng, &self.limits);
        let tab = self.world.tab(configuration.clone());
        tab.sign_in("ann");
        define_callbacks(&tab, &self.app_faults, self.callbacks_look_late);
        self.tell(self.tabs.len(), "opens".to_owned());
        self.tabs.push(Visitor { tab, is_killed: false, is_closed: false, is_isolating: false, configuration });
    }

    fn call(&mut self, number: usize) -> String {
        let (rng, visitor) = (&mut self.rng, &self.tabs[number]);
        let route = pick(rng, &ROUTES[..self.limits.len()]);
        let method = pick(rng, &["GET", "GET", "GET", "GET", "POST", "PUT", "PATCH"]);
        let plain = ask(&format!("{method} {route}"));
        let ask = pick(rng, &[plain.clone(), plain.clone().json(), plain.schema("fn:schema")]);
        let (user, policy) =
            (visitor.tab.user.borrow().as_str().map(str::to_owned), &visitor.configuration["endpoints"][route]);
        let what = format!(
            "makes call {}: {method} {route} json={} as {user:?} under {policy}",
            self.calls.len(),
            ask.is_json
        );
        let (at, tick, handle) = (self.world.now(), self.world.tick(), visitor.tab.start(ask));
        self.calls.push(Made { handle, tab: number, user, policy: policy.clone(), at, tick, aborted_at: None });
        what
    }

    fn act_as_the_app(&mut self, number: usize) -> String {
        let first_dependency = self.first_dependency();
        let (rng, visitor) = (&mut self.rng, &mut self.tabs[number]);
        match rng.u8(..18) {
            0..7 if !self.calls.is_empty() => {
                let index = rng.usize(self.calls.len().saturating_sub(4)..self.calls.len());
                self.calls[index].aborted_at.get_or_insert(self.world.now());
                self.calls[index].handle.abort();
                return format!("sees call {index} aborted");
            }
            0..10 => {
                let user = pick(rng, &[Some("ann"), Some("bob"), None]);
                self.sign_ins.push((number, self.world.tick(), user));
                visitor.tab.sign_in(user);
                self.world.wait(if self.callbacks_look_late { 210.0 } else { 0.0 });
                return format!("signs in {}", visitor.tab.user.borrow());
            }
            10..13 => {
                visitor.configuration = configuration(rng, &self.limits);
                visitor.tab.configure(visitor.configuration.clone());
                "is reconfigured"
            }
            13..15 => {
                self.invalidations.push((number, self.world.tick()));
                visitor.tab.invalidate(pick(rng, &[None, Some("/*")]));
                "invalidates"
            }
            15 => {
                visitor.tab.forget(pick(rng, &["ann", "bob"]));
                "forgets a user"
            }
            16 if rng.bool() => {
                visitor.tab.client.isolate(first_dependency).unwrap();
                visitor.is_isolating = true;
                "isolates a breaker"
            }
            16 => {
                visitor.tab.client.reset(first_dependency).unwrap();
                "resets a breaker"
            }
            _ => {
                visitor.tab.client.close();
                visitor.is_closed = true;
                "closes its client"
            }
        }
        .to_owned()
    }

    fn disturb(&mut self, number: usize) -> String {
        let (rng, world) = (&mut self.rng, self.world.clone());
        let kind = pick(rng, &["server", "server", "storage", "messages", "network", "nap", "clock", "tabs", "cache"]);
        match kind {
            "server" => self.server_faults.set(pick(rng, &[0.0, 0.3, 1.0])),
            "storage" => {
                world
                    .storage
                    .fault
                    .set(pick(rng, &[None, None, Some(Full), Some(Corrupt), Some(Unavailable), Some(Hung)]));
                world.storage.latency.set(pick(rng, &[0.0, 5.0, 400.0]));
            }
            "messages" => {
                world.channel.loss.set(pick(rng, &[0.0, 0.5, 1.0]));
                world.channel.lateness.set(pick(rng, &[0.0, 50.0, 3000.0]));
            }
            "network" if world.is_offline.get() => world.go_online(),
            "network" => world.is_offline.set(rng.bool()),
            "nap" => {
                let nap = (world.now(), world.now() + pick(rng, &[100.0, 5000.0, HOUR]));
                world.skip_to(nap.1);
                self.naps.push(nap);
            }
            "clock" => world.move_wall_clock(pick(rng, &[-DAY, -2000.0, 2000.0, DAY])),
            "tabs" if rng.bool() => self.open_tab(),
            "tabs" => {
                self.tabs[number].tab.kill();
                self.tabs[number].is_killed = true;
            }
            _ => self.tabs[number].tab.while_away(|| world.wait(rng.f64() * 500.0)),
        }
        format!("meets a change: {kind}")
    }

    fn tell(&mut self, number: usize, what: String) {
        self.story.push(format!("{:.1} #{} tab {number} {what}", self.world.now(), self.world.tick()));
    }
}

impl Visitor {
    fn is_open(&self) -> bool {
        !self.is_killed && !self.is_closed
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() && is_single_run() {
            self.story.iter().for_each(|line| println!("{line}"));
            for request in self.world.server.log() {
                let Received { number, at, tick, tab, ask, headers, ended, .. } = &*request;
                let (what, status) = (format!("{} {}", ask.method, ask.reference), request.status());
                println!(
                    "{at:.1} #{tick} tab {tab} sends request {number}: {what} {headers:?} {status:?} {:?}",
                    ended.get()
                );
            }
            for (index, call) in self.calls.iter().enumerate() {
                println!("call {index}: {:?}", call.handle.settled());
            }
        }
    }
}
