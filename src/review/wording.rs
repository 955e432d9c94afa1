//! Puts numbers and the user's own names into sentences.

use crate::model::time::{DAY, HOUR, MINUTE, Millis, SECOND};

/// In the largest unit in which it is at least 2, or for seconds 1.
pub fn duration(length: Millis) -> String {
    if length.is_infinite() {
        return "unlimited".to_owned();
    }
    let units = [(2.0 * DAY, DAY, "d"), (2.0 * HOUR, HOUR, "h"), (2.0 * MINUTE, MINUTE, "min"), (SECOND, SECOND, "s")];
    let (_, unit, name) = units.into_iter().find(|(least, ..)| length >= *least).unwrap_or((0.0, 1.0, "ms"));
    format!("{} {name}", decimal(length / unit))
}

pub fn percent(share: f64) -> String {
    decimal(share * 100.0) + "%"
}

fn decimal(number: f64) -> String {
    let thousandths = (number * 1000.0).round() as u64;
    format!("{}.{:03}", thousandths / 1000, thousandths % 1000).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// `Infinity` in the options has become the largest count.
pub fn counted(count: u32, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        u32::MAX => format!("unlimited {noun}s"),
        _ => format!("{count} {noun}s"),
    }
}

/// A Markdown code span, in which nothing is markup and nothing becomes a link.
pub fn code(text: &str) -> String {
    let text = printable(text);
    let fence = "`".repeat(text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0) + 1);
    let gap = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

pub fn codes<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    texts.into_iter().map(code).collect::<Vec<_>>().join(", ")
}

/// As in a string literal. So no line break ends a table, no terminal is steered, and no backslash undoes an escape.
pub fn printable(text: &str) -> String {
    let mut printable = String::new();
    for letter in text.chars() {
        if letter.is_control() || letter == '\\' {
            printable.extend(letter.escape_default());
        } else {
            printable.push(letter);
        }
    }
    printable
}
