//! The numbers and categories that describe each node.

use faer::{Mat, MatRef};

use super::Labels;
use crate::error::{Error, Result, quoted};
use crate::linalg::Csr;

/// A row per node and a column per feature. Zeros are not stored, and a missing number is NaN.
///
/// A table's columns of text are kept beside the numbers, as [`categories`](Self::categories).
///
/// ```
/// use spectral_gcn::faer::mat;
/// use spectral_gcn::nn::{Features, Labels};
///
/// let features = Features::with_gaps(mat![[31.0], [f64::NAN], [58.0]].as_ref())?
///     .with_names(["age"])?
///     .with_category("city", Labels::new([Some("Oslo"), Some("Lima"), None]))?;
/// assert_eq!((features.width(), features.categories().len()), (1, 1));
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Features {
    pub(crate) matrix: Csr<f64>,
    /// A name for each column of numbers, or none at all.
    names: Vec<String>,
    /// Each column of text, after its name.
    categories: Vec<(String, Labels)>,
}

/// Two gaps are equal, though NaN is not equal to itself.
impl PartialEq for Features {
    fn eq(&self, other: &Self) -> bool {
        let bits = |value: &f64| value.to_bits();
        self.matrix.pattern() == other.matrix.pattern()
            && self.matrix.values().iter().map(bits).eq(other.matrix.values().iter().map(bits))
            && self.names == other.names
            && self.categories == other.categories
    }
}

impl Features {
    /// The entries of a dense matrix.
    pub fn new(values: MatRef<'_, f64>) -> Result<Self> {
        Self::from_rows(values.ncols(), values.row_iter().map(|row| row.iter().copied().enumerate()))
    }

    /// The same, where NaN marks a missing value. It may have no column, if categories are to follow.
    pub fn with_gaps(values: MatRef<'_, f64>) -> Result<Self> {
        Self::from_rows_with_gaps(
            values.ncols(),
            values.row_iter().map(|row| row.iter().copied().enumerate()),
        )
    }

    /// For each node, its (column, value) entries. Those of one column are added up.
    pub fn from_rows(
        width: usize,
        rows: impl IntoIterator<Item: IntoIterator<Item = (usize, f64)>>,
    ) -> Result<Self> {
        if width == 0 {
            return Err(Error::Invalid("there cannot be 0 features".into()));
        }
        let features = Self::from_rows_with_gaps(width, rows)?;
        match features.first_gap() {
            Some((i, j)) => Err(Error::Invalid(format!("row {i} of {width} features has NaN in column {j}"))),
            None => Ok(features),
        }
    }

    /// [`from_rows`](Self::from_rows), where NaN marks a missing value.
    pub(crate) fn from_rows_with_gaps(
        width: usize,
        rows: impl IntoIterator<Item: IntoIterator<Item = (usize, f64)>>,
    ) -> Result<Self> {
        if width > u32::MAX as usize {
            return Err(Error::Invalid(format!("there cannot be {width} features")));
        }
        let mut features = Self { matrix: Csr::new(width), names: Vec::new(), categories: Vec::new() };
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
        for (j, value) in entries.iter_mut() {
            if *j >= width || value.is_infinite() {
                let i = self.height();
                return Err(Error::Invalid(format!("row {i} of {width} features has {value} in column {j}")));
            }
            // There are many NaNs, and hashes and comparisons should see only one.
            if value.is_nan() {
                *value = f64::NAN;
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

    /// The same with one more column, whose values are categories. A model gives each of them a column of 0 and 1.
    pub fn with_category(mut self, name: impl Into<String>, values: Labels) -> Result<Self> {
        let name = name.into();
        if values.len() != self.height() {
            let (given, needed) = (values.len(), self.height());
            return Err(Error::Invalid(format!(
                "the feature {} has {given} rows, and not {needed}",
                quoted(&name)
            )));
        }
        if self.category(&name).is_some() {
            return Err(Error::Invalid(format!("two features are called {}; rename one", quoted(&name))));
        }
        self.categories.push((name, values));
        Ok(self)
    }

    /// The name and the values of each column of categories.
    pub fn categories(&self) -> impl ExactSizeIterator<Item = (&str, &Labels)> {
        self.categories.iter().map(|(name, values)| (name.as_str(), values))
    }

    /// The column of categories of this `name`.
    pub(crate) fn category(&self, name: &str) -> Option<&Labels> {
        self.categories().find(|&(other, _)| other == name).map(|(_, values)| values)
    }

    /// The row and the column of the first missing number.
    fn first_gap(&self) -> Option<(usize, usize)> {
        (0..self.height()).find_map(|i| self.row(i).find(|(_, value)| value.is_nan()).map(|(j, _)| (i, j)))
    }

    /// Whether there is neither a missing number nor a category.
    pub(crate) fn is_plain(&self) -> bool {
        self.categories.is_empty() && !self.matrix.values().iter().any(|value| value.is_nan())
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.matrix.height()
    }

    /// The number of columns of numbers.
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
    pub(crate) fn get(&self, i: usize, j: usize) -> f64 {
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

    /// The transpose of the numbers, whose columns have no names.
    pub(crate) fn transposed(&self) -> Self {
        let mut columns = vec![Vec::new(); self.width()];
        for i in 0..self.height() {
            for (j, value) in self.row(i) {
                columns[j].push((i, value));
            }
        }
        Self { matrix: Csr::from_rows(self.height(), columns), names: Vec::new(), categories: Vec::new() }
    }

    /// The features whose row i was row `former[i]`. A new row is zero, and has no categories.
    pub(crate) fn rearranged(&self, former: &[Option<usize>]) -> Self {
        let rows = former.iter().map(|old| old.iter().flat_map(|&old| self.row(old)));
        let categories = self.categories().map(|(name, values)| (name.to_owned(), values.rearranged(former)));
        Self {
            matrix: Csr::from_rows(self.width(), rows),
            names: self.names.clone(),
            categories: categories.collect(),
        }
    }

    /// The same with the columns of `first` in front. The result has names only if both have.
    pub(crate) fn after(self, first: &Self) -> Self {
        let offset = first.width();
        let shifted = |i| self.row(i).map(move |(j, value)| (offset + j, value));
        let rows = (0..self.height()).map(|i| first.row(i).chain(shifted(i)));
        let matrix = Csr::from_rows(offset + self.width(), rows);
        let names = [first.names(), self.names()].concat();
        let names = if names.len() == matrix.width() { names } else { Vec::new() };
        Self { matrix, names, categories: self.categories }
    }
}
