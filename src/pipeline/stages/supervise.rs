//! Starts and ends a call: it can be cancelled in any phase, it displaces older calls, and it is reported once.

use crate::{
    host::Problem,
    model::{
        event::Event,
        failure::{Cancellation, Failure, Outcome},
        table::Table,
    },
    pipeline::{Answer, Call, Ending, Source, write_order::overwritten_url},
    wait::Signal,
};
use futures_lite::future::or;
use std::{cell::RefCell, rc::Rc};

pub async fn supervise<F: Future<Output = Result<Answer, Problem>>>(
    call: &Rc<Call>,
    next: impl FnOnce() -> F,
) -> Ending {
    call.client.read_notes();
    call.dependency.state.borrow_mut().counts.calls += 1.0;
    let work = async {
        let _places = displace_older_calls(call);
        next().await.map_or_else(Ending::Failed, Ending::Answered)
    };
    let ending = or(async { Ending::Cancelled(cancellation(call).await) }, work).await;
    if !call.plan.is_read {
        call.client.outdate_reads();
        if call.ledger().was_handled() {
            call.client.drop_copies_of(&call.request.url);
        } else if call.ledger().outcome() == Outcome::Unknown {
            call.client.doubt_copies_of(&call.request.url);
        }
    }
    report(call, &ending);
    ending
}

async fn cancellation(call: &Call) -> Cancellation {
    let on = async |signal: &Signal, reason| {
        signal.fired().await;
        reason
    };
    let by_caller = async {
        call.request.transport.aborted().await;
        Cancellation::Caller
    };
    or(
        by_caller,
        or(on(&call.client.closed, Cancellation::Closed), on(&call.progress.replaced, Cancellation::Replaced)),
    )
    .await
}

fn displace_older_calls(call: &Rc<Call>) -> [Option<Place<'_>>; 2] {
    let (client, request) = (&call.client, &call.request);
    if !call.plan.is_read {
        client.outdate_reads();
    }
    let endpoint = || [&request.method, " ", &call.plan.route].concat();
    [
        call.plan.latest.then(|| Place::take(&client.latest_calls, endpoint(), call, |older| &older.progress.replaced)),
        overwritten_url(call)
            .map(|url| Place::take(&client.latest_writes, url, call, |older| &older.progress.superseded)),
    ]
}

/// A call's standing as the newest of its kind.
struct Place<'a> {
    newest: &'a RefCell<Table<Rc<Call>>>,
    key: String,
    call: &'a Rc<Call>,
}

impl<'a> Place<'a> {
    fn take(newest: &'a RefCell<Table<Rc<Call>>>, key: String, call: &'a Rc<Call>, tell: fn(&Call) -> &Signal) -> Self {
        if let Some(older) = newest.borrow_mut().insert(&key, call.clone()) {
            tell(&older).fire();
        }
        Self { newest, key, call }
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let mut newest = self.newest.borrow_mut();
        if newest.get(&self.key).is_some_and(|holder| Rc::ptr_eq(holder, self.call)) {
            newest.remove(&self.key);
        }
    }
}

fn report(call: &Call, ending: &Ending) {
    let (source, reply, failure) = match ending {
        Ending::Answered(Answer { content, source, problem, .. }) => {
            let by_status = content.failure.as_ref().filter(|_| content.reply.status() >= 400);
            (Some(*source), Some(&content.reply), problem.as_ref().map(|problem| &problem.failure).or(by_status))
        }
        Ending::Failed(problem) => (None, problem.reply.as_ref(), Some(&problem.failure)),
        Ending::Cancelled(_) => (None, None, None),
    };
    let code = failure.map(Failure::code);
    if let Some(code) = code {
        call.dependency.state.borrow_mut().counts.add_failure(code);
    }
    let facts = call.facts();
    call.emit(Event::Call {
        duration: call.now() - call.started,
        attempts: facts.attempts,
        outcome: facts.outcome.name(),
        source: source.map(Source::name),
        status: reply.map(|reply| reply.status()),
        code,
        aborted: matches!(ending, Ending::Cancelled(_)),
    });
}
