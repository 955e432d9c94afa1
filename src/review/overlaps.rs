//! Where two rules cross, a call has a merged policy that neither rule's own row shows.

use crate::{
    model::url::Url,
    policy::endpoint::{Endpoint, Segment},
};

/// Each pattern that two rules both match and that neither has as its own, with the methods that both take.
pub fn overlaps(endpoints: &[&Endpoint]) -> Vec<Endpoint> {
    let is_open = |endpoint: &Endpoint| endpoint.segments().any(|segment| !matches!(segment, Segment::Literal(_)));
    let open: Vec<(&Endpoint, Vec<&str>)> =
        endpoints.iter().filter(|one| is_open(one)).map(|one| (*one, one.pattern.segments().collect())).collect();
    let mut found = Vec::new();
    for (place, (one, own)) in open.iter().enumerate() {
        for (other, theirs) in open.iter().take(place) {
            let Some(shared) = shared_path(own, theirs).filter(|shared| shared != own && shared != theirs) else {
                continue;
            };
            let mut methods: Vec<_> = one.methods.iter().chain(&other.methods).cloned().collect();
            let names_any = !methods.is_empty();
            methods.retain(|method| one.takes(method) && other.takes(method));
            if one.pattern.origin() == other.pattern.origin() && names_any != methods.is_empty() {
                found.push(Endpoint {
                    methods,
                    pattern: Url::new(format!("{}/{}", one.pattern.origin(), shared.join("/"))),
                });
            }
        }
    }
    found
}

fn shared_path<'a>(one: &[&'a str], other: &[&'a str]) -> Option<Vec<&'a str>> {
    match (one, other) {
        (["*"], rest) | (rest, ["*"]) => Some(rest.to_vec()),
        ([], []) => Some(Vec::new()),
        ([own, own_rest @ ..], [theirs, their_rest @ ..]) => {
            let narrower = if theirs.starts_with(':') || own == theirs {
                own
            } else {
                Some(theirs).filter(|_| own.starts_with(':'))?
            };
            Some([vec![*narrower], shared_path(own_rest, their_rest)?].concat())
        }
        _ => None,
    }
}
