//! A server and an app that misbehave at random.

use crate::{prelude::*, seeds::pick};
use fastrand::Rng;
use std::{cell::Cell, rc::Rc};

/// The user whose token a request bears. A token is the user's name and a version.
pub fn bearer(request: &Received) -> Option<&str> {
    request.header("authorization")?.strip_prefix("Bearer ")?.split('-').next()
}

/// A good body says which request it answers.
pub fn serve(world: &World, mut rng: Rng, failure_rate: Rc<Cell<f64>>) {
    world.server.handle(move |request| {
        let good = ok().json(json!({ "request": request.number }));
        if rng.f64() >= failure_rate.get() {
            return good.after(pick(&mut rng, &[0.0, 10.0, 33.3, 250.0]));
        }
        let step = match rng.u8(..14) {
            0 => return hang(),
            1..=3 => reset(),
            4..=6 => status(pick(&mut rng, &[500, 502, 503, 504])),
            7 => status(pick(&mut rng, &[429, 503])).header("retry-after", pick(&mut rng, &["0", "1", "3", "40"])),
            8 => status(401),
            9 => status(pick(&mut rng, &[400, 404, 408, 409])),
            10 => status(pick(&mut rng, &[200, 401, 503])).redirected(),
            11 => good.flow(pick(&mut rng, &[Flow::Cut, Flow::Stalls, Flow::Chunks { count: 3, gap: 70.0 }])),
            12 => ok().text("<html>"),
            _ => return good.after(pick(&mut rng, &[1500.0, 12_000.0])),
        };
        step.after(pick(&mut rng, &[0.0, 10.0, 17.7, 400.0]))
    });
}

/// Calls back into the client, in ways that change no call's fate.
fn meddler(tab: &Tab, fault_rate: &Rc<Cell<f64>>) -> impl Fn() + Clone + use<> {
    let (client, world, fault_rate) = (Rc::downgrade(&tab.client), tab.page.world.clone(), fault_rate.clone());
    let is_meddling = Rc::new(Cell::new(false));
    move || {
        let is_due = world.rng.borrow_mut().f64() < fault_rate.get() / 2.0;
        if is_due && !is_meddling.replace(true) {
            let client = client.upgrade().unwrap();
            drop((client.snapshot(), client.sightings(), client.signed_in()));
            client.unsubscribe(client.subscribe("*", value("fn:listener")).unwrap());
            is_meddling.set(false);
        }
    }
}

/// Each callback may be slow, throw, never settle or call the client, as often as `fault_rate` says.
/// With `looks_late`, a slow one reads the account half way through its time, and not at the start.
pub fn define_callbacks(tab: &Tab, fault_rate: &Rc<Cell<f64>>, looks_late: bool) {
    let meddle = meddler(tab, fault_rate);
    let define = |name, answer: Rc<dyn Fn(Json) -> Json>| {
        let (world, fault_rate, meddle) = (tab.page.world.clone(), fault_rate.clone(), meddle.clone());
        tab.define_async(name, move |argument| {
            meddle();
            let rng = &mut *world.rng.borrow_mut();
            let faults = [(0.0, true), (30.0, true), (30.0, false), (700.0, false), (f64::INFINITY, false)];
            let (delay, throws) = if rng.f64() < fault_rate.get() { pick(rng, &faults) } else { (0.0, false) };
            let (look, later) = (world.sleep(if looks_late { delay / 2.0 } else { 0.0 }), world.sleep(delay));
            let answer = answer.clone();
            async move {
                look.await;
                let answer = answer(argument);
                later.await;
                if throws { Err("bug") } else { Ok(answer) }
            }
        });
    };
    let (user, version) = (tab.user.clone(), Rc::new(Cell::new(0)));
    let renewed = version.clone();
    define("fn:token", Rc::new(move |_| json!(user.borrow().as_str().map(|user| format!("{user}-{}", version.get())))));
    define("fn:refresh", Rc::new(move |_| json!(renewed.replace(renewed.get() + 1))));
    define("fn:fallback", Rc::new(|_| json!("spare")));
    define("fn:schema", Rc::new(|data| data));
    let (world, meddle_too) = (tab.page.world.clone(), meddle.clone());
    tab.define("fn:listener", move |_| {
        meddle_too();
        Err("bug")
    });
    tab.client.subscribe("*", value("fn:listener")).unwrap();
    tab.define("fn:when", move |_| {
        meddle();
        pick(&mut world.rng.borrow_mut(), &[Ok(json!(true)), Ok(json!(false)), Ok(json!(null)), Err("bug")])
    });
}
