//! Stands in for the client: it may queue or refuse a call, retries it once at most, and asks the guard each time.

use crate::{json::json_of, server::Step, window::Handle};
use resilient_fetch::{
    host::{
        Task,
        outbox::{Courier, Report, SignedIn},
    },
    model::{
        outbox::{Answer, Write},
        time::SECOND,
        value::Value,
    },
    policy::ledger::Ledger,
};
use std::rc::Rc;

const FAULTS: [Step; 9] = [
    Step::Status(503),
    Step::Status(401),
    Step::Status(409),
    Step::Status(422),
    Step::RetryAfter(429, 2),
    Step::AcceptThen(500),
    Step::AcceptThenReset,
    Step::AcceptThenHang,
    Step::Reset,
];

impl Handle {
    /// Gives `None` if there is no answer.
    async fn exchange(&self, write: &Write, body: &str) -> Option<Answer> {
        let device = &self.device;
        if device.is_offline.get() {
            return None;
        }
        assert!(body.starts_with(device.cookie.get()), "{body} was sent with {}'s cookie", device.cookie.get());
        let by_chance = || if device.chance(device.hostility.get()) { device.pick(&FAULTS) } else { Step::Accept };
        let step = device.server.next_step().unwrap_or_else(by_chance);
        device.server.receive(write, body, step, device.true_time());
        device
            .timeline
            .sleep(if step == Step::AcceptThenHang { 10.0 * SECOND } else { 1.0 + 4.0 * device.random() })
            .await;
        let (status, headers) = match step {
            Step::Accept => (201, Vec::new()),
            Step::Status(status) | Step::AcceptThen(status) => (status, Vec::new()),
            Step::RetryAfter(status, seconds) => (status, vec![("retry-after".to_owned(), seconds.to_string())]),
            Step::AcceptThenReset | Step::AcceptThenHang | Step::Reset => return None,
        };
        Some(Answer { status, headers, body: Some(format!("status {status}")) })
    }
}

impl Courier for Handle {
    fn user(&self) -> Option<SignedIn> {
        Some(SignedIn { id: self.user.get().to_owned(), is_behind: self.user.get() != self.device.cookie.get() })
    }

    fn is_body(&self, body: &Value) -> bool {
        body.text().is_some()
    }

    fn send(&self, write: &Write, body: Option<&Value>, may_leave: Rc<dyn Fn() -> bool>) -> Task<'_, Report> {
        let (write, body) = (write.clone(), json_of(body.unwrap()).as_str().unwrap().to_owned());
        Box::pin(async move {
            let (device, mut ledger) = (&self.device, Ledger::default());
            loop {
                let queueing = device.chance(device.hostility.get() / 2.0).then(|| 3.0 * SECOND * device.random());
                device.timeline.sleep(self.next_queueing.take().or(queueing).unwrap_or(0.0)).await;
                if device.chance(device.hostility.get() / 4.0) {
                    let retry_after = Some(SECOND * device.random());
                    return Report::Failed { code: "circuit-open".to_owned(), retry_after, outcome: ledger.outcome() };
                }
                if !may_leave() {
                    return Report::Interrupted;
                }
                ledger.record_send();
                let answer = self.exchange(&write, &body).await;
                answer.iter().for_each(|answer| ledger.record_answer(answer.status, false));
                let may_retry = ledger.attempts() == 1 && answer.as_ref().is_none_or(|answer| answer.status >= 500);
                if !(may_retry && device.chance(2.0 * device.hostility.get())) {
                    let outcome = ledger.outcome();
                    return match answer {
                        Some(answer) => Report::Answered { answer, redirected: false, outcome },
                        None => Report::Failed { code: "network".to_owned(), retry_after: None, outcome },
                    };
                }
            }
        })
    }

    fn can_reach(&self, _origin: &str) -> Task<'_, bool> {
        Box::pin(async { !self.device.is_offline.get() })
    }
}
