//! Tells two spellings of one name, which are compared exactly but deserve a warning.

use unicode_normalization::UnicodeNormalization;

use super::number::plain_number;

/// Below this, an `f64` holds every integer exactly: it has 15 decimal digits.
const EXACT_INTEGERS: f64 = 1e15;

/// What is left of a name without its letter case, Unicode's equivalent forms, or a full stop at its end.
/// A whole number that is written as `1.0` or `+1` becomes `1`.
pub(in crate::io) fn normal_form(name: &str) -> String {
    if let Some(value) = plain_number(name)
        && value.fract() == 0.0
        && value.abs() < EXACT_INTEGERS
        && name.contains(['.', '+'])
    {
        return value.to_string();
    }
    let name = name.trim_end_matches('.');
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfkc().flat_map(char::to_lowercase).collect()
    }
}
