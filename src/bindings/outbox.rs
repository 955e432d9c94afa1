//! The outbox, assembled from its logic and the browser.

use crate::{
    browser::{
        BrowserPlatform,
        clock::BrowserClock,
        outbox::{BrowserPage, ClientCourier, IndexedDbStore, Link, request_of, take_draft},
        promise::{conclude, deferred, ignore_rejection},
        settling::settle,
        value::{thrown, to_js, wrap},
    },
    host::{Clock, Platform, Task, outbox::OutboxHost},
    model::{
        options::Mistake,
        outbox::{OutboxError, View},
        url::Url,
    },
    outbox::{Name, Outbox, Receipt, Settings},
    policy::digest::hex,
};
use js_sys::{Array, Promise};
use std::{cell::RefCell, rc::Rc};
use wasm_bindgen::prelude::*;

/// Every method takes `&self`, since the app's listeners may call back in.
#[wasm_bindgen]
#[derive(Clone)]
pub struct OutboxCore {
    outbox: Rc<Outbox>,
    clock: Rc<BrowserClock>,
    link: Link,
    /// Held while it is sending.
    name: Rc<RefCell<Option<Rc<Name>>>>,
}

fn id_of(value: &JsValue) -> Result<String, JsValue> {
    value.as_string().ok_or_else(|| thrown(Mistake::expected("text, as add() and list() give it").under("the id")))
}

#[wasm_bindgen]
impl OutboxCore {
    #[wasm_bindgen(constructor)]
    pub fn new(
        link: Link,
        options: JsValue,
        client_name: &JsValue,
        base_url: &JsValue,
        knows_user: bool,
    ) -> Result<OutboxCore, JsValue> {
        let settings = Settings::read(&wrap(options), knows_user).map_err(thrown)?;
        let (platform, client_name) = (BrowserPlatform::default(), client_name.as_string());
        let given = settings.name.as_deref().or(client_name.as_deref().map(str::trim_ascii));
        let base = base_url.as_string().and_then(|text| platform.resolve(text.trim_ascii()));
        let held = Name::take(given, base.as_ref(), platform.resolve("/").as_ref()).map_err(thrown)?;
        let name = ["resilient-fetch-outbox:", &held.text].concat();
        // Its tasks belong to no one caller, so they can share a queue.
        let clock = BrowserClock::new(wasm_bindgen_futures::spawn_local);
        let host = OutboxHost {
            clock: clock.clone(),
            store: Box::new(IndexedDbStore::new(name.clone())),
            courier: Box::new(ClientCourier { link: link.clone(), clock: clock.clone() }),
            page: Box::new(BrowserPage { link: link.clone(), channel_name: name, platform }),
        };
        let outbox = Outbox::new(host, settings);
        // A server that renders the app has nothing to send, and a timer would keep it alive.
        let held = IndexedDbStore::exists().then_some(held);
        if held.is_some() {
            outbox.start();
        }
        Ok(Self { outbox, clock, link, name: Rc::new(RefCell::new(held)) })
    }

    /// Resolves with `[id, idempotencyKey, answer]`, the last a promise.
    pub fn add(&self, input: &JsValue, init: &JsValue) -> Result<Promise, JsValue> {
        let boundary = ["----outbox", &hex(&BrowserPlatform::default().secure_random())].concat();
        let storing = self.outbox.add(take_draft(&self.link, input, init, &boundary)?).map_err(thrown)?;
        Ok(self.promise(async |core| Ok(core.receipt(storing.await?))))
    }

    pub fn list(&self) -> Promise {
        self.promise(async |core| Ok(to_js(&core.outbox.list().await?.iter().map(View::of).collect::<Vec<_>>())))
    }

    pub fn read(&self, id: &JsValue) -> Result<Promise, JsValue> {
        let id = id_of(id)?;
        Ok(self.promise(async move |core| {
            let (write, body) = core.outbox.read(&id).await?;
            request_of(&write, body.as_ref()).map_err(|_| OutboxError::Unreadable)
        }))
    }

    /// Resolves as `add` does.
    pub fn retry(&self, id: &JsValue) -> Result<Promise, JsValue> {
        let id = id_of(id)?;
        Ok(self.promise(async move |core| Ok(core.receipt(core.outbox.retry(&id).await?))))
    }

    pub fn remove(&self, id: &JsValue) -> Result<Promise, JsValue> {
        let id = id_of(id)?;
        Ok(self.promise(async move |core| Ok(to_js(&core.outbox.remove(&id).await?.as_ref().map(View::of)))))
    }

    pub fn flush(&self) -> Promise {
        self.promise(async |core| Ok((core.outbox.flush().await? as u32).into()))
    }

    /// For a PUT or DELETE that the app is making directly.
    #[wasm_bindgen(js_name = giveWayTo)]
    pub fn give_way_to(&self, url: String, has_waited: bool, is_accepted: &Promise) {
        if self.name.borrow().is_some() {
            let ending = settle(is_accepted);
            self.outbox.give_way_to(
                Url::new(url),
                has_waited,
                Box::pin(async { ending.await.is_ok_and(|own| own.is_truthy()) }),
            );
        }
    }

    pub fn close(&self) {
        self.name.take();
        self.outbox.close();
        self.clock.wind_down();
    }

    fn receipt(&self, receipt: Receipt) -> JsValue {
        let (id, key) = (receipt.id.as_str().into(), receipt.idempotency_key.as_deref().into());
        let answer = self.promise(async move |_| Ok(to_js(&receipt.delivered().await?)));
        ignore_rejection(&answer);
        Array::of3(&id, &key, &answer).into()
    }

    fn promise(&self, work: impl AsyncFnOnce(Self) -> Result<JsValue, OutboxError> + 'static) -> Promise {
        self.settle_later(Box::pin(work(self.clone())))
    }

    fn settle_later(&self, task: Task<'static, Result<JsValue, OutboxError>>) -> Promise {
        let ((promise, resolve, reject), link) = (deferred(), self.link.clone());
        self.clock.spawn(Box::pin(async move {
            conclude(task.await.map_err(|error| link.outbox_error(&error)), &resolve, &reject);
        }));
        promise
    }
}
