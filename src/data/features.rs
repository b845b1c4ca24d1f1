//! The numbers that describe each node.

use faer::{Mat, MatRef};

use crate::error::{Error, Result};
use crate::linalg::Csr;

/// A row per node and a column per feature. Zeros are not stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    pub(crate) matrix: Csr<f64>,
    /// A name for each column, or none at all.
    names: Vec<String>,
}

impl Features {
    /// The entries of a dense matrix.
    pub fn new(values: MatRef<'_, f64>) -> Result<Self> {
        Self::from_rows(values.ncols(), values.row_iter().map(|row| row.iter().copied().enumerate()))
    }

    /// For each node, its (column, value) entries. Those of one column are added up.
    pub fn from_rows(
        width: usize,
        rows: impl IntoIterator<Item: IntoIterator<Item = (usize, f64)>>,
    ) -> Result<Self> {
        if !(1..=u32::MAX as usize).contains(&width) {
            return Err(Error::Invalid(format!("there cannot be {width} features")));
        }
        let mut features = Self { matrix: Csr::new(width), names: Vec::new() };
        let mut entries = Vec::new();
        for row in rows {
            entries.clear();
            entries.extend(row.into_iter().filter(|&(_, value)| value != 0.0));
            features.push_row(&mut entries)?;
        }
        Ok(features)
    }

    /// Sorts `entries` by column, adds up those of one column, checks them, and appends them as a row.
    fn push_row(&mut self, entries: &mut Vec<(usize, f64)>) -> Result<()> {
        entries.sort_by_key(|&(column, _)| column);
        entries.dedup_by(|(column, value), (kept_column, sum)| {
            let is_repeat = column == kept_column;
            if is_repeat {
                *sum += *value;
            }
            is_repeat
        });
        let width = self.width();
        for &(j, value) in entries.iter() {
            if j >= width || !value.is_finite() {
                let i = self.height();
                return Err(Error::Invalid(format!("row {i} of {width} features has {value} in column {j}")));
            }
        }
        // Entries that were added up may have cancelled.
        self.matrix.push_row(entries.iter().copied().filter(|&(_, value)| value != 0.0));
        Ok(())
    }

    /// The same with a name for each column, by which a model finds its columns in any order.
    pub fn with_names(self, names: impl IntoIterator<Item: Into<String>>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        if names.len() != self.width() {
            return Err(Error::Invalid(format!(
                "{} names do not fit {} features",
                names.len(),
                self.width()
            )));
        }
        Ok(Self { names, ..self })
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.matrix.height()
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.matrix.width()
    }

    /// The columns' names, or none.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The nonzero entries of row `i` as (column, value).
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, i: usize) -> impl ExactSizeIterator<Item = (usize, f64)> + '_ {
        self.matrix.row(i)
    }

    /// The entry in row `i` and column `j`. It searches the row.
    pub(super) fn get(&self, i: usize, j: usize) -> f64 {
        self.row(i).find(|&(column, _)| column == j).map_or(0.0, |(_, value)| value)
    }

    /// The same matrix with its zeros written out.
    pub fn to_dense(&self) -> Mat<f64> {
        let mut dense = Mat::zeros(self.height(), self.width());
        for i in 0..self.height() {
            for (j, value) in self.row(i) {
                dense[(i, j)] = value;
            }
        }
        dense
    }

    /// The transpose, whose columns have no names.
    pub(crate) fn transposed(&self) -> Self {
        let mut columns = vec![Vec::new(); self.width()];
        for i in 0..self.height() {
            for (j, value) in self.row(i) {
                columns[j].push((i, value));
            }
        }
        Self { matrix: Csr::from_rows(self.height(), columns), names: Vec::new() }
    }

    /// The features whose row i was row `former[i]`. A new row is zero.
    pub(crate) fn rearranged(self, former: &[Option<usize>]) -> Self {
        let rows = former.iter().map(|old| old.iter().flat_map(|&old| self.row(old)));
        Self { matrix: Csr::from_rows(self.width(), rows), names: self.names }
    }
}
