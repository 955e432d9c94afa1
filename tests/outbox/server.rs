//! A server that deduplicates on keys, and forgets them after a day.

use resilient_fetch::model::{
    outbox::Write,
    time::{DAY, Millis},
};
use std::{
    cell::RefCell,
    collections::{HashMap, VecDeque},
};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Step {
    Accept,
    /// Answers with this status and does nothing.
    Status(u16),
    RetryAfter(u16, u32),
    AcceptThen(u16),
    AcceptThenReset,
    AcceptThenHang,
    Reset,
}

#[derive(Default)]
pub struct Server {
    /// The last step stays.
    pub script: RefCell<VecDeque<Step>>,
    /// The time and body of every request.
    pub requests: RefCell<Vec<(Millis, String)>>,
    /// The bodies of the writes that were carried out.
    pub applied: RefCell<Vec<String>>,
    keys: RefCell<HashMap<String, Millis>>,
}

impl Server {
    pub fn will(&self, steps: &[Step]) {
        self.script.replace(steps.iter().copied().collect());
    }

    pub fn next_step(&self) -> Option<Step> {
        let mut script = self.script.borrow_mut();
        if script.len() > 1 { script.pop_front() } else { script.front().copied() }
    }

    pub fn receive(&self, write: &Write, body: &str, step: Step, now: Millis) {
        self.requests.borrow_mut().push((now, body.to_owned()));
        if matches!(step, Step::Status(_) | Step::RetryAfter(..) | Step::Reset) {
            return;
        }
        if let Some((_, key)) = write.headers.iter().find(|(name, _)| name == "idempotency-key") {
            let mut keys = self.keys.borrow_mut();
            if keys.get(key).is_some_and(|first| now - first < DAY) {
                return;
            }
            keys.insert(key.clone(), now);
        }
        self.applied.borrow_mut().push(body.to_owned());
    }

    pub fn gaps(&self) -> Vec<Millis> {
        self.requests.borrow().windows(2).map(|pair| pair[1].0 - pair[0].0).collect()
    }
}
