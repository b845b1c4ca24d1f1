//! A rectangular table that is mostly numbers. Only its first row and one column are kept as text.

use std::borrow::Cow;

use super::{Notation, TableLayout, is_missing};
use crate::error::{Error, Result, quoted};

/// The NaN that stands for a missing value, and not for a damaged one.
const GAP: f64 = f64::from_bits(f64::NAN.to_bits() | 1);

pub(in crate::io) struct Grid<'a> {
    pub layout: &'a TableLayout<'a>,
    pub width: usize,
    /// The column that may hold names.
    key_column: usize,
    keys: Vec<Cow<'a, str>>,
    /// Row by row, with NaN where a cell is no number.
    values: Vec<f64>,
    starts: Vec<usize>,
    notation: Notation,
}

impl<'a> Grid<'a> {
    pub fn read(layout: &'a TableLayout<'a>, key_column: usize) -> Result<Self> {
        let first = &layout.sample[0];
        // Empty cells at the end of every row are a trailing separator, and not a column.
        let width = layout.sample.iter().map(|row| row.width()).max().unwrap_or(0).min(first.cells.len());
        let named = layout.sample.iter().skip(1).any(|row| super::is_text(row.cell(key_column)));
        let notation = Notation::of(layout, |column| column != key_column || !named)?;
        let parts = layout.in_parts(first.start, |mut rows| {
            let (mut keys, mut values, mut starts) = (Vec::new(), Vec::new(), Vec::new());
            while let Some(row) = rows.next_row()? {
                if row.width() > width || row.cells.len() < width {
                    let (line, count) = (quoted(layout.source.line_at(row.start)), row.width());
                    return Err(layout.source.error(
                        row.start,
                        format!(
                            "the rows differ in length: {line} has {count} and the first row {width} cells; \
                         put names with separators in quotes, and use decimal points"
                        ),
                    ));
                }
                keys.push(row.cells.get(key_column).cloned().unwrap_or_default());
                values.extend(row.cells[..width].iter().map(|cell| {
                    notation.parse(cell).unwrap_or_else(|| if is_missing(cell) { GAP } else { f64::NAN })
                }));
                starts.push(row.start);
            }
            Ok((keys, values, starts))
        })?;
        let mut parts = parts.into_iter();
        let (mut keys, mut values, mut starts) = parts.next().unwrap_or_default();
        for part in parts {
            keys.extend(part.0);
            values.extend(part.1);
            starts.extend(part.2);
        }
        Ok(Self { layout, width, key_column, keys, values, starts, notation })
    }

    pub fn height(&self) -> usize {
        self.starts.len()
    }

    /// A cell as text. Outside the first row and the key column, its row is read again.
    pub fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        if row == 0 {
            self.layout.sample[0].cell(column).into()
        } else if column == self.key_column {
            self.keys[row].as_ref().into()
        } else {
            let mut rows = self.layout.rows(self.starts[row]);
            rows.next_row().ok().flatten().map_or_else(String::new, |row| row.cell(column).into()).into()
        }
    }

    /// A cell as a number, or NaN.
    pub fn value(&self, row: usize, column: usize) -> f64 {
        self.values[row * self.width + column]
    }

    /// Whether a cell is empty, or says that its value is missing.
    pub fn is_gap(&self, row: usize, column: usize) -> bool {
        self.value(row, column).to_bits() == GAP.to_bits()
    }

    /// A cell as a number. `remedy` says what to do about one that is missing.
    pub fn number(&self, row: usize, column: usize, remedy: &str) -> Result<f64> {
        let value = self.value(row, column);
        if !value.is_nan() {
            return Ok(value);
        }
        let cell = self.text(row, column);
        let fault = match &*cell {
            cell if is_missing(cell) => format!("the value {} is missing; {remedy}", quoted(cell)),
            cell => format!("{}; correct the cell", self.notation.fault(cell)),
        };
        Err(self.error(row, format!("in column {}, {fault}", column + 1)))
    }

    pub fn error(&self, row: usize, message: impl Into<String>) -> Error {
        self.layout.source.error(self.starts[row], message)
    }
}
