//! The numbers that a regression predicts.

use faer::{Mat, MatRef};

use crate::error::{Error, Result, quoted};

/// A row for each example and a named column for each number to predict. NaN marks one that is not known.
#[derive(Clone, Debug)]
pub struct Targets {
    names: Vec<String>,
    values: Mat<f64>,
}

impl Targets {
    /// Takes a name for each column of the `values`. There must be at least one.
    pub fn new(names: impl IntoIterator<Item: Into<String>>, values: Mat<f64>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        if names.is_empty() || names.len() != values.ncols() {
            return Err(Error::Invalid(format!(
                "{} names do not fit {} targets",
                names.len(),
                values.ncols()
            )));
        }
        for (j, name) in names.iter().enumerate() {
            if names[..j].contains(name) {
                return Err(Error::Invalid(format!("two targets are called {}; rename one", quoted(name))));
            }
            if let Some(i) = values.col(j).iter().position(|value| value.is_infinite()) {
                return Err(Error::Invalid(format!("the target {} is infinite in row {i}", quoted(name))));
            }
        }
        Ok(Self { names, values })
    }

    /// The columns' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// A row for each example.
    pub fn values(&self) -> MatRef<'_, f64> {
        self.values.as_ref()
    }

    /// Example `i`'s value of target `j`, if it is known.
    pub(crate) fn get(&self, i: usize, j: usize) -> Option<f64> {
        Some(self.values[(i, j)]).filter(|value| !value.is_nan())
    }

    /// Whether any target of example `i` is known.
    pub(super) fn knows(&self, i: usize) -> bool {
        (0..self.names.len()).any(|j| self.get(i, j).is_some())
    }

    /// Forgets every value that equals the `mark`, and returns whether there was one.
    pub(super) fn forget(&mut self, mark: f64) -> bool {
        let mut found = false;
        for value in self.values.col_iter_mut().flat_map(|column| column.iter_mut()) {
            if *value == mark {
                *value = f64::NAN;
                found = true;
            }
        }
        found
    }

    /// The targets whose row i was row `former[i]`. Those of a new row are not known.
    pub(super) fn rearranged(self, former: &[Option<usize>]) -> Self {
        let value = |i: usize, j| former[i].map_or(f64::NAN, |old| self.values[(old, j)]);
        Self { values: Mat::from_fn(former.len(), self.names.len(), value), names: self.names }
    }
}
