//! Many independent clients, each on a device of its own, and one server of fixed capacity that fails for a while.

use super::{Json, Step, Tab, Timeline, World, ok, status};
use resilient_fetch::model::time::{Millis, SECOND};
use serde_json::json;
use std::{cell::RefCell, ops::Range, rc::Rc};

/// In seconds from the start.
pub const OUTAGE: Range<usize> = 10..40;
const END: usize = 70;
/// The server's capacity, as a multiple of its usual load.
const HEADROOM: f64 = 1.5;
/// The server answers 503 once this much work is waiting.
const LONGEST_BACKLOG: Millis = 200.0;
const LATENCY: Millis = 20.0;

pub struct Crowd {
    pub clients: usize,
    /// The mean time between one client's calls, which come at random.
    pub interval: Millis,
    pub policy: Json,
}

/// Loads are multiples of the usual one.
#[derive(Debug)]
pub struct Figures {
    pub load_in_outage: f64,
    /// The busiest second from the end of the outage on.
    pub peak_after: f64,
    /// The requests that the recovered server had no room for.
    pub shed_after: f64,
    /// From the end of the outage to the second from which on 99% of each second's calls are answered.
    pub seconds_to_recover: usize,
}

#[derive(Clone, Copy, Default)]
struct Second {
    requests: f64,
    shed: f64,
    calls: f64,
    answered: f64,
}

struct Backend {
    time_each: Millis,
    busy_until: Millis,
    seconds: [Second; END],
}

/// Three attempts with a doubling wait, and nothing else.
pub fn plain_retries() -> Json {
    json!({ "breaker": false, "retry": { "attempts": 3, "budget": false, "jitter": 0 } })
}

impl Backend {
    fn answer(&mut self, now: Millis) -> Step {
        let (second, backlog) = ((now / SECOND) as usize, (self.busy_until - now).max(0.0));
        let is_shed = backlog > LONGEST_BACKLOG;
        if let Some(counts) = self.seconds.get_mut(second) {
            counts.requests += 1.0;
            counts.shed += f64::from(is_shed);
        }
        if is_shed || OUTAGE.contains(&second) {
            return status(503).after(LATENCY);
        }
        self.busy_until = now + backlog + self.time_each;
        ok().after(backlog + LATENCY)
    }
}

impl Crowd {
    pub fn run(&self) -> Figures {
        let (timeline, usual) = (Rc::new(Timeline::default()), self.clients as f64 * SECOND / self.interval);
        let backend =
            Backend { time_each: SECOND / (usual * HEADROOM), busy_until: 0.0, seconds: [Second::default(); END] };
        let backend = Rc::new(RefCell::new(backend));
        for seed in 0..self.clients {
            let (world, server) = (World::new(timeline.clone(), seed as u64), backend.clone());
            world.server.handle(move |request| server.borrow_mut().answer(request.at));
            let tab = Tab::new(&world, json!({ "defaults": self.policy })).unwrap();
            timeline.spawn(None, Box::pin(keep_calling(tab, self.interval, backend.clone())));
        }
        timeline.run(Millis::INFINITY, || false);

        let seconds = backend.borrow().seconds;
        let (during, after) = (&seconds[OUTAGE], &seconds[OUTAGE.end..]);
        let is_unwell = |second: &Second| second.answered < 0.99 * second.calls;
        Figures {
            load_in_outage: during.iter().map(|second| second.requests).sum::<f64>() / during.len() as f64 / usual,
            peak_after: after.iter().map(|second| second.requests).fold(0.0, f64::max) / usual,
            shed_after: after.iter().map(|second| second.shed).sum(),
            seconds_to_recover: after.iter().rposition(is_unwell).map_or(0, |last| last + 1),
        }
    }
}

async fn keep_calling(tab: Tab, interval: Millis, backend: Rc<RefCell<Backend>>) {
    let world = &tab.page.world;
    loop {
        let gap = -interval * (1.0 - world.rng.borrow_mut().f64()).ln();
        world.sleep(gap).await;
        let second = (world.now() / SECOND) as usize;
        if second >= END {
            return;
        }
        world.server.clear_log();
        let (call, backend) = (tab.start("/feed"), backend.clone());
        let count = async move {
            let is_answered = call.ended().await == "200";
            let counts = &mut backend.borrow_mut().seconds[second];
            counts.calls += 1.0;
            counts.answered += f64::from(is_answered);
        };
        world.spawn(None, Box::pin(count));
    }
}
