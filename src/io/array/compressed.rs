//! The three arrays in which SciPy saves a matrix of compressed sparse rows, checked before they are trusted.

use crate::data::Features;
use crate::error::Result;
use crate::io::files::budget::Budget;

/// The memory of a stored feature: its column and its value.
pub(in crate::io) const BYTES_PER_FEATURE: usize = 12;

/// A rectangular matrix as a file gave it. A row's entries may be in any order, repeated or zero.
pub(in crate::io) struct Compressed {
    /// The number of columns.
    pub width: usize,
    /// Row i has the entries from `offsets[i]` up to `offsets[i + 1]`.
    offsets: Vec<usize>,
    /// Each entry's column.
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl Compressed {
    /// From SciPy's arrays `indptr`, `indices` and `data`. The error says what is wrong with them.
    pub fn new(width: usize, offsets: &[f64], columns: &[f64], values: Vec<f64>) -> Result<Self, String> {
        let offsets_cover_entries =
            offsets.first() == Some(&0.0) && offsets.last() == Some(&(columns.len() as f64));
        if !offsets_cover_entries || !offsets.is_sorted() || columns.len() != values.len() {
            return Err("the sparse matrix's indptr, indices and data do not fit together".into());
        }
        let valid_columns = 0.0..(width as f64).min(u32::MAX.into());
        if let Some(column) = columns.iter().find(|column| !valid_columns.contains(column)) {
            return Err(format!("the sparse matrix has the index {column}, but only {width} columns"));
        }
        let offsets = offsets.iter().map(|&offset| offset as usize).collect();
        let columns = columns.iter().map(|&column| column as u32).collect();
        Ok(Self { width, offsets, columns, values })
    }

    /// The matrix as features, with a row for each node.
    pub fn into_features(self, budget: &Budget) -> Result<Features> {
        budget.spend(self.values.len() + self.height(), BYTES_PER_FEATURE)?;
        // Each row is copied, to be sorted, and the sort takes half as much again.
        let longest_row = self.offsets.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0);
        budget.check(longest_row, size_of::<(usize, f64)>() * 3 / 2)?;
        Features::from_rows(self.width, (0..self.height()).map(|i| self.row(i)))
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The column and value of each entry in row `i`.
    pub fn row(&self, i: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        (self.offsets[i]..self.offsets[i + 1]).map(|at| (self.columns[at] as usize, self.values[at]))
    }
}
