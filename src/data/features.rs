//! The numbers that describe each node.

use faer::{Mat, MatRef};

use crate::error::{Error, Result};
use crate::linalg::Csr;

/// A row per node and a column per feature. Zeros are not stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    pub(crate) matrix: Csr<f64>,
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
        let (mut matrix, mut entries) = (Csr::new(width), Vec::new());
        for (i, row) in rows.into_iter().enumerate() {
            entries.clear();
            entries.extend(row.into_iter().filter(|entry| entry.1 != 0.0));
            entries.sort_by_key(|entry| entry.0);
            entries.dedup_by(|later, first| (later.0 == first.0).then(|| first.1 += later.1).is_some());
            if let Some((j, value)) = entries.iter().find(|(j, value)| *j >= width || !value.is_finite()) {
                return Err(Error::Invalid(format!("row {i} of {width} features has {value} in column {j}")));
            }
            matrix.push_row(entries.iter().copied().filter(|entry| entry.1 != 0.0));
        }
        Ok(Self { matrix, names: Vec::new() })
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

    /// The same matrix with its zeros written out.
    pub fn to_dense(&self) -> Mat<f64> {
        let mut dense = Mat::zeros(self.height(), self.width());
        (0..self.height()).for_each(|i| self.row(i).for_each(|(j, value)| dense[(i, j)] = value));
        dense
    }

    pub(crate) fn transposed(&self) -> Self {
        let mut columns = vec![Vec::new(); self.width()];
        (0..self.height()).for_each(|i| self.row(i).for_each(|(j, value)| columns[j].push((i, value))));
        Self { matrix: Csr::from_rows(self.height(), columns), names: Vec::new() }
    }

    pub(crate) fn rearranged(self, former: &[Option<usize>]) -> Self {
        let rows = former.iter().map(|old| old.iter().flat_map(|&old| self.row(old)));
        Self { matrix: Csr::from_rows(self.width(), rows), names: self.names }
    }
}
