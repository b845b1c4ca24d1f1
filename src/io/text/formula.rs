//! Keeps names that look like formulas from running in a spreadsheet, by a leading apostrophe.

use std::borrow::Cow;

use super::plain_number;

/// Apostrophes in front are passed over, so that a name which has one already survives the round trip.
/// A list of numbers is as harmless as one.
fn needs_guard(name: &str) -> bool {
    let bare = name.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !bare.split(' ').all(|word| plain_number(word).is_some())
}

pub(in crate::io) fn guard(name: &str) -> Cow<'_, str> {
    if needs_guard(name) { format!("'{name}").into() } else { name.into() }
}

/// A cell without the apostrophe that [`guard`] put there, unless names are `raw`.
#[inline]
pub(in crate::io) fn unguard(cell: &str, raw: bool) -> &str {
    cell.strip_prefix('\'').filter(|name| !raw && needs_guard(name)).unwrap_or(cell)
}
