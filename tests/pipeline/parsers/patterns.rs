use super::{for_each_rng, noise};
use crate::{prelude::*, seeds::pick};
use fastrand::Rng;
use resilient_fetch::{
    model::options::{ClientConfig, Setting},
    policy::config::Config,
};

struct Rule {
    methods: &'static [&'static str],
    segments: Vec<&'static str>,
}

impl Rule {
    fn random(rng: &mut Rng) -> Self {
        let mut segments: Vec<_> = (0..rng.u8(..3)).map(|_| pick(rng, &["a", "é", ":id"])).collect();
        segments.extend(rng.bool().then_some("*"));
        Self { methods: pick::<&[&str]>(rng, &[&[], &[], &["GET"], &["PUT"], &["GET", "PUT"]]), segments }
    }

    fn matches(&self, method: &str, path: &[&str]) -> bool {
        let fixed = self.segments.strip_suffix(&["*"]);
        (self.methods.is_empty() || self.methods.contains(&method))
            && fixed.map_or(path.len() == self.segments.len(), |fixed| path.len() >= fixed.len())
            && self.segments.iter().zip(path).all(|(own, given)| own == given || matches!(*own, ":id" | "*"))
    }

    /// From the left, a literal beats a parameter, and that or the end beats a wildcard. Then fewer methods win.
    fn rank(&self) -> (Vec<u8>, usize) {
        let rank = |segment: &&str| match *segment {
            "*" => 0,
            ":id" => 1,
            _ => 2,
        };
        (self.segments.iter().map(rank).chain([1]).collect(), [0, 2, 1][self.methods.len()])
    }
}

fn spell(rng: &mut Rng, segments: &[&str]) -> String {
    let path = format!("/{}", segments.join("/")).replace('é', pick(rng, &["é", "%C3%A9", "%c3%a9"]));
    format!("{}{path}{}", pick(rng, &["", ORIGIN]), if segments.is_empty() { "" } else { pick(rng, &["", "/"]) })
}

fn config(endpoints: Json) -> Result<Config, String> {
    let options = ClientConfig::read(&value(json!({ "endpoints": endpoints })));
    options.and_then(|options| Config::new(options, &resolve)).map_err(|mistake| mistake.message())
}

#[test]
fn the_rule_that_wins_is_the_one_that_a_naive_matcher_picks() {
    for_each_rng(|rng| {
        let rules: Vec<_> = (0..rng.u8(1..12)).map(|_| Rule::random(rng)).collect();
        let mut endpoints = json!({});
        for rule in &rules {
            let methods = rule.methods.join(pick(rng, &["|", " | "]));
            let methods = if rng.bool() { methods.to_lowercase() } else { methods };
            endpoints[format!("{methods} {}", spell(rng, &rule.segments))] =
                json!({ "dependency": format!("{:?}", rule.rank()) });
        }
        let config = config(endpoints.clone()).unwrap();
        for _ in 0..5 {
            let path: Vec<_> = (0..rng.u8(..4)).map(|_| pick(rng, &["a", "é", "z"])).collect();
            let (method, reference) =
                (pick(rng, &["GET", "PUT", "POST"]), spell(rng, &path) + pick(rng, &["", "?a=/b"]));
            let best = rules.iter().filter(|rule| rule.matches(method, &path)).map(Rule::rank).max();
            let plan = config.plan(method, &resolve(&reference).unwrap(), None).unwrap();
            let expected = best.map(|rank| format!("{rank:?}"));
            assert_eq!(plan.named_dependency.as_deref(), expected.as_deref(), "{method} {reference} in {endpoints}");
        }
    });
}

#[test]
fn any_key_is_accepted_or_refused_by_name() {
    for_each_rng(|rng| {
        let key =
            noise(rng, &["GET", "|", " ", "/", "/a", ":", "/:id", "*", "/*", "https://", "data:", "?", "#", ".."]);
        assert_matches_itself_or_is_refused(&key);
    });
}

pub fn assert_matches_itself_or_is_refused(key: &str) {
    match config(json!({ key: { "dependency": "ruled" } })) {
        Ok(config) => {
            let (_, endpoint) = config.endpoints().next().unwrap();
            let method = endpoint.methods.first().map_or("GET", String::as_str);
            assert_eq!(config.plan(method, &endpoint.pattern, None).unwrap().dependency(), "ruled", "{key}");
        }
        Err(message) => assert!(message.contains(&format!("endpoints['{key}']")), "{message}"),
    }
}
