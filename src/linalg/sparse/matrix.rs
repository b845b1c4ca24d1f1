//! The square sparse matrix that users get and give.

use faer::Mat;

use super::csr::{Csr, ListRow, add_up_repeats, compress_rows};
use super::pattern::Pattern;
use crate::error::{Error, Result};
use crate::linalg::pages::tabulate;
use crate::linalg::scalar::Scalar;

/// Gets a row's index, and lists its entries as (column, value).
type FillRow<'a, T> = &'a mut dyn FnMut(usize, &mut Vec<(usize, T)>);

/// A square matrix that stores only its nonzero entries, row by row in column order. Cloning is cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseMatrix<T = f64>(Csr<T>);

impl<T: Scalar> SparseMatrix<T> {
    /// The matrix with these compressed rows, which SciPy calls `indptr`, `indices` and `data`.
    ///
    /// A row's columns may come in any order. Entries at the same place are added up, and zeros are left out.
    ///
    /// ```
    /// use spectral_gcn::SparseMatrix;
    ///
    /// let matrix = SparseMatrix::from_csr(&[0, 2, 3], &[0, 1, 0], &[2.0, -1.0, -1.0])?;
    /// assert_eq!((matrix.size(), matrix.get(0, 1), matrix.get(1, 1)), (2, -1.0, 0.0));
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn from_csr(offsets: &[usize], columns: &[usize], values: &[T]) -> Result<Self> {
        check_csr(offsets, columns, values.len())?;
        let matrix = Self::from_rows(offsets.len() - 1, |i, row| {
            row.extend((offsets[i]..offsets[i + 1]).map(|at| (columns[at], values[at])));
            add_up_repeats(row);
        });
        let not_finite = matrix.entries().find(|(_, _, value)| !value.modulus().is_finite());
        match not_finite {
            Some((i, j, _)) => Err(Error::Invalid(format!("the entry ({i}, {j}) is NaN or infinite"))),
            None => Ok(matrix),
        }
    }

    /// The matrix with these `entries` on its diagonal.
    pub fn diagonal(entries: &[T]) -> Self {
        Self::from_rows(entries.len(), |i, row| row.push((i, entries[i])))
    }

    /// Takes compressed rows whose columns ascend. `values` may be one real value for all entries.
    pub(crate) fn from_parts(offsets: Vec<usize>, columns: Vec<u32>, values: Vec<T>) -> Self {
        let pattern = Pattern::square_and_sorted(offsets, columns);
        let first = values.first().copied().unwrap_or(T::ONE);
        if first.im() == 0.0 && values.iter().all(|&value| value == first) {
            Self(Csr::with_shared_value(pattern, first))
        } else {
            Self(Csr::with_values(pattern, values))
        }
    }

    /// Takes a square matrix, if its columns ascend in each row.
    pub(crate) fn from_sorted(matrix: Csr<T>) -> Option<Self> {
        matrix.pattern().is_sorted().then_some(Self(matrix))
    }

    /// Builds each row by a callback, which lists its entries as (column, value), once each and in any order.
    pub(crate) fn from_rows(size: usize, mut fill: impl FnMut(usize, &mut Vec<(usize, T)>)) -> Self {
        Self::from_rows_dyn(size, &mut fill)
    }

    /// The same on all threads.
    pub(crate) fn par_from_rows(size: usize, list: &ListRow<'_, T>) -> Self {
        let (offsets, columns, values) = compress_rows(size, &|i, row| {
            list(i, row);
            row.retain(|&(_, value)| value != T::ZERO);
            row.sort_unstable_by_key(|&(column, _)| column);
        });
        Self::from_parts(offsets, columns, values)
    }

    /// The body of [`Self::from_rows`], compiled once and not for each callback.
    fn from_rows_dyn(size: usize, fill: FillRow<'_, T>) -> Self {
        let mut offsets = vec![0];
        let mut columns = Vec::new();
        let mut values = Vec::new();
        let mut row = Vec::new();
        for i in 0..size {
            fill(i, &mut row);
            row.sort_by_key(|&(column, _)| column);
            for (column, value) in row.drain(..).filter(|&(_, value)| value != T::ZERO) {
                columns.push(column as u32);
                values.push(value);
            }
            offsets.push(columns.len());
        }
        Self::from_parts(offsets, columns, values)
    }

    /// The number of rows, which is also the number of columns.
    pub fn size(&self) -> usize {
        self.0.height()
    }

    /// The number of nonzero entries.
    pub fn nonzeros(&self) -> usize {
        self.pattern().columns().len()
    }

    /// The nonzero entries of row `i` as (column, value), by ascending column.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn row(&self, i: usize) -> impl ExactSizeIterator<Item = (usize, T)> + Clone + '_ {
        self.0.row(i)
    }

    /// All nonzero entries as (row, column, value).
    pub fn entries(&self) -> impl Iterator<Item = (usize, usize, T)> + '_ {
        (0..self.size()).flat_map(|i| self.row(i).map(move |(j, value)| (i, j, value)))
    }

    /// The entry in row `i` and column `j`.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn get(&self, i: usize, j: usize) -> T {
        match self.columns(i).binary_search_by_key(&j, |&column| column as usize) {
            Ok(place) => {
                self.uniform().unwrap_or_else(|| self.values()[self.pattern().span(i).start + place])
            }
            Err(_) => T::ZERO,
        }
    }

    /// The same matrix with its zeros written out, in n² numbers.
    pub fn to_dense(&self) -> Mat<T> {
        let mut dense = Mat::zeros(self.size(), self.size());
        for (i, j, value) in self.entries() {
            dense[(i, j)] = value;
        }
        dense
    }

    /// The matrix times a real `factor` that is not 0.
    pub(crate) fn scaled(&self, factor: f64) -> Self {
        Self(self.0.map_values(|value| value.times(factor)))
    }

    pub(crate) fn csr(&self) -> &Csr<T> {
        &self.0
    }

    pub(crate) fn pattern(&self) -> &Pattern {
        self.0.pattern()
    }

    /// The columns of the entries in row `i`.
    pub(crate) fn columns(&self, i: usize) -> &[u32] {
        self.pattern().row(i)
    }

    /// The stored values, which are only one if all entries share it.
    pub(crate) fn values(&self) -> &[T] {
        self.0.values()
    }

    /// The real value that all entries share, if they do.
    pub(crate) fn uniform(&self) -> Option<T> {
        self.0.shared_value()
    }

    /// The transpose, by a counting sort of the entries by column.
    pub(crate) fn transpose(&self) -> Self {
        let mut offsets = vec![0; self.size() + 1];
        for &j in self.pattern().columns() {
            offsets[j as usize + 1] += 1;
        }
        for j in 0..self.size() {
            offsets[j + 1] += offsets[j];
        }
        let has_values = self.uniform().is_none();
        let mut next_free = offsets.clone();
        let mut columns = vec![0; self.nonzeros()];
        let mut values = self.values().to_vec();
        for (i, j, value) in self.entries() {
            columns[next_free[j]] = i as u32;
            if has_values {
                values[next_free[j]] = value;
            }
            next_free[j] += 1;
        }
        Self::from_parts(offsets, columns, values)
    }

    /// A matrix that is Hermitian to rounding, with a mirror for each entry that lacks one. Factors rely on that.
    pub(crate) fn with_symmetric_pattern(self) -> Self {
        let is_mirrored = |i: usize| {
            self.columns(i).iter().all(|&j| self.columns(j as usize).binary_search(&(i as u32)).is_ok())
        };
        if tabulate(self.size(), is_mirrored).contains(&false) {
            return self.with_transpose(|there, back| (there + back.conjugate()).times(0.5));
        }
        self
    }

    /// The matrix whose entry (i, j) is `combine(M[i][j], M[j][i])`, for a `combine` that gives 0 for two zeros.
    pub(crate) fn with_transpose<U: Scalar>(&self, mut combine: impl FnMut(T, T) -> U) -> SparseMatrix<U> {
        let transpose = self.transpose();
        SparseMatrix::from_rows(self.size(), |i, row| {
            row.extend(self.row(i).map(|(j, there)| (j, combine(there, transpose.get(i, j)))));
            let only_back = transpose.row(i).filter(|&(j, _)| self.get(i, j) == T::ZERO);
            row.extend(only_back.map(|(j, back)| (j, combine(T::ZERO, back))));
        })
    }
}

/// Refuses arrays that are not the compressed rows of a square matrix.
fn check_csr(offsets: &[usize], columns: &[usize], value_count: usize) -> Result<()> {
    let entries = columns.len();
    if value_count != entries {
        return Err(Error::Invalid(format!("there are {value_count} values for {entries} columns")));
    }
    if offsets.first() != Some(&0) || offsets.last() != Some(&entries) || !offsets.is_sorted() {
        return Err(Error::Invalid(format!(
            "the rows' offsets must ascend from 0 to the number of entries, which is {entries}"
        )));
    }
    let size = offsets.len() - 1;
    if u32::try_from(size).is_err() {
        return Err(Error::Invalid(format!("{size} rows are past the limit of {}", u32::MAX)));
    }
    match columns.iter().find(|&&column| column >= size) {
        Some(column) => {
            Err(Error::Invalid(format!("column {column} is outside a square matrix of {size} rows")))
        }
        None => Ok(()),
    }
}
