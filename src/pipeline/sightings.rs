//! The kinds of call that a dependency has had. Its name alone would not tell the review a read from a write.

/// Reached only where one name covers many routes.
const MOST_KEPT: usize = 50;

#[derive(Default)]
pub struct Sightings(Vec<(String, String)>);

impl Sightings {
    pub fn add(&mut self, method: &str, route: &str) {
        if self.0.len() < MOST_KEPT && !self.0.iter().any(|known| known.0 == method && known.1 == route) {
            self.0.push((method.to_owned(), route.to_owned()));
        }
    }

    /// A line for each, as `METHOD route`.
    pub fn write(&self, lines: &mut String) {
        for (method, route) in &self.0 {
            lines.push_str(&[method, " ", route, "\n"].concat());
        }
    }
}
