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

/// Each callback may be slow, throw or never settle, as often as `fault_rate` says.
pub fn define_callbacks(tab: &Tab, fault_rate: &Rc<Cell<f64>>) {
    let define = |name, answer: Box<dyn Fn(Json) -> Json>| {
        let (world, fault_rate) = (tab.page.world.clone(), fault_rate.clone());
        tab.define_async(name, move |argument| {
            let rng = &mut *world.rng.borrow_mut();
            let faults = [(0.0, true), (30.0, true), (30.0, false), (700.0, false), (f64::INFINITY, false)];
            let (delay, throws) = if rng.f64() < fault_rate.get() { pick(rng, &faults) } else { (0.0, false) };
            let (answer, later) = (answer(argument), world.sleep(delay));
            async move {
                later.await;
                if throws { Err("bug") } else { Ok(answer) }
            }
        });
    };
    let (user, version) = (tab.user.clone(), Rc::new(Cell::new(0)));
    let renewed = version.clone();
    define(
        "fn:token",
        Box::new(move |_| json!(user.borrow().as_str().map(|user| format!("{user}-{}", version.get())))),
    );
    define("fn:refresh", Box::new(move |_| json!(renewed.replace(renewed.get() + 1))));
    define("fn:fallback", Box::new(|_| json!("spare")));
    define("fn:schema", Box::new(|data| data));
    let world = tab.page.world.clone();
    tab.define("fn:when", move |_| {
        pick(&mut world.rng.borrow_mut(), &[Ok(json!(true)), Ok(json!(false)), Ok(json!(null)), Err("bug")])
    });
}
