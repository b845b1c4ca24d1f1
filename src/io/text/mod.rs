//! Delimited text as people save it: the one place where bytes become rows, cells and numbers.
//!
//! A table is read in four steps:
//! 1. [`Source`] decodes the file, and makes errors that name a line of it.
//! 2. [`TableLayout`] looks at the first rows, to find the [`Separator`] and where the table starts.
//! 3. [`Rows`] cuts the text into cells.
//! 4. [`Notation`] turns cells into numbers. [`Grid`] does steps 3 and 4 for a whole table of numbers.

mod columns;
pub(super) mod formula;
mod grid;
mod layout;
mod notation;
mod number;
mod pieces;
mod rows;
mod separator;
mod source;
mod spelling;
mod title;
mod words;

pub(super) use columns::find_column;
pub(super) use grid::Grid;
pub(super) use layout::TableLayout;
pub(super) use notation::Notation;
pub(super) use number::{is_missing, is_text, plain_number, without_decimal_zero};
pub(super) use pieces::Pieces;
pub(super) use rows::{Row, Rows};
pub(super) use separator::Separator;
pub(super) use source::Source;
pub(super) use spelling::normal_form;
pub(super) use words::{line_end, lines};
