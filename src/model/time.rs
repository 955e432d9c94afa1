//! Time as JavaScript counts it.

use std::cell::Cell;

/// A length of time, or a point on the monotonic clock. Infinity means never.
pub type Millis = f64;

/// A point on the wall clock, in milliseconds since 1970. Tabs and reloads agree on it, but it can jump.
pub type EpochMillis = f64;

pub const SECOND: Millis = 1000.0;
pub const MINUTE: Millis = 60.0 * SECOND;
pub const HOUR: Millis = 60.0 * MINUTE;
pub const DAY: Millis = 24.0 * HOUR;

/// The wall time, with a fraction that keeps the things done in one millisecond in order.
#[derive(Default)]
pub struct Stamps(Cell<EpochMillis>);

impl Stamps {
    pub fn next(&self, wall: EpochMillis) -> EpochMillis {
        let (wall, last) = (wall.floor(), self.0.get());
        let next = [last + 1.0 / 1024.0, last].into_iter().find(|next| next.floor() == wall);
        self.0.set(next.unwrap_or(wall));
        self.0.get()
    }
}

/// Reads text such as `250ms` or `1.5 s`.
pub fn parse_duration(text: &str) -> Option<Millis> {
    let text = text.trim_ascii();
    let units = [("ms", 1.0), ("s", SECOND), ("m", MINUTE), ("h", HOUR), ("d", DAY)];
    units.iter().find_map(|(unit, length)| parse_scaled(text.strip_suffix(unit)?, *length))
}

/// Reads a count of seconds, as HTTP headers give it.
pub fn parse_seconds(text: &str) -> Option<Millis> {
    parse_scaled(text, SECOND)
}

/// `str::parse::<f64>` would add 14 KB to the download, for exponents and signs that no duration has.
fn parse_scaled(decimal: &str, unit: Millis) -> Option<Millis> {
    let mut digits = None;
    let mut divisor = None;
    for byte in decimal.trim_ascii().bytes() {
        match byte {
            b'0'..=b'9' => {
                digits = Some(digits.unwrap_or(0.0) * 10.0 + f64::from(byte - b'0'));
                divisor = divisor.map(|divisor: f64| divisor * 10.0);
            }
            b'.' if divisor.is_none() => divisor = Some(1.0),
            _ => return None,
        }
    }
    Some(digits? * unit / divisor.unwrap_or(1.0)).filter(|length| length.is_finite())
}

/// Writes a length of time for a message.
pub fn describe(length: Millis) -> String {
    let whole = length.round() as u32;
    if whole >= 1000 && whole.is_multiple_of(1000) {
        (whole / 1000).to_string() + " s"
    } else {
        whole.to_string() + " ms"
    }
}
