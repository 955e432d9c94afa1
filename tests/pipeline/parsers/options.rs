use super::{damage, for_each_rng};
use crate::prelude::*;

fn every_option() -> Json {
    json!({
        "dependency": "api", "read": true, "idempotent": true, "coalesce": true, "latest": true, "auth": true,
        "timeout": { "total": "5s", "attempt": 500, "idle": 500 },
        "retry": { "attempts": 3, "baseDelay": 5, "maxDelay": 50, "jitter": 0.1, "budget": true, "statuses": [503] },
        "idempotencyKey": { "header": "X-Key", "quoted": true },
        "breaker": { "failures": 2, "failureRate": 0.5, "minCalls": 2, "window": 900, "coolDown": 9, "maxCoolDown": 90 },
        "bulkhead": { "limit": 2, "queue": 2 },
        "rateLimit": { "calls": 2, "per": 50 },
        "hedge": { "after": 5 },
        "stale": { "scope": "public", "maxAge": "1h", "freshFor": 5, "after": 50, "storage": "memory" },
        "fallback": [{ "url": "/spare" }, { "json": 1 }, "discard"],
    })
}

#[test]
fn a_damaged_policy_is_refused_with_the_path_of_the_damage_or_else_works() {
    for_each_rng(|rng| {
        let (sound, mut policy) = (every_option(), every_option());
        damage(rng, &mut policy);
        let world = World::new(Default::default(), 1);
        match Tab::new(&world, json!({ "defaults": policy })) {
            Ok(tab) => {
                world.server.script("/a", [status(503), reset(), ok()]);
                for _ in 0..2 {
                    gists(&tab.start_many(3, "/a"));
                }
                tab.client.close();
                world.assert_at_rest();
            }
            Err(message) => {
                let changed: Vec<_> =
                    sound.as_object().unwrap().keys().filter(|name| policy[name] != sound[name]).collect();
                let path = if let [name] = changed[..] { format!("defaults.{name}") } else { "defaults".to_owned() };
                assert!(message.starts_with(&format!("resilient-fetch: {path}")), "{message}");
            }
        }
    });
}
