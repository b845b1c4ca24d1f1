//! The order of an edge list's nodes: by value if all names are integers, and otherwise as text.

use std::cmp::Ordering;

/// The comparison that sorts these names.
pub(crate) fn comparison<'a>(mut names: impl Iterator<Item = &'a str>) -> fn(&str, &str) -> Ordering {
    if names.all(|name| Integer::parse(name).is_some()) { by_value } else { <str as Ord>::cmp }
}

/// An integer of any length.
#[derive(Default)]
struct Integer<'a> {
    is_negative: bool,
    /// The digits, without leading zeros.
    digits: &'a str,
}

impl<'a> Integer<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let digits = name.strip_prefix(['-', '+']).unwrap_or(name);
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        Some(Self { is_negative: name.starts_with('-'), digits: digits.trim_start_matches('0') })
    }
}

/// Compares two integers. Spellings of one value, such as `7` and `007`, are different nodes and go by their text.
fn by_value(a: &str, b: &str) -> Ordering {
    let x = Integer::parse(a).unwrap_or_default();
    let y = Integer::parse(b).unwrap_or_default();
    let by_magnitude = x.digits.len().cmp(&y.digits.len()).then_with(|| x.digits.cmp(y.digits));
    let order = match (x.is_negative, y.is_negative) {
        (true, true) => by_magnitude.reverse(),
        (true, false) => Ordering::Less,
        (false, true) => Ordering::Greater,
        (false, false) => by_magnitude,
    };
    order.then_with(|| a.cmp(b))
}
