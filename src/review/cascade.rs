//! For each dependency: what follows if it takes requests and never answers.

use super::{
    calls::{Basis, Call, Substitute, by_dependency},
    hang::Hang,
    row::threshold,
    wording::{code, codes, counted, duration},
};
use crate::{
    model::time::Millis,
    policy::{evidence::SilentRoutes, plan::BulkheadPlan},
};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cascade {
    pub dependency: Option<String>,
    pub calls: Vec<String>,
    pub longest_wait: Millis,
    pub requests_per_call: u32,
    pub wait: String,
    pub connections: String,
    pub spread: String,
    pub user_sees: String,
}

pub(super) fn analyse(calls: &[Call]) -> Vec<Cascade> {
    by_dependency(calls).iter().map(|group| Cascade::new(group)).collect()
}

impl Cascade {
    fn new(group: &[&Call]) -> Self {
        Self {
            dependency: group.iter().find_map(|call| call.dependency()).map(str::to_owned),
            calls: group.iter().map(|call| call.label.clone()).collect(),
            longest_wait: group.iter().map(|call| Hang::of(call).longest_wait()).fold(0.0, f64::max),
            requests_per_call: group.iter().map(|call| requests(call)).max().unwrap_or(1),
            wait: [for_each(group, wait), for_each(group, relief)].join(" "),
            connections: for_each(group, connections),
            spread: spread(group),
            user_sees: for_each(group, user_sees),
        }
    }
}

/// Says it once if it is the same for all calls, and otherwise says which calls each version is about.
fn for_each(group: &[&Call], say: fn(&Call) -> String) -> String {
    let mut versions: Vec<(String, Vec<&str>)> = Vec::new();
    for call in group {
        let text = say(call);
        match versions.iter_mut().find(|(known, _)| *known == text) {
            Some((_, labels)) => labels.push(&call.label),
            None => versions.push((text, vec![&call.label])),
        }
    }
    if let [(text, _)] = &*versions {
        return text.clone();
    }
    versions.into_iter().map(|(text, labels)| format!("{}: {text}", codes(labels))).collect::<Vec<_>>().join(" ")
}

fn wait(call: &Call) -> String {
    let hang = Hang::of(call);
    let requests = counted(requests(call), "request");
    let copy = call.plan.stale.filter(|stale| stale.after < hang.until_failure);
    let copy = copy.map(|stale| format!(" With a saved copy, {}.", duration(stale.after))).unwrap_or_default();
    if hang.until_failure.is_infinite() {
        return format!("Without limit, over {requests}.{copy}");
    }
    let fallbacks = match hang.for_fallbacks {
        0.0 => String::new(),
        length => format!(", and up to {} more for a fallback", duration(length)),
    };
    format!("Up to {} over {requests}{fallbacks}.{copy}", duration(hang.until_failure))
}

/// Only the first attempt is hedged, since a failure stops hedging.
fn requests(call: &Call) -> u32 {
    Hang::of(call).attempts + u32::from(call.plan.hedge.is_some())
}

fn relief(call: &Call) -> String {
    let Some(breaker) = call.plan.breaker else { return "With no breaker, so does every later caller.".to_owned() };
    if Hang::of(call).until_failure.is_infinite() {
        return "The breaker does not count a request that never ends.".to_owned();
    }
    format!("The breaker opens {}, and then only its probes wait.", threshold(&breaker))
}

fn connections(call: &Call) -> String {
    let Some(BulkheadPlan { limit, queue }) = call.plan.bulkhead else {
        return "One for every waiting call, without limit.".to_owned();
    };
    let held = match limit {
        Some(u32::MAX) => return "One for every waiting call, without limit.".to_owned(),
        Some(limit) => format!("Up to {limit}"),
        None => format!("Up to {} on HTTP/1.1, else {}", BulkheadPlan::HTTP1_LIMIT, BulkheadPlan::DEFAULT_LIMIT),
    };
    match queue {
        0 => format!("{held}. Further calls are refused at once."),
        _ => format!("{held}, with a queue of {} behind.", counted(queue, "call")),
    }
}

fn spread(group: &[&Call]) -> String {
    let mut sentences = Vec::new();
    let is_shared = group.iter().any(|call| call.dependency().is_some());
    if is_shared && group.len() > 1 {
        let labels = codes(group.iter().map(|call| &*call.label));
        sentences.push(format!("{labels} are one dependency: they queue and are refused together."));
    } else if is_shared && group.iter().any(|call| call.is_many) {
        sentences.push("All its routes are one dependency: they queue and are refused together.".to_owned());
    }
    let can_starve = |call: &&Call| call.plan.bulkhead.is_none_or(|plan| plan.limit > Some(BulkheadPlan::HTTP1_LIMIT));
    if group.iter().any(can_starve) {
        sentences.push("On HTTP/1.1 it can take all six connections, and stall every call to its origin.".to_owned());
    }
    if sentences.is_empty() {
        sentences.push("Nothing, while it is the only one to hang.".to_owned());
    }
    if group.iter().any(|call| call.basis == Basis::Defaults && call.plan.breaker.is_some()) {
        let routes = SilentRoutes::NEEDED;
        sentences.push(format!("If {routes} routes of an origin fall silent in a row, all its routes are refused."));
    }
    sentences.join(" ")
}

fn user_sees(call: &Call) -> String {
    let mut steps = Vec::new();
    if let Some(stale) = call.plan.stale {
        steps.push(match stale.max_age {
            Millis::INFINITY => "a copy of any age, marked stale".to_owned(),
            age => format!("a copy up to {} old, marked stale", duration(age)),
        });
    }
    if Hang::of(call).until_failure.is_infinite() {
        steps.push("a wait that never ends".to_owned());
        return sentence(&steps);
    }
    for substitute in &call.substitutes {
        steps.push(match substitute {
            Substitute::Url(url) => format!("the answer of {}", code(url)),
            Substitute::Function => "what the fallback function gives".to_owned(),
            Substitute::Json => "the fixed fallback data".to_owned(),
            Substitute::Discard => "nothing: the call resolves with an empty 204".to_owned(),
        });
        if matches!(substitute, Substitute::Json | Substitute::Discard) {
            return sentence(&steps);
        }
    }
    steps.push(match (call.plan.is_read, &call.plan.key) {
        (true, _) if call.plan.breaker.is_some() => "a `timeout` error, or later `circuit-open`".to_owned(),
        (true, _) => "a `timeout` error".to_owned(),
        (false, Some(_)) => "a `timeout` error with outcome `unknown`, and the key to repeat it safely".to_owned(),
        (false, None) => "a `timeout` error with outcome `unknown`: the write may have taken effect".to_owned(),
    });
    sentence(&steps)
}

fn sentence(steps: &[String]) -> String {
    let mut text = steps.join("; failing that, ") + ".";
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}
