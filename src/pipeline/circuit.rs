//! Every change to a breaker goes through here, so that listeners and other tabs hear of it.

use super::{Client, dependency::Dependency};
use crate::{
    model::{
        event::Event,
        options::{Mistake, trim},
        url::Url,
    },
    policy::breaker::Breaker,
};

impl Client {
    /// Holds a breaker open, in this client alone.
    pub fn isolate(&self, name: &str) -> Result<(), Mistake> {
        let now = self.host.clock.now();
        for name in self.dependencies_named(name)? {
            self.update_breaker(&self.dependencies.get(&name), &mut |breaker| breaker.isolate(now));
        }
        Ok(())
    }

    pub fn reset(&self, name: &str) -> Result<(), Mistake> {
        let now = self.host.clock.now();
        for name in self.dependencies_named(name)? {
            self.decide_breaker(&self.dependencies.get(&name), &mut |breaker| breaker.close(now));
        }
        Ok(())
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

    /// An endpoint key stands for the dependencies of its calls, unless it is the very name of one.
    fn dependencies_named(&self, name: &str) -> Result<Vec<String>, Mistake> {
        let (config, name) = (self.config(), trim(name));
        let is_key = name.split(' ').any(|word| word.starts_with('/')) || !Url::new(name.to_owned()).path().is_empty();
        if is_key && !config.names_dependency(name) && self.dependencies.all().iter().all(|known| known.name != name) {
            let names = config.dependencies_of(name, &|url| self.host.platform.resolve(url));
            return names.map_err(|mistake| mistake.under("the breaker's name"));
        }
        Ok(vec![name.to_owned()])
    }
}
