//! What the partial eigensolver is asked for, and what that takes.

use faer::Mat;

use crate::linalg::operator::LinearOperator;
use crate::linalg::recurrence::PANEL;
use crate::linalg::scalar::Scalar;
use crate::linalg::sparse::order::Permutation;

/// The residual that rounding alone leaves, with a norm near 1 and short rows: a judgement of a dozen or two roundings
/// in a product and a rotation.
pub(super) const ROUNDING_RESIDUAL: f64 = 24.0 * f64::EPSILON;
/// The residual must also be this small beside the last eigenvalue. An eigenvalue is off by about the squared residual
/// over the gap, so a tiny one then has some twelve digits too.
const RESIDUAL_OVER_EIGENVALUE: f64 = 1e-6;
/// How many more pairs than half again as many as were asked for may be found, to complete a multiple eigenvalue. It
/// bounds the time and the memory on a graph with a huge eigenspace.
const MAX_EXTRA_PAIRS: usize = 64;
/// σ in B + σI, which is factored. It should be as small as rounding allows. The next is tried if the factor breaks down.
pub(super) const SHIFTS: [f64; 3] = [1e-13, 1e-11, 1e-9];
/// The name under which progress is reported.
pub(super) const STAGE: &str = "finding the lowest frequencies";

/// The lowest pairs of an operator B whose norm is near 1.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a, T> {
    pub operator: &'a dyn LinearOperator<T>,
    /// No eigenvalue is above this. It may be tighter than the operator's own bound.
    pub bound: f64,
    /// A unit vector that B is known to map to 0. It comes first in the answer, and is not counted.
    pub null: Option<&'a [f64]>,
    /// Where there is none, a positive vector that B maps to little, if one is known. It only speeds up multigrid.
    pub smooth: Option<&'a [f64]>,
    pub count: usize,
    /// The largest residual ‖Bx − θx‖ allowed.
    pub tolerance: f64,
    /// Eigenvalues this close count as one repeated eigenvalue.
    pub cluster_width: f64,
    /// As [`fineness`] gives it, or 1.
    pub fineness: f64,
}

impl<T: Scalar> Request<'_, T> {
    /// The residual to reach, if the last wanted eigenvalue is about `last_value`.
    pub(super) fn target_residual(&self, last_value: f64) -> f64 {
        self.tolerance.min(RESIDUAL_OVER_EIGENVALUE * last_value).max(self.fineness * ROUNDING_RESIDUAL)
    }

    /// The same request for a method that rounds relative to the norm.
    pub(super) fn coarse(&self) -> Self {
        Self { cluster_width: self.cluster_width / self.fineness, fineness: 1.0, ..*self }
    }

    /// The most pairs that are looked for.
    pub(super) fn max_pairs(&self) -> usize {
        self.count + self.count / 2 + MAX_EXTRA_PAIRS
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

/// How much finer than its `bound` the lowest eigenvalues of a matrix with this `diagonal` can be resolved, up to 1.
///
/// A few huge rows, such as a penalty on a boundary or a mesh's tiny triangles, set the bound and hardly touch the lowest
/// pairs. A factor rounds each row relative to its own size, so it resolves those as if the rows were not there. The harmonic
/// mean overlooks them too.
pub(crate) fn fineness(diagonal: impl Iterator<Item = f64>, bound: f64) -> f64 {
    /// A bound within this many times the harmonic mean is ordinary. A judgement.
    const ORDINARY_SPREAD: f64 = 1e4;
    /// The squares of an inverse's entries must stay in range.
    const MIN_FINENESS: f64 = 1e-100;
    let inverses = diagonal.filter(|&entry| entry > 0.0).map(|entry| bound / entry);
    let (count, sum) = inverses.fold((0.0, 0.0), |(count, sum), inverse| (count + 1.0, sum + inverse));
    if count == 0.0 { 1.0 } else { (ORDINARY_SPREAD * count / sum).clamp(MIN_FINENESS, 1.0) }
}

/// The columns that are iterated to find `count` pairs.
///
/// The extra ones are *guard vectors*. Convergence depends on the gap between the last wanted eigenvalue and the first
/// one outside the block, and they widen it. By judgement there are a third of `count` plus six, and the total is
/// rounded up to the eight numbers of a cache line.
pub(super) fn block_width(count: usize) -> usize {
    (count + count / 3 + 6).next_multiple_of(8)
}

/// Whether all pairs of a matrix of this `size` cost less than iterating for `count`.
pub(crate) fn prefers_dense(size: usize, count: usize) -> bool {
    /// All pairs of this many rows take a few milliseconds. Both figures are judgements.
    const FREE_ROWS: usize = 200;
    /// With fewer further rows than this for each column, every Rayleigh–Ritz step is nearly a dense problem itself.
    const ROWS_PER_COLUMN: usize = 6;
    size <= FREE_ROWS + ROWS_PER_COLUMN * block_width(count)
}

/// The most bytes that finding `count` pairs takes, for a matrix of `size` rows and so many `entries`.
pub(crate) fn peak_bytes<T: Scalar>(size: usize, entries: usize, count: usize) -> f64 {
    /// Four bytes each: the column index, and the index and the value in the matrix's single-precision copy.
    const EXTRA_BYTES_PER_ENTRY: f64 = 12.0;

    let width = block_width(count);
    let vectors_and_residuals = 2 * width;
    // The Chebyshev filter takes three blocks of half the size, and two panels of `PANEL` columns. With a Cholesky
    // factor it takes five panels instead.
    let filter_columns = (3 * width / 2 + 2 * PANEL).max(5 * PANEL);
    let numbers = size as f64 * (vectors_and_residuals + filter_columns) as f64 + entries as f64;
    numbers * size_of::<T>() as f64 + EXTRA_BYTES_PER_ENTRY * entries as f64
}
