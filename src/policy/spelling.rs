//! Tells a slip, or another router's syntax, from what may well be meant as written.

use super::endpoint::decode;
use crate::model::url::Url;

pub const USUAL_METHODS: [&str; 7] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];

/// Whether a word is none of those known, yet has the letters of one, give or take a letter.
pub fn is_misspelt(word: &str, known: &[&str]) -> bool {
    let letters = |word: &str| word.bytes().fold(0_u32, |set, byte| set | (1 << (byte % 32)));
    !known.contains(&word) && known.iter().any(|known| (letters(known) ^ letters(word)).count_ones() <= 1)
}

/// An app may have a scheme of its own, so only near misses of the web's are ruled out.
pub fn has_plausible_origin(url: &Url) -> bool {
    let scheme = url.origin().split(':').next().unwrap_or_default();
    !is_misspelt(scheme, &["http", "https"]) && !url.has_credentials() && !decode(url.origin()).contains('*')
}

/// Whether a decoded segment is `:name` with more after it, which would match whatever stood there.
pub fn is_param_with_suffix(segment: &str) -> bool {
    let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_-".contains(&byte);
    segment.strip_prefix(':').is_some_and(|name| !name.bytes().all(is_in_name))
}

/// `{id}`, `[id]`, `<id>`, `$id` or `user-:id`. But `photo[1]`, `$metadata` and `jobs:list` are real segments.
pub fn is_foreign_param(segment: &str) -> bool {
    matches!(segment.as_bytes(), [b'$', .., b'i' | b'I', b'd' | b'D'])
        || segment.as_bytes().windows(2).any(|pair| match pair {
            [b'[', next] => !next.is_ascii_digit(),
            [before, b':'] => b"-_.@(='".contains(before),
            _ => matches!(pair, [b'{' | b'<', _]),
        })
}

/// Whether a segment runs on into a second pattern or a method, as in `/a, /b` and `/a POST`.
pub fn runs_on(segment: &str) -> bool {
    let last_word = segment.bytes().rposition(|byte| b" ,|".contains(&byte)).and_then(|at| segment.get(at + 1..));
    last_word.is_some_and(|word| matches!(word, "" | "http:" | "https:") || USUAL_METHODS.contains(&word))
}
