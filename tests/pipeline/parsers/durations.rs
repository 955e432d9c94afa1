use super::{for_each_rng, noise};
use crate::seeds::pick;
use resilient_fetch::model::time::parse_duration;

const UNITS: [(&str, f64); 5] = [("ms", 1.0), ("s", 1e3), ("m", 6e4), ("h", 36e5), ("d", 864e5)];

/// The same grammar, on the standard library's reader of numbers.
fn naive(text: &str) -> Option<f64> {
    let text = text.trim_ascii();
    let (number, unit) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit() && letter != '.')?);
    Some(number.parse::<f64>().ok()? * UNITS.iter().find(|(name, _)| *name == unit.trim_ascii())?.1)
}

pub fn assert_agrees(text: &str) {
    match (parse_duration(text), naive(text)) {
        (Some(own), Some(naive)) => assert!((own - naive).abs() <= naive * 1e-12 + 1e-200, "{text:?}: {own}"),
        (own, naive) => assert!(own.is_none() && (naive.is_none() || text.len() > 300), "{text:?}: {own:?}"),
    }
}

#[test]
fn a_number_and_a_unit_give_that_length() {
    for_each_rng(|rng| {
        let number = f64::from(rng.u32(..)) / pick(rng, &[1.0, 10.0, 1000.0, 1e9]);
        let text = format!("{number}{}{}", pick(rng, &["", " "]), pick(rng, &UNITS).0);
        assert!(parse_duration(&text).is_some(), "{text}");
        assert_agrees(&text);
    });
}

#[test]
fn other_text_is_read_as_a_naive_reader_would_or_refused() {
    for_each_rng(|rng| assert_agrees(&noise(rng, &["1", "25", ".", "ms", "s", "m", "h", "d", "e3", "+"])));
}
