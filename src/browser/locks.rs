//! Web Locks that are let go when dropped, or all at once when the page is put away.

use super::{
    global::lock_manager,
    promise::{deferred, tell, when_settled},
    settling::settle,
    value::to_js,
};
use crate::host::{Lock, Task};
use js_sys::Function;
use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};
use wasm_bindgen::prelude::*;

#[derive(Default)]
pub struct Locks(RefCell<Vec<Weak<Release>>>);

struct Release(Function);

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct LockOptions {
    if_available: bool,
}

impl Locks {
    /// Where there are no locks, or they are denied, everyone gets one.
    pub fn take(&self, name: &str, wait: bool) -> Task<'static, Option<Lock>> {
        let ((held, release, _), (granted, grant, _)) = (deferred(), deferred());
        let release = Rc::new(Release(release));
        let mut all = self.0.borrow_mut();
        all.retain(|release| release.strong_count() > 0);
        all.push(Rc::downgrade(&release));
        if let Some(manager) = lock_manager() {
            let on_grant = grant.clone();
            let callback = Closure::once_into_js(move |lock: JsValue| {
                tell(&on_grant, &lock);
                held
            });
            let request = manager.request(name, &to_js(&LockOptions { if_available: !wait }), callback.unchecked_ref());
            when_settled(&request, &grant, &grant);
        } else {
            tell(&grant, &JsValue::TRUE);
        }
        Box::pin(
            async move { settle(&granted).await.is_ok_and(|lock| !lock.is_null()).then(|| Box::new(release) as Lock) },
        )
    }

    pub fn release_all(&self) {
        self.0.take().iter().filter_map(Weak::upgrade).for_each(|release| release.now());
    }
}

impl Release {
    fn now(&self) {
        tell(&self.0, &JsValue::UNDEFINED);
    }
}

impl Drop for Release {
    fn drop(&mut self) {
        self.now();
    }
}
