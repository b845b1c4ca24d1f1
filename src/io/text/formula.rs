//! Keeps a spreadsheet from running a name such as `=1+1` as a formula, by putting an apostrophe in front.

use std::borrow::Cow;

use super::number::plain_number;

/// The characters with which a cell may start a formula in a spreadsheet.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Whether a name looks like a formula. Numbers such as `-1` or `-1 2` do not.
///
/// Apostrophes in front are passed over, so that the name `'=x` gets a second one and is read back unchanged.
fn needs_guard(name: &str) -> bool {
    let bare = name.trim_start_matches('\'');
    bare.starts_with(FORMULA_STARTS) && !bare.split(' ').all(|word| plain_number(word).is_some())
}

/// A name as it is written to a cell: with an apostrophe in front if it looks like a formula.
pub(in crate::io) fn guard(name: &str) -> Cow<'_, str> {
    if needs_guard(name) { format!("'{name}").into() } else { name.into() }
}

/// A cell without the apostrophe that [`guard`] put there. With `raw`, the cell is left as it is.
#[inline]
pub(in crate::io) fn unguard(cell: &str, raw: bool) -> &str {
    match cell.strip_prefix('\'') {
        Some(name) if !raw && needs_guard(name) => name,
        _ => cell,
    }
}
