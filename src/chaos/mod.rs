//! Fault injection: decides what becomes of each request. The package's TypeScript acts it out.

mod effect;
mod trigger;

pub use effect::Effect;

use crate::{
    model::{
        options::{ChaosOptions, ClientConfig, Fault, Mistake, Setting},
        url::Url,
        value::Value,
    },
    policy::{
        config::{Config, Resolve},
        router::Router,
    },
};
use trigger::Trigger;

/// Paths that may be on any origin are filed under this one.
const ANY_ORIGIN: &str = "http://any-origin.invalid";

pub struct Chaos {
    router: Router,
    /// In the order of the router's endpoints.
    rules: Vec<Rule>,
}

struct Rule {
    key: String,
    faults: Vec<(Trigger, Effect)>,
    injected: u32,
}

impl Chaos {
    pub fn new(rules: &Value, options: &Value, resolve: Resolve) -> Result<Self, Mistake> {
        let base_url = ChaosOptions::read(options).map_err(|mistake| mistake.under("options"))?.base_url;
        let resolve = |reference: &str| resolve(&Url::new(ANY_ORIGIN.to_owned()).join(reference));
        let config = Config::new(ClientConfig { base_url, ..ClientConfig::default() }, &resolve)?;
        let wrong = || Mistake::expected("a plain object of faults by endpoint").under("rules");
        let mut chaos = Self { router: Router::default(), rules: Vec::new() };
        for (key, faults) in rules.fields().ok_or_else(wrong)?.0 {
            let under_rule = |mistake: Mistake| mistake.under_key(&key).under("rules");
            chaos.router.add(config.rule(&key, &resolve).map_err(under_rule)?);
            let faults = read_faults(&key, &faults).map_err(under_rule)?;
            chaos.rules.push(Rule { key, faults, injected: 0 });
        }
        Ok(chaos)
    }

    /// The first fault that strikes, from the most specific rule to the least. `None` lets the request through.
    pub fn decide(&mut self, method: &str, reference: &str, resolve: Resolve) -> Option<&Effect> {
        // Under a test runner there is no page, and a mock may well be given a bare path.
        let anywhere = |reference: &str| resolve(&Url::new(ANY_ORIGIN.to_owned()).join(reference));
        let url = resolve(reference).or_else(|| anywhere(reference))?;
        let mut matches = self.router.matches(method, &Url::new([ANY_ORIGIN, url.path()].concat()));
        if url.origin() != ANY_ORIGIN {
            matches.extend(self.router.matches(method, &url));
        }
        let (rule, fault) = matches.into_iter().rev().find_map(|at| Some((at, self.rules.get_mut(at)?.strike()?)))?;
        Some(&self.rules.get(rule)?.faults.get(fault)?.1)
    }

    /// How many requests each rule has struck, by its key as written.
    pub fn injected(&self) -> Vec<(&str, u32)> {
        self.rules.iter().map(|rule| (rule.key.as_str(), rule.injected)).collect()
    }
}

impl Rule {
    fn strike(&mut self) -> Option<usize> {
        let fault = self.faults.iter_mut().position(|(trigger, _)| trigger.fires())?;
        self.injected = self.injected.saturating_add(1);
        Some(fault)
    }
}

fn read_faults(key: &str, faults: &Value) -> Result<Vec<(Trigger, Effect)>, Mistake> {
    let read = |place: usize, fault: &Value| {
        let fault = Fault::read(fault)?;
        Ok((Trigger::new(&fault, key, place)?, Effect::new(fault)?))
    };
    let Some(list) = faults.list() else { return Ok(vec![read(0, faults)?]) };
    let each = list.iter().enumerate();
    each.map(|(place, fault)| read(place, fault).map_err(|mistake: Mistake| mistake.under_index(place))).collect()
}
