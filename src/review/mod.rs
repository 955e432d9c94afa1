//! The resilience review: how each call is protected, what is missing, and what a hang would do.
//!
//! It reads the plans that [`Config::plan`] gives to real calls, so it cannot drift from the client.

mod calls;
mod cascade;
mod checks;
mod hang;
mod markdown;
mod overlaps;
mod row;
mod wording;

pub use calls::{Live, Sighting};
pub use cascade::Cascade;
pub use checks::{Gap, Severity};
pub use row::Row;

use crate::{
    model::{
        options::{ClientConfig, Mistake, ReviewOptions, Setting},
        url::Url,
        value::Value,
    },
    policy::config::{Config, Resolve},
};
use serde::Serialize;

/// Stands in for the page where there is none, as on the command line. It is left out of all names.
const STAND_IN_PAGE: &str = "https://page.invalid";

#[derive(Serialize)]
pub struct Review {
    pub name: String,
    pub rows: Vec<Row>,
    /// The most severe first.
    pub gaps: Vec<Gap>,
    pub cascade: Vec<Cascade>,
    /// What could not be judged from what was given.
    pub unchecked: Vec<&'static str>,
    pub markdown: String,
}

/// `live` is what a running client knows beyond its configuration.
pub fn review(config: &Value, options: &Value, live: Option<&Live>, resolve: Resolve) -> Result<Review, Mistake> {
    let options = ReviewOptions::read(options).map_err(|mistake| mistake.under("options"))?;
    let resolve = |reference: &str| resolve(reference).or_else(|| resolve(&on_stand_in_page(reference)));
    let config = Config::new(ClientConfig::read(config)?, &resolve)?;
    let calls = calls::list(&config, live, &resolve)?;
    let unchecked = [
        (options.budget.is_none(), "Whether each wait fits what its caller can afford: give a budget."),
        (live.is_none(), "Whether anyone listens to breaker changes: review a client, not its configuration."),
        (true, "Calls that bring their own `init.policy`."),
    ];
    let mut review = Review {
        name: options.name.as_deref().unwrap_or(config.name()).to_owned(),
        rows: calls.iter().map(Row::new).collect(),
        gaps: checks::run(&calls, &options, live).map_err(|mistake| mistake.under("options"))?,
        cascade: cascade::analyse(&calls),
        unchecked: unchecked.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect(),
        markdown: String::new(),
    };
    review.markdown = markdown::write(&review);
    Ok(review)
}

fn on_stand_in_page(reference: &str) -> String {
    match reference.strip_prefix("//") {
        Some(rest) => ["https://", rest].concat(),
        None => Url::new(STAND_IN_PAGE.to_owned()).join(reference),
    }
}

/// A URL or a dependency's name, as the reader should see it.
fn shown(name: &str) -> &str {
    name.strip_prefix(STAND_IN_PAGE).unwrap_or(name)
}
