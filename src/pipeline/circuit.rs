//! Every change to a breaker goes through here, so that listeners and other tabs hear of it.

use super::{Client, dependency::Dependency};
use crate::{
    model::event::Event,
    policy::{breaker::Breaker, endpoint::route_name},
};
use std::rc::Rc;

impl Client {
    /// Holds a breaker open, in this client alone.
    pub fn isolate(&self, name: &str) {
        let now = self.host.clock.now();
        self.update_breaker(&self.dependency_named(name), &mut |breaker| breaker.isolate(now));
    }

    pub fn reset(&self, name: &str) {
        let now = self.host.clock.now();
        self.decide_breaker(&self.dependency_named(name), &mut |breaker| breaker.close(now));
    }

    /// Opens or closes a breaker on this tab's own evidence.
    pub(super) fn decide_breaker(&self, dependency: &Dependency, change: &mut dyn FnMut(&mut Breaker)) {
        self.update_breaker(dependency, change);
        self.share_breaker(dependency);
    }

    pub(super) fn update_breaker(&self, dependency: &Dependency, change: &mut dyn FnMut(&mut Breaker)) {
        let mut state = dependency.state.borrow_mut();
        let (before, was_closed, changed_at) =
            (state.breaker.state(), state.breaker.is_closed(), state.breaker.changed_at());
        change(&mut state.breaker);
        let after = state.breaker.state();
        if after != before || state.breaker.changed_at() != changed_at {
            state.evidence.clear();
            state.silent_routes.clear();
        }
        if after == before {
            return;
        }
        let retry_after = state.breaker.refusal(self.host.clock.now()).and_then(|refusal| refusal.retry_after());
        let has_tripped = was_closed && state.breaker.outage().is_some();
        drop(state);
        if has_tripped && !self.hears_breaker() {
            let advice = ", so its calls are refused until a probe succeeds. Handle this with on('breaker', ...).";
            self.host.app.warn(&["the circuit is open for ", &dependency.name, advice].concat(), None);
        }
        self.emit(&dependency.name, Event::Breaker { state: after, retry_after });
    }

    /// A name that is a path stands for that route, unless the app gave it to a dependency.
    fn dependency_named(&self, name: &str) -> Rc<Dependency> {
        let config = self.config();
        let is_route = name.starts_with('/') && !config.names_dependency(name);
        match is_route.then(|| config.endpoint(name, &|url| self.host.platform.resolve(url))) {
            Some(Ok(endpoint)) => self.dependencies.get(&route_name(&endpoint.pattern, false)),
            _ => self.dependencies.get(name),
        }
    }
}
