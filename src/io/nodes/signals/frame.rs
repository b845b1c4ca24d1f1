//! A view of a table with a row per node and a column per signal, whichever way round the file has it.

use std::borrow::Cow;

use foldhash::HashSet;

use super::cells::category_in;
use super::{MISSING_VALUE_REMEDY, NO_SIGNAL_HEADER, SIGNAL_HEADER, SignalOptions};
use crate::data::join::Join;
use crate::data::{Labels, LabelsBuilder};
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::io::text::formula::unguard;
use crate::io::text::{Grid, Source, is_text};
use crate::note::Note;
use crate::option::OptionName;

const CATEGORICAL: OptionName = OptionName("categorical");

/// A whole number such as `1.0` shows its decimal point only in its text, and getting that means reading its row
/// again. So only cells with row + column below this are looked at. It is a judgement.
const CELLS_NEAR_CORNER: usize = 4;

/// A table of signals, and the nodes that it is meant for. Rows and columns are swapped if the options say so.
pub(super) struct Frame<'a> {
    pub grid: Grid<'a>,
    pub nodes: &'a Nodes,
    pub options: &'a SignalOptions,
}

impl Frame<'_> {
    /// A cell's row and column in the file.
    fn in_file(&self, row: usize, column: usize) -> (usize, usize) {
        if self.options.transpose { (column, row) } else { (row, column) }
    }

    /// The number of rows, including any header.
    pub fn height(&self) -> usize {
        if self.options.transpose { self.grid.width } else { self.grid.height() }
    }

    /// The number of columns, including any that hold names.
    pub fn width(&self) -> usize {
        if self.options.transpose { self.grid.height() } else { self.grid.width }
    }

    /// A cell as it is written.
    pub fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        let (row, column) = self.in_file(row, column);
        self.grid.text(row, column)
    }

    /// A cell as a number, or NaN.
    pub fn value(&self, row: usize, column: usize) -> f64 {
        let (row, column) = self.in_file(row, column);
        self.grid.value(row, column)
    }

    /// A cell as a signal's value. One that is missing is NaN if the options allow that, and otherwise an error.
    pub fn signal_value(&self, row: usize, column: usize) -> Result<f64> {
        let (row, column) = self.in_file(row, column);
        if self.options.allow_missing && self.grid.is_gap(row, column) {
            return Ok(self.grid.value(row, column));
        }
        let value = self.grid.value(row, column);
        if self.options.are_features && value.is_nan() {
            let message = format!(
                "in column {}, {}; correct or empty the cell, or name a column of categories in {CATEGORICAL}",
                column + 1,
                self.grid.fault(row, column)
            );
            return Err(self.grid.error(row, message));
        }
        self.grid.number(row, column, MISSING_VALUE_REMEDY)
    }

    /// Whether a cell is empty, or says that its value is missing.
    pub fn is_gap(&self, row: usize, column: usize) -> bool {
        let (row, column) = self.in_file(row, column);
        self.grid.is_gap(row, column)
    }

    /// The categories that each of the `columns` has in these `rows`.
    pub fn categories(&self, rows: &[usize], columns: &[usize]) -> Result<Vec<Labels>> {
        let mut meter = self.source().budget.meter();
        let mut builders: Vec<LabelsBuilder> = columns.iter().map(|_| LabelsBuilder::default()).collect();
        if !columns.is_empty() {
            for &row in rows {
                let cells = if self.options.transpose {
                    columns.iter().map(|&column| self.text(row, column).into_owned()).collect()
                } else {
                    self.grid.texts(row, columns)
                };
                for (builder, cell) in builders.iter_mut().zip(&cells) {
                    builder.push(category_in(unguard(cell, self.options.raw_names)));
                }
                meter.reach(builders.iter().map(LabelsBuilder::class_bytes).sum())?;
            }
        }
        Ok(builders.into_iter().map(LabelsBuilder::finish).collect())
    }

    /// Whether a cell is a word: neither a number, nor an attempt at one, nor a missing value.
    pub fn is_text(&self, row: usize, column: usize) -> bool {
        self.value(row, column).is_nan() && is_text(&self.text(row, column))
    }

    /// The node that a cell names. It is looked for at `guess` first, which saves a search in a sorted file.
    pub fn node(&self, row: usize, column: usize, guess: usize) -> Option<usize> {
        self.nodes.position_near(unguard(&self.text(row, column), self.options.raw_names), guess)
    }

    /// Joins the rows from `first_row` on to the nodes, by the names in `column`. The join counts from `first_row`.
    pub fn join(&self, first_row: usize, column: usize) -> Join {
        let node_of_row = (first_row..self.height()).map(|row| self.node(row, column, row - first_row));
        Join::new(node_of_row, self.nodes.len())
    }

    /// Whether the cells at these rows and columns are integers, and all different.
    pub fn are_distinct_integers(&self, cells: impl Iterator<Item = (usize, usize)>) -> bool {
        let mut seen = HashSet::default();
        for (row, column) in cells {
            let Ok(integer) = self.text(row, column).parse::<i64>() else { return false };
            if !seen.insert(integer) {
                return false;
            }
        }
        true
    }

    /// Whether there is a decimal number from `first_row` down and from `first_column` to the right.
    pub fn has_decimals(&self, first_row: usize, first_column: usize) -> bool {
        for row in first_row..self.height() {
            for column in first_column..self.width() {
                let has_fraction = self.value(row, column).fract().abs() > 0.0;
                if has_fraction || (row + column < CELLS_NEAR_CORNER && self.text(row, column).contains('.'))
                {
                    return true;
                }
            }
        }
        false
    }

    /// The file that the table is in.
    pub fn source(&self) -> &Source {
        self.grid.layout.source
    }

    /// An error on the line where this row starts.
    pub fn error(&self, row: usize, message: String) -> Error {
        let (row_in_file, _) = self.in_file(row, 0);
        self.grid.error(row_in_file, message)
    }

    /// A warning on the table's first line.
    pub fn warning(&self, message: impl Into<String>) -> Note {
        self.source().warning(self.grid.layout.sample[0].start, message)
    }

    /// The warning that the file's first row may be names. Those are the nodes' if the table is transposed.
    pub fn possible_header_warning(&self) -> Note {
        self.warning(format!(
            "the first row is read as data, but being distinct integers above decimals it may be a header; \
             {SIGNAL_HEADER} or {NO_SIGNAL_HEADER} settles it"
        ))
    }
}
