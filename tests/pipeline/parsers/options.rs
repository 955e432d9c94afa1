use super::{damage, for_each_rng, samples::every_option};
use crate::prelude::*;

#[test]
fn a_damaged_policy_is_refused_with_the_path_of_the_damage_or_else_works() {
    for_each_rng(|rng| {
        let mut policy = every_option();
        damage(rng, &mut policy);
        assert_works_or_is_refused(policy);
    });
}

pub fn assert_works_or_is_refused(policy: Json) {
    let sound = every_option();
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
}
