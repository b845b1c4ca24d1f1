//! The reduction of a large sparse matrix by Lanczos' recurrence, βₖqₖ₊₁ = Aqₖ − αₖqₖ − βₖ₋₁qₖ₋₁.
//!
//! A step is only a sparse product. But rounding makes the vectors q lose their orthogonality, by a factor in each step, and
//! restoring it reads all of them. So the loss is estimated from `sketches`, and repaired for many vectors at once.
//!
//! - `tridiagonal` makes T and an orthonormal W, for eigenvectors. It multiplies by a `sliced` matrix.
//! - `banded` runs on blocks and makes only a band, for eigenvalues alone.
//! - `complete` finishes either once the recurrence ends, which it does early if eigenvalues repeat.
//! - `orthogonal` has the steps of Gram–Schmidt that they share, and `narrow_product` their kernel.

mod banded;
mod complete;
mod narrow_product;
mod orthogonal;
mod sketches;
mod sliced;
mod tridiagonal;

pub(super) use banded::band;
pub(super) use tridiagonal::reduction;

use crate::linalg::{Scalar, SparseMatrix};

/// On a smaller matrix Householder's reduction is as fast. A judgement: at twice this size it takes three times as long as Lanczos'.
const MIN_SIZE: usize = 100;
/// At most one entry in this many may be nonzero, so that a sparse product costs little beside a dense one. A judgement.
const MIN_SPARSITY: usize = 8;
/// The streams of [`noise`](crate::hash::noise) for the first vectors, for the sketches' weights, and for completing a basis.
const START_STREAM: u64 = 2;
const SKETCH_STREAM: u64 = 3;
const COMPLETION_STREAM: u64 = 4;

/// Whether the matrix is large and sparse enough for the recurrence to be tried.
pub(super) fn is_worth_trying<T: Scalar>(matrix: &SparseMatrix<T>) -> bool {
    matrix.size() >= MIN_SIZE && MIN_SPARSITY * matrix.nonzeros() <= matrix.size().pow(2)
}
