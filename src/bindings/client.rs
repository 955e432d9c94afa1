//! The client, assembled from the pipeline and the browser.

use super::delivery::{deliver, read_body};
use crate::{
    browser::{
        BrowserPlatform,
        app::{BrowserApp, user_id},
        arguments,
        clock::BrowserClock,
        face::{Face, Report},
        init::bad_url,
        promise::{conclude, tell},
        tasks,
        value::{assign, thrown, to_js, type_error, wrap},
    },
    host::{Clock, Host, Task},
    model::options::{Mistake, Policy, Setting},
    pipeline::{self, Call, Client, Mode},
};
use js_sys::{Array, Function};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::ReadableStreamDefaultReader;

/// Every method takes `&self`, since the app's callbacks may call back in. Results that come later go to
/// `resolve` or `reject`.
#[wasm_bindgen]
pub struct Core {
    client: Rc<Client>,
    clock: Rc<BrowserClock>,
    face: Face,
}

thread_local! {
    /// A response may outlive its client.
    static BODY_CLOCK: Rc<BrowserClock> = BrowserClock::new(tasks::spawn);
}

fn text(value: &JsValue, what: &str) -> Result<String, JsValue> {
    value.as_string().ok_or_else(|| thrown(Mistake::expected("text").under(what)))
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new(face: Face, config: JsValue) -> Result<Core, JsValue> {
        let clock = BrowserClock::new(tasks::spawn);
        let host = Host {
            clock: clock.clone(),
            platform: Box::<BrowserPlatform>::default(),
            app: Box::new(BrowserApp(face.clone())),
        };
        Ok(Self { client: Client::new(host, &wrap(config)).map_err(thrown)?, clock, face })
    }

    /// `watch` is told the call's number before any event has it, and the URL that it replaces. A call made while this
    /// module was loading has `earlier`: `[how long ago, what user() gave then]`.
    #[expect(clippy::too_many_arguments, reason = "an object would cost a call into JavaScript for each")]
    pub fn call(
        &self,
        input: &JsValue,
        init: &JsValue,
        is_json: bool,
        resolve: Function,
        reject: Function,
        watch: Option<Function>,
        earlier: Option<Array>,
    ) -> Result<(), JsValue> {
        let (client, config) = (&self.client, self.client.config());
        let locate = |reference: &str| config.locate(reference, &|url| client.host.platform.resolve(url));
        let arguments = arguments::take(&self.face, input, init, is_json, &locate)?;
        let policy =
            arguments.policy.map(|policy| Policy::read(&policy).map_err(|mistake| thrown(mistake.under("policy"))));
        let mode = if is_json { Mode::Json { schema: arguments.schema } } else { Mode::Response };
        let mut call = Call::new(client, arguments.request, policy.transpose()?.as_ref(), mode).map_err(thrown)?;
        if let (Some(earlier), Some(call)) = (earlier, Rc::get_mut(&mut call)) {
            call.backdate(earlier.get(0).as_f64().unwrap_or(0.0), user_id(&earlier.get(1)).unwrap_or(None));
        }
        if let Some(watch) = watch {
            drop(watch.call2(&JsValue::UNDEFINED, &call.id.into(), &call.replaced_url().into()));
        }
        let (face, signal, is_write) = (self.face.clone(), arguments.signal, !call.plan.is_read);
        let task = Box::pin(async move {
            let ending = pipeline::run(&call).await;
            conclude(deliver(&face, &call, ending, &signal), &resolve, &reject);
        });
        // As under `fetch`, the request leaves before the caller's next line can sign out or revoke a URL.
        if client.is_asking_user() {
            tasks::spawn(task)
        } else {
            tasks::start(task, is_write)
        }
        Ok(())
    }

    /// Reads the body of a response that was handed over: all of it, or else one chunk, with `undefined` at the end.
    pub fn read(
        face: Face,
        reader: ReadableStreamDefaultReader,
        whole: bool,
        idle: f64,
        facts: Report,
        resolve: Function,
        reject: Function,
    ) {
        let clock = BODY_CLOCK.with(Rc::clone);
        let task = Box::pin(async move {
            let read = read_body(&*clock, reader, whole, idle).await;
            conclude(read.map_err(|failure| face.body_error(&failure, &facts)), &resolve, &reject);
        });
        tasks::start(task, false);
    }

    pub fn configure(&self, config: JsValue) -> Result<(), JsValue> {
        self.client.configure(&wrap(config)).map_err(thrown)
    }

    pub fn subscribe(&self, kind: &JsValue, listener: JsValue) -> Result<u32, JsValue> {
        self.client.subscribe(&kind.as_string().unwrap_or_default(), wrap(listener)).map_err(thrown)
    }

    pub fn unsubscribe(&self, id: u32) {
        self.client.unsubscribe(id);
    }

    /// Pairs of a dependency's name and its metrics.
    pub fn snapshot(&self) -> Result<Array, JsValue> {
        let rows = Array::new();
        for (name, counts, gauges) in self.client.snapshot() {
            rows.push(&Array::of2(&name.into(), &assign(&to_js(&gauges), &to_js(&counts))?));
        }
        Ok(rows)
    }

    pub fn sightings(&self) -> String {
        self.client.sightings()
    }

    #[wasm_bindgen(js_name = hearsBreaker)]
    pub fn hears_breaker(&self) -> bool {
        self.client.hears_breaker()
    }

    /// For the panel: adds the labels of saved copies to `labels`.
    #[wasm_bindgen(js_name = listCopies)]
    pub fn list_copies(&self, labels: Array, resolve: Function) {
        self.finish(self.client.list_copies(move |label| _ = labels.push(&to_js(label))), resolve);
    }

    pub fn isolate(&self, name: &JsValue) -> Result<(), JsValue> {
        self.client.isolate(&text(name, "the breaker's name")?).map_err(thrown)
    }

    pub fn reset(&self, name: &JsValue) -> Result<(), JsValue> {
        self.client.reset(&text(name, "the breaker's name")?).map_err(thrown)
    }

    pub fn invalidate(&self, pattern: &JsValue, resolve: Function) -> Result<(), JsValue> {
        self.check_open()?;
        let pattern = (!pattern.is_undefined()).then(|| text(pattern, "the pattern")).transpose()?;
        self.finish(self.client.invalidate(pattern.as_deref()).map_err(thrown)?, resolve);
        Ok(())
    }

    pub fn forget(&self, user: &JsValue, resolve: Function) -> Result<(), JsValue> {
        self.check_open()?;
        let user =
            user_id(user)?.ok_or_else(|| type_error("resilient-fetch: forget() needs the id that user() gave"))?;
        self.finish(self.client.forget(&user), resolve);
        Ok(())
    }

    /// For the outbox: `[url, isRead, isIdempotent]`, and with a key also `header, quoted, literal`.
    pub fn plan(&self, method: &str, reference: &str, policy: JsValue) -> Result<Array, JsValue> {
        let config = self.client.config();
        let url = config.locate(reference, &|url| self.client.host.platform.resolve(url));
        let url = url.ok_or_else(bad_url)?;
        let own = (!policy.is_undefined()).then(|| Policy::read(&wrap(policy))).transpose();
        let plan = own.and_then(|own| config.plan(method, &url, own.as_ref()));
        let plan = plan.map_err(|mistake| thrown(mistake.under("policy")))?;
        let row = Array::of3(&url.href().into(), &plan.is_read.into(), &plan.is_idempotent.into());
        for value in
            plan.key.iter().flat_map(|key| [(*key.header).into(), key.quoted.into(), key.literal.as_deref().into()])
        {
            row.push(&value);
        }
        Ok(row)
    }

    /// For the outbox: `[id, isBehindAnotherTab]`.
    pub fn user(&self) -> Array {
        let (id, is_behind) = self.client.signed_in();
        Array::of2(&id.as_deref().into(), &is_behind.into())
    }

    pub fn close(&self) {
        self.client.close();
        self.clock.wind_down();
        BODY_CLOCK.with(|clock| clock.clear_if_idle());
    }

    /// A closed client has let go of storage, and must not seem to have cleared it.
    fn check_open(&self) -> Result<(), JsValue> {
        if self.client.is_closed() { Err(type_error("resilient-fetch: the client is closed")) } else { Ok(()) }
    }

    fn finish(&self, task: Task<'static, ()>, resolve: Function) {
        self.clock.spawn(Box::pin(async move {
            task.await;
            tell(&resolve, &JsValue::UNDEFINED);
        }));
    }
}
