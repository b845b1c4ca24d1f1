//! Delimited text as people save it: the one place where bytes become rows, cells and numbers.

pub(super) mod formula;
mod grid;
mod layout;
mod number;
mod rows;
mod separator;
mod source;
mod words;

pub(super) use grid::Grid;
pub(super) use layout::TableLayout;
pub(super) use number::{Notation, is_missing, is_text, plain_number};
pub(super) use rows::{Row, Rows};
pub(super) use separator::Separator;
pub(super) use source::Source;
pub(super) use words::lines;

/// A column's name without its letter case and punctuation: `Node_1` is `node1`.
pub(super) fn folded(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The position of the column with this name, preferring the exact spelling.
pub(super) fn find_column(header: &[impl AsRef<str>], name: &str) -> Option<usize> {
    let find = |same: &dyn Fn(&str) -> bool| header.iter().position(|cell| same(cell.as_ref()));
    find(&|cell| cell == name).or_else(|| find(&|cell| cell.to_lowercase() == name.to_lowercase()))
}
