//! A rectangular table that is mostly numbers. Only its first row and one column are kept as text.

use std::borrow::Cow;

use super::layout::TableLayout;
use super::notation::Notation;
use super::number::{is_missing, is_text};
use super::rows::{Row, Rows};
use crate::error::{Error, Result, quoted};

/// The value of a cell that is missing. It is a NaN whose last bit tells it from the plain NaN of an unreadable cell.
const GAP: f64 = f64::from_bits(f64::NAN.to_bits() | 1);

/// An estimate of the memory for a row without its numbers: its key and its start, and their copies when the threads'
/// parts are joined.
const BYTES_PER_ROW: usize = 64;
/// The same for a cell: its number, and a share of that copy.
const BYTES_PER_CELL: usize = 10;

/// All cells of a table, its header included.
pub(in crate::io) struct Grid<'a> {
    pub layout: &'a TableLayout<'a>,
    /// The number of columns.
    pub width: usize,
    /// The column that may hold names, and so is kept as text too.
    key_column: usize,
    notation: Notation,
    cells: Cells<'a>,
}

/// What is kept of some consecutive rows.
#[derive(Default)]
struct Cells<'a> {
    /// Each row's cell in the key column.
    keys: Vec<Cow<'a, str>>,
    /// Row by row, with NaN where a cell is no number.
    values: Vec<f64>,
    /// Where each row starts in the text.
    starts: Vec<usize>,
}

impl Cells<'_> {
    fn append(&mut self, other: Self) {
        self.keys.extend(other.keys);
        self.values.extend(other.values);
        self.starts.extend(other.starts);
    }
}

impl<'a> Grid<'a> {
    /// Reads the whole table, in parallel. Rows of different lengths are an error.
    pub fn read(layout: &'a TableLayout<'a>, key_column: usize) -> Result<Self> {
        let first = &layout.sample[0];
        // Empty cells at the end of every row are a trailing separator, and not a column.
        let width = layout.sample.iter().map(Row::width).max().unwrap_or(0).min(first.cells.len());
        let keys_are_names = layout.sample.iter().skip(1).any(|row| is_text(row.cell(key_column)));
        let notation = Notation::of(layout, |column| column != key_column || !keys_are_names)?;
        let mut grid = Self { layout, width, key_column, notation, cells: Cells::default() };

        let mut parts = layout.in_parts(first.start, |rows| grid.read_part(rows))?.into_iter();
        grid.cells = parts.next().unwrap_or_default();
        for part in parts {
            grid.cells.append(part);
        }
        Ok(grid)
    }

    /// Reads one thread's share of the rows.
    fn read_part(&self, mut rows: Rows<'a>) -> Result<Cells<'a>> {
        let mut cells = Cells::default();
        let mut meter = self.layout.source.budget.meter();
        while let Some(row) = rows.next_row()? {
            if row.width() > self.width || row.cells.len() < self.width {
                return Err(self.length_error(row));
            }
            cells.keys.push(row.cells.get(self.key_column).cloned().unwrap_or_default());
            cells.values.extend(row.cells[..self.width].iter().map(|cell| self.parse(cell)));
            cells.starts.push(row.start);
            meter.reach(BYTES_PER_ROW * cells.starts.len() + BYTES_PER_CELL * cells.values.len())?;
        }
        Ok(cells)
    }

    /// A cell's number, or [`GAP`] if it is missing, or NaN if it is anything else.
    #[inline]
    fn parse(&self, cell: &str) -> f64 {
        match self.notation.parse(cell) {
            Some(value) => value,
            None if is_missing(cell) => GAP,
            None => f64::NAN,
        }
    }

    /// The error for a row that is longer or shorter than the table is wide.
    fn length_error(&self, row: &Row<'_>) -> Error {
        let source = self.layout.source;
        let message = format!(
            "the rows differ in length: {} has {} and the first row {} cells; \
             put names with separators in quotes, and use decimal points",
            quoted(source.line_at(row.start)),
            row.width(),
            self.width
        );
        source.error(row.start, message)
    }

    /// The number of rows, the header included.
    pub fn height(&self) -> usize {
        self.cells.starts.len()
    }

    /// A cell as text. Outside the first row and the key column, its row is read again.
    pub fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        if row == 0 {
            return Cow::Borrowed(self.layout.sample[0].cell(column));
        }
        if column == self.key_column {
            return Cow::Borrowed(&self.cells.keys[row]);
        }
        match self.layout.rows(self.cells.starts[row]).next_row() {
            Ok(Some(row)) => Cow::Owned(row.cell(column).to_owned()),
            _ => Cow::Borrowed(""),
        }
    }

    /// The cells of one row in these `columns`, as text. The row is read again only once.
    pub fn texts(&self, row: usize, columns: &[usize]) -> Vec<String> {
        match self.layout.rows(self.cells.starts[row]).next_row() {
            Ok(Some(row)) => columns.iter().map(|&column| row.cell(column).to_owned()).collect(),
            _ => vec![String::new(); columns.len()],
        }
    }

    /// A cell as a number, or NaN.
    pub fn value(&self, row: usize, column: usize) -> f64 {
        self.cells.values[row * self.width + column]
    }

    /// Whether a cell is empty, or says that its value is missing.
    pub fn is_gap(&self, row: usize, column: usize) -> bool {
        self.value(row, column).to_bits() == GAP.to_bits()
    }

    /// A cell that must be a number. `remedy` is the error's advice for one that is missing.
    pub fn number(&self, row: usize, column: usize, remedy: &str) -> Result<f64> {
        let value = self.value(row, column);
        if !value.is_nan() {
            return Ok(value);
        }
        let cell = self.text(row, column);
        let fault = if is_missing(&cell) {
            format!("the value {} is missing; {remedy}", quoted(&cell))
        } else {
            format!("{}; correct the cell", self.fault(row, column))
        };
        Err(self.error(row, format!("in column {}, {fault}", column + 1)))
    }

    /// Why a cell that is not missing is no number.
    pub fn fault(&self, row: usize, column: usize) -> String {
        self.notation.fault(&self.text(row, column))
    }

    /// An error on the line of this row.
    pub fn error(&self, row: usize, message: impl Into<String>) -> Error {
        self.layout.source.error(self.cells.starts[row], message)
    }
}
