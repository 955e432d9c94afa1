//! A page's clock and its platform's small services.

use super::{
    Json, Step,
    app::{Page, PageHost},
    json::{body, text_of, undefined, value},
    ok,
    reply::SimulatedReply,
    storage::SimulatedShelf,
};
use resilient_fetch::{
    host::{Clock, News, Peers, Platform, Reply, Shelf, Task, Thrown},
    model::{
        http::{Body, Head},
        options::StorageKind,
        time::{EpochMillis, Millis},
        url::Url,
        value::Value,
    },
};
use std::{rc::Rc, sync::LazyLock};

pub const ORIGIN: &str = "https://shop.example";

static PAGE_URL: LazyLock<url::Url> = LazyLock::new(|| format!("{ORIGIN}/app/page").parse().unwrap());

pub fn resolve(reference: &str) -> Option<Url> {
    Some(Url::new(PAGE_URL.join(reference).ok()?.into()))
}

/// As with `performance.now()`, each page counts from its own start.
impl Clock for Page {
    fn now(&self) -> Millis {
        self.world.now() - self.opened_at
    }

    fn wall(&self) -> EpochMillis {
        self.world.wall()
    }

    fn sleep_until(&self, time: Millis) -> Task<'_, ()> {
        let shared = time + self.opened_at;
        // Rounding must not wake a sleeper early.
        Box::pin(self.world.sleep_until(if shared - self.opened_at < time { shared.next_up() } else { shared }))
    }

    fn spawn(&self, task: Task<'static, ()>) {
        self.world.spawn(Some(self.number), task);
    }
}

impl Platform for PageHost {
    fn random(&self) -> f64 {
        self.0.world.rng.borrow_mut().f64()
    }

    fn secure_random(&self) -> [u8; 16] {
        self.0.world.rng.borrow_mut().u128(..).to_le_bytes()
    }

    fn resolve(&self, reference: &str) -> Option<Url> {
        resolve(reference)
    }

    fn is_offline(&self) -> bool {
        self.0.world.is_offline.get()
    }

    fn has_few_connections(&self, _origin: &str) -> bool {
        self.0.world.is_http1.get()
    }

    fn join(&self, name: &str, hear: Rc<dyn Fn(News)>) -> Box<dyn Peers> {
        self.0.world.channel.join(&self.0, name, hear)
    }

    fn shelf(&self, name: &str, kind: StorageKind) -> Box<dyn Shelf> {
        Box::new(SimulatedShelf { world: self.0.world.clone(), name: name.to_owned(), kind })
    }

    fn encode(&self, text: &str) -> Body {
        body(text)
    }

    fn parse_json(&self, body: &Body) -> Thrown<Value> {
        match text_of(body).as_str() {
            "" => Ok(undefined()),
            text => text.parse::<Json>().map(value).map_err(|error| value(error.to_string())),
        }
    }

    fn rebuild(&self, head: &Head, body: Option<&Body>, _url: &Url) -> Option<Box<dyn Reply>> {
        let step = Step { head: Some(head.clone()), body: body.map(text_of), size: body.map(|body| body.size), ..ok() };
        Some(SimulatedReply::boxed(&self.0.world, step, None))
    }
}
