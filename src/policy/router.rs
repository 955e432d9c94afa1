//! Finds the endpoints that match a call. It is a tree of path segments, so the number of rules hardly matters.

use super::endpoint::{Endpoint, Segment, decode};
use crate::model::{table::Table, url::Url};

pub struct Router {
    endpoints: Vec<Endpoint>,
    /// The first is the root, whose children are origins.
    nodes: Vec<Node>,
}

#[derive(Default)]
struct Node {
    literals: Table<usize>,
    param: Option<usize>,
    wildcard: Option<usize>,
    /// The endpoints that end here, those that name more methods first.
    endpoints: Vec<usize>,
}

impl Default for Router {
    fn default() -> Self {
        Self { endpoints: Vec::new(), nodes: vec![Node::default()] }
    }
}

impl Router {
    /// Endpoints are numbered from 0 in the order added.
    pub fn add(&mut self, endpoint: Endpoint) {
        let mut at = self.child(0, &Segment::Literal(endpoint.pattern.origin()));
        for segment in endpoint.segments() {
            at = self.child(at, &segment);
        }
        let breadth = |endpoint: &Endpoint| endpoint.methods.len().wrapping_sub(1);
        if let Some(node) = self.nodes.get_mut(at) {
            let is_broader = |other: &&usize| self.endpoints.get(**other).map(breadth) >= Some(breadth(&endpoint));
            let place = node.endpoints.iter().take_while(is_broader).count();
            node.endpoints.insert(place, self.endpoints.len());
        }
        self.endpoints.push(endpoint);
    }

    pub fn endpoints(&self) -> &[Endpoint] {
        &self.endpoints
    }

    /// The numbers of the endpoints that match, least specific first. From the left, a literal segment is more
    /// specific than a parameter, and that than a wildcard; between equal paths, the fewer methods the more so.
    pub fn matches(&self, method: &str, url: &Url) -> Vec<usize> {
        let mut found = Vec::new();
        if let Some(origin) = self.nodes.first().and_then(|root| root.literals.get(&decode(url.origin()))) {
            self.walk(Some(*origin), url.path(), &mut found);
        }
        found.retain(|number| self.endpoints.get(*number).is_some_and(|endpoint| endpoint.takes(method)));
        found
    }

    fn walk(&self, at: Option<usize>, path: &str, found: &mut Vec<usize>) {
        let Some(node) = at.and_then(|at| self.nodes.get(at)) else { return };
        self.walk(node.wildcard, "", found);
        let path = path.trim_start_matches('/');
        if path.is_empty() {
            found.extend(&node.endpoints);
            return;
        }
        let (segment, rest) = path.split_once('/').unwrap_or((path, ""));
        self.walk(node.param, rest, found);
        self.walk(node.literals.get(&decode(segment)).copied(), rest, found);
    }

    fn child(&mut self, parent: usize, segment: &Segment) -> usize {
        let fresh = self.nodes.len();
        let Some(node) = self.nodes.get_mut(parent) else { return parent };
        let child = match segment {
            Segment::Param => *node.param.get_or_insert(fresh),
            Segment::Wildcard => *node.wildcard.get_or_insert(fresh),
            Segment::Literal(text) => {
                let text = decode(text);
                let child = node.literals.get(&text).copied().unwrap_or(fresh);
                node.literals.insert(&text, child);
                child
            }
        };
        if child == fresh {
            self.nodes.push(Node::default());
        }
        child
    }
}
