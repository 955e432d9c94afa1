//! Which outboxes share their entries. One that got another API's would send them with the wrong credentials.

use crate::model::{options::Mistake, url::Url};
use std::{
    cell::RefCell,
    rc::{Rc, Weak},
};

/// An open outbox's hold on its name, in this page or worker.
pub struct Name {
    pub text: String,
    base: String,
}

thread_local! {
    static IN_USE: RefCell<Vec<Weak<Name>>> = RefCell::default();
}

impl Name {
    /// The path of `base` is no part of the default, so a release that moves it still finds the old entries.
    pub fn take(given: Option<&str>, base: Option<&Url>, page: Option<&Url>) -> Result<Rc<Self>, Mistake> {
        let other_origin = base.map(Url::origin).filter(|origin| Some(*origin) != page.map(Url::origin));
        let name = Rc::new(Self {
            text: given.or(other_origin).unwrap_or("default").to_owned(),
            base: base.or(page).map_or("", Url::resource_key).to_owned(),
        });
        IN_USE.with_borrow_mut(|in_use| {
            in_use.retain(|other| other.strong_count() > 0);
            let clashes = |other: &Rc<Self>| other.text == name.text && other.base != name.base;
            if let Some(other) = in_use.iter().filter_map(Weak::upgrade).find(clashes) {
                let problem = [
                    "must differ from that of the open outbox for ",
                    &other.base,
                    ", or each would send the other's writes with its own credentials",
                ];
                return Err(Mistake::new(&problem.concat()).under("name"));
            }
            in_use.push(Rc::downgrade(&name));
            Ok(name)
        })
    }
}
