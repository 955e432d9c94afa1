//! Lets identical reads share one request, which lasts for as long as any of them waits.

use crate::{
    host::Task,
    pipeline::{
        Call, Mode,
        answer::Attempted,
        fingerprint::{Likeness, fingerprint},
    },
    wait::{Signal, unless},
};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

type Next = for<'a> fn(&'a Call) -> Task<'a, Attempted>;

pub struct Flight {
    key: String,
    leader: Rc<Call>,
    members: Cell<usize>,
    /// One result for each member.
    shares: RefCell<Vec<Attempted>>,
    landed: Signal,
    abandoned: Signal,
}

struct Member(Rc<Flight>);

pub async fn coalesce(call: &Rc<Call>, next: Next) -> Attempted {
    if call.plan.coalesce
        && let Some(share) = Box::pin(share(call, next)).await
    {
        return share;
    }
    next(call).await
}

async fn share(call: &Rc<Call>, next: Next) -> Option<Attempted> {
    let mut digest = fingerprint(call, Likeness { by_option: |_| true, by_user: true, by_token: true }).await?;
    digest.add(&[matches!(call.mode, Mode::Response).into()]);
    digest.add(&call.client.generation.get().to_le_bytes());
    let member = join(call, digest.finish(), next);
    let leader = &member.0.leader.progress;
    if unless(member.0.landed.fired(), leader.failed_offline.fired()).await.is_none() {
        call.fail_offline(leader.offline_failure.get()?);
        member.0.landed.fired().await;
    }
    member.0.shares.borrow_mut().pop()
}

fn join(call: &Rc<Call>, key: String, next: Next) -> Member {
    // Past its leader's deadline a flight takes nobody new, or a stream of callers would keep a hung request alive.
    let open = call.client.flights.borrow().get(&key).filter(|flight| call.now() < flight.leader.deadline()).cloned();
    let flight = match open {
        Some(flight) => {
            let followers_deadline = &flight.leader.progress.followers_deadline;
            followers_deadline.set(followers_deadline.get().max(call.deadline()));
            call.progress.leader.get_or_init(|| flight.leader.clone());
            flight
        }
        None => launch(call, key, next),
    };
    flight.members.set(flight.members.get() + 1);
    Member(flight)
}

fn launch(leader: &Rc<Call>, key: String, next: Next) -> Rc<Flight> {
    let flight = Rc::new(Flight {
        key,
        leader: leader.clone(),
        members: Cell::new(0),
        shares: RefCell::default(),
        landed: Signal::default(),
        abandoned: Signal::default(),
    });
    leader.client.flights.borrow_mut().insert(&flight.key, flight.clone());
    let flying = flight.clone();
    leader.clock().spawn(Box::pin(async move {
        let exchange = async {
            let result = next(&flying.leader).await;
            flying.land(result);
        };
        unless(flying.abandoned.fired(), exchange).await;
    }));
    flight
}

impl Flight {
    fn land(&self, mut result: Attempted) {
        self.close_doors();
        if self.members.get() > 1
            && let Ok(content) = &mut result
        {
            content.reply.detach();
        }
        let mut shares = vec![result];
        while shares.len() < self.members.get() {
            // Each branch splits a stream in two. Splitting evenly keeps the chain of them short.
            let twin = match shares.get(shares.len() / 2) {
                Some(Ok(content)) => content.duplicate(&self.leader).map(Ok),
                Some(Err(failure)) => Some(Err(failure.clone())),
                None => None,
            };
            // A member left without a share sends a request of its own.
            let Some(twin) = twin else { break };
            shares.push(twin);
        }
        self.shares.replace(shares);
        self.landed.fire();
    }

    fn close_doors(&self) {
        let mut flights = self.leader.client.flights.borrow_mut();
        if flights.get(&self.key).is_some_and(|listed| std::ptr::eq(&**listed, self)) {
            flights.remove(&self.key);
        }
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        let flight = &self.0;
        flight.members.set(flight.members.get() - 1);
        if flight.members.get() == 0 {
            flight.close_doors();
            flight.abandoned.fire();
        }
    }
}
