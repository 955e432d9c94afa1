//! The calls under review, each with its plan: those that rules name, those a client has made, and all the rest.

use super::{overlaps::overlaps, shown};
use crate::{
    model::{
        options::{Fallback, Mistake},
        time::Millis,
        url::Url,
        value::Value,
    },
    policy::{
        config::{Config, Resolve},
        endpoint::{Endpoint, route_name},
        plan::Plan,
    },
};
use serde::Serialize;

/// No rule matches this, so its plan is that of `defaults`.
const UNLISTED: &str = "https://unlisted.invalid/";

pub const ANY_OTHER: &str = "any other";

pub struct Live {
    pub sightings: Vec<Sighting>,
    pub hears_breaker: bool,
    /// What the client's `snapshot()` gave.
    pub snapshot: Value,
}

/// A kind of call that a client has made.
pub struct Sighting {
    pub method: String,
    pub route: String,
}

/// Why a call is in the review.
#[derive(Clone, Copy, PartialEq, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Rule,
    Seen,
    Defaults,
}

pub struct Call {
    pub label: String,
    pub method: String,
    pub basis: Basis,
    /// Its pattern or its route.
    pub url: Url,
    /// It stands for any number of routes.
    pub is_many: bool,
    pub plan: Plan,
    pub substitutes: Vec<Substitute>,
    pub is_open_now: bool,
    pub observed_p95: Option<Millis>,
}

/// A fallback, with nothing in it that may not be shown.
pub enum Substitute {
    Url(String),
    Json,
    Discard,
    Function,
}

pub fn list(config: &Config, live: Option<&Live>, resolve: Resolve) -> Result<Vec<Call>, Mistake> {
    let plan = |method: &str, url: &Url, basis| Call::new(config, method, url, basis, resolve);
    let unlisted = Url::new(UNLISTED.to_owned());
    let (other_read, other_write) =
        (plan("GET", &unlisted, Basis::Defaults)?, plan("POST", &unlisted, Basis::Defaults)?);
    let mut calls: Vec<Call> = Vec::new();
    let endpoints: Vec<_> = config.endpoints().map(|(_, endpoint)| endpoint).collect();
    for endpoint in endpoints.iter().copied().chain(&overlaps(&endpoints)) {
        for method in methods_of(config, endpoint, &other_write.plan)? {
            calls.push(plan(method, &endpoint.pattern, Basis::Rule)?);
        }
    }
    for Sighting { method, route } in live.iter().flat_map(|live| &live.sightings) {
        calls.push(plan(&method.to_ascii_uppercase(), &Url::new(route.clone()), Basis::Seen)?);
    }
    let mut labels = std::collections::BTreeSet::new();
    calls.retain(|call| labels.insert(call.label.clone()));
    calls.extend([other_read, other_write]);
    if let Some(snapshot) = live.and_then(|live| live.snapshot.fields()) {
        for call in &mut calls {
            let Some(metrics) = snapshot.get(call.plan.dependency()).and_then(Value::fields) else { continue };
            call.is_open_now = metrics.text("breaker").is_some_and(|state| state != "closed");
            call.observed_p95 = metrics.get("latency").and_then(|latency| latency.fields()?.number("p95"));
        }
    }
    Ok(calls)
}

/// A rule that names no method is taken for a GET, and for a POST too where it changes whether that is repeated.
fn methods_of<'a>(config: &Config, endpoint: &'a Endpoint, other_write: &Plan) -> Result<Vec<&'a str>, Mistake> {
    if !endpoint.methods.is_empty() {
        return Ok(endpoint.methods.iter().map(String::as_str).collect());
    }
    let safety = |plan: &Plan| (plan.is_read, plan.is_idempotent, plan.key.is_some());
    let concerns_writes = safety(&config.plan("POST", &endpoint.pattern, None)?) != safety(other_write);
    Ok(if concerns_writes { vec!["GET", "POST"] } else { vec!["GET"] })
}

impl Call {
    fn new(config: &Config, method: &str, url: &Url, basis: Basis, resolve: Resolve) -> Result<Self, Mistake> {
        let plan = config.plan(method, url, None)?;
        let home = config.locate("/", resolve);
        let short = |url: &Url| {
            let name = route_name(url, false);
            let under_home = home.as_ref().and_then(|home| name.strip_prefix(home.resource_key()));
            let path = under_home.map(|path| if path.is_empty() { "/" } else { path });
            path.filter(|path| path.starts_with('/')).unwrap_or(shown(&name)).to_owned()
        };
        let substitute = |fallback: &Fallback| match fallback {
            Fallback::Url(reference) => config.locate(reference, resolve).map(|url| Substitute::Url(short(&url))),
            Fallback::Json(_) => Some(Substitute::Json),
            Fallback::Discard => Some(Substitute::Discard),
            Fallback::Function(_) => Some(Substitute::Function),
        };
        Ok(Self {
            label: match basis {
                Basis::Defaults => format!("{ANY_OTHER} {method}"),
                _ => format!("{method} {}", short(url)),
            },
            method: method.to_owned(),
            basis,
            url: url.clone(),
            is_many: basis == Basis::Defaults || url.resource_key().ends_with("/*"),
            substitutes: plan
                .fallbacks
                .iter()
                .flat_map(|fallbacks| fallbacks.0.iter())
                .filter_map(substitute)
                .collect(),
            plan,
            is_open_now: false,
            observed_p95: None,
        })
    }

    /// `None` where each of its routes is a dependency of its own.
    pub fn dependency(&self) -> Option<&str> {
        (self.plan.named_dependency.is_some() || !self.is_many).then(|| shown(self.plan.dependency()))
    }

    pub fn is_safe_to_repeat(&self) -> bool {
        self.plan.is_idempotent || self.plan.key.is_some()
    }

    pub fn most_attempts(&self) -> u32 {
        if self.is_safe_to_repeat() { self.plan.retry.attempts } else { 1 }
    }

    /// Whether the caller may be told that all is well after a failure.
    pub fn has_stand_in_data(&self) -> bool {
        self.substitutes.iter().any(|substitute| !matches!(substitute, Substitute::Discard))
    }
}

/// The calls that share each dependency, in the order of their first.
pub fn by_dependency(calls: &[Call]) -> Vec<Vec<&Call>> {
    let mut places = std::collections::BTreeMap::new();
    let mut groups: Vec<Vec<&Call>> = Vec::new();
    for call in calls {
        let place = *places.entry(call.plan.dependency()).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(call),
            None => groups.push(vec![call]),
        }
    }
    groups
}
