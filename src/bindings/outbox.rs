//! The outbox, assembled from its logic and the browser.

use crate::{
    browser::{
        BrowserPlatform,
        clock::BrowserClock,
        outbox::{BrowserPage, ClientCourier, IndexedDbStore, Link, request_of, take_draft},
        promise::{deferred, ignore_rejection, tell},
        value::{to_js, type_error, wrap},
    },
    host::{Clock, Platform, Task, outbox::OutboxHost},
    model::{
        options::Mistake,
        outbox::{OutboxError, View},
    },
    outbox::{Outbox, Receipt, Settings},
    policy::digest::hex,
};
use js_sys::{Array, Promise};
use std::rc::Rc;
use wasm_bindgen::prelude::*;

/// Every method takes `&self`, since the app's listeners may call back in.
#[wasm_bindgen]
#[derive(Clone)]
pub struct OutboxCore {
    outbox: Rc<Outbox>,
    clock: Rc<BrowserClock>,
    link: Link,
}

fn thrown(mistake: Mistake) -> JsValue {
    type_error(&mistake.message())
}

fn id_of(value: &JsValue) -> Result<String, JsValue> {
    value.as_string().ok_or_else(|| thrown(Mistake::expected("text, as add() and list() give it").under("the id")))
}

#[wasm_bindgen]
impl OutboxCore {
    #[wasm_bindgen(constructor)]
    pub fn new(link: Link, options: JsValue, client_name: &str, knows_user: bool) -> Result<OutboxCore, JsValue> {
        let settings = Settings::read(&wrap(options), knows_user).map_err(thrown)?;
        let name = ["resilient-fetch-outbox:", settings.name.as_deref().unwrap_or(client_name.trim_ascii())].concat();
        // Its tasks belong to no one caller, so they can share a queue.
        let clock = BrowserClock::spawning_with(wasm_bindgen_futures::spawn_local);
        let host = OutboxHost {
            clock: clock.clone(),
            store: Box::new(IndexedDbStore::new(name.clone())),
            courier: Box::new(ClientCourier { link: link.clone(), clock: clock.clone() }),
            page: Box::new(BrowserPage {
                link: link.clone(),
                channel_name: name,
                platform: BrowserPlatform::default(),
            }),
        };
        let outbox = Outbox::new(host, settings);
        // A server that renders the app has nothing to send, and a timer would keep it alive.
        if IndexedDbStore::exists() {
            outbox.start();
        }
        Ok(Self { outbox, clock, link })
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

    pub fn close(&self) {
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
            match task.await {
                Ok(value) => tell(&resolve, &value),
                Err(error) => tell(&reject, &link.outbox_error(&error)),
            }
        }));
        promise
    }
}
