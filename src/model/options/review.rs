//! The options of `review()`. The doc comments here are the hover docs that users see.

use super::{Period, Text};

options! {
    /// What a review is held to.
    ReviewOptions {
        /// Stands in the heading. Default: the configuration's `name`.
        "name" name: Text,
        /// The longest that a caller can afford to wait. A call that may take longer is a gap.
        /// @example '5s'
        "budget" budget: Period,
        /// Checks whose gaps are accepted, and so left out.
        /// @example ['unkeyed-write']
        "ignore" ignore: Vec<Text>,
    }
}
