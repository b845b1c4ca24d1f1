//! What the partial eigensolver is asked for, and what that takes.

use faer::Mat;

use crate::linalg::operator::LinearOperator;
use crate::linalg::recurrence::PANEL;
use crate::linalg::scalar::Scalar;
use crate::linalg::sparse::order::Permutation;

/// The residual that rounding alone leaves, with a norm near 1 and short rows.
pub(super) const ROUNDING_RESIDUAL: f64 = 24.0 * f64::EPSILON;
/// The residual must also be this small beside the last eigenvalue. An eigenvalue is off by about the squared residual
/// over the gap, so a tiny one then has some twelve digits too.
const RESIDUAL_OVER_EIGENVALUE: f64 = 1e-6;
/// The name under which progress is reported.
pub(super) const STAGE: &str = "finding the lowest frequencies";

/// The lowest pairs of an operator B whose norm is near 1.
pub(crate) struct Request<'a, T> {
    pub operator: &'a dyn LinearOperator<T>,
    /// No eigenvalue is above this. It may be tighter than the operator's own bound.
    pub bound: f64,
    /// A unit vector that B is known to map to 0. It comes first in the answer, and is not counted.
    pub null: Option<&'a [f64]>,
    pub count: usize,
    /// The largest residual ‖Bx − θx‖ allowed.
    pub tolerance: f64,
    /// Eigenvalues this close count as one repeated eigenvalue.
    pub cluster_width: f64,
}

impl<T: Scalar> Request<'_, T> {
    /// The residual to reach, if the last wanted eigenvalue is about `last_value`.
    pub(super) fn target_residual(&self, last_value: f64) -> f64 {
        self.tolerance.min(RESIDUAL_OVER_EIGENVALUE * last_value).max(ROUNDING_RESIDUAL)
    }

    /// The null vector as a matrix of one column, or of none. Its rows are in this `order`, if one is given.
    pub(super) fn null_space(&self, order: Option<&Permutation>) -> Mat<T> {
        let node_at = |row: usize| order.map_or(row, |order| order.node(row));
        match self.null {
            Some(null) => Mat::from_fn(null.len(), 1, |i, _| T::from(null[node_at(i)])),
            None => Mat::zeros(self.operator.size(), 0),
        }
    }
}

/// The columns that are iterated to find `count` pairs.
///
/// The extra ones are *guard vectors*. Convergence depends on the gap between the last wanted eigenvalue and the first
/// one outside the block, and they widen it. There are a third more, and at least six, rounded up to whole cache lines.
pub(super) fn block_width(count: usize) -> usize {
    (count + count / 3 + 6).next_multiple_of(8)
}

/// Whether all pairs of a matrix of this `size` cost less than iterating for `count`. They do if it is tiny, or if the
/// block would be more than a sixth of it, where each Rayleigh–Ritz step is nearly a dense problem itself.
pub(crate) fn prefers_dense(size: usize, count: usize) -> bool {
    const TINY: usize = 200;
    size <= TINY + 6 * block_width(count)
}

/// The most bytes that finding `count` pairs takes, for a matrix of `size` rows and so many `entries`.
pub(crate) fn peak_bytes<T: Scalar>(size: usize, entries: usize, count: usize) -> f64 {
    /// The matrix's column index, and the index and the value of its copy in single precision.
    const EXTRA_BYTES_PER_ENTRY: f64 = 12.0;

    let width = block_width(count);
    let vectors_and_residuals = 2 * width;
    // Three blocks in single precision and two panels, or else the five panels of a filter with a factor.
    let filter_columns = (3 * width / 2 + 2 * PANEL).max(5 * PANEL);
    let numbers = size as f64 * (vectors_and_residuals + filter_columns) as f64 + entries as f64;
    numbers * size_of::<T>() as f64 + EXTRA_BYTES_PER_ENTRY * entries as f64
}
