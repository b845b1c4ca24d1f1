//! The tridiagonal form of a large sparse matrix without its basis W, made nearly all by Lanczos' recurrence.
//!
//! The QR factorisation that [`start`](super::start) uses to find the trailing matrix costs too much when W is not
//! wanted. Here the basis is completed by orthogonalising random vectors, which is cheap only if few are missing.

use faer::MatMut;
use faer::reborrow::ReborrowMut;

use super::Tridiagonal;
use super::householder::Reduction;
use super::lanczos::{Checkpoint, Lanczos};
use super::progress::{Progress, unreported};
use super::start::trailing_matrix;
use crate::error::Result;
use crate::linalg::orthogonalize::{orthonormalize, random, rotate};
use crate::linalg::{Scalar, SparseMatrix};

/// The recurrence may leave at most one row in this many to the trailing matrix. The value is a judgement.
const ROWS_PER_TRAILING_ROW: usize = 8;
/// The shortest interval between reorthogonalisations at which the recurrence is judged to beat the reduction in two
/// stages, at the start and at the end. The interval shrinks on the way, so more is asked at the start.
const MIN_FIRST_INTERVAL: f64 = 7.0;
const MIN_LAST_INTERVAL: f64 = 3.0;

/// T, or `None` if the recurrence ends too early.
pub(super) fn tridiagonal<T: Scalar>(
    matrix: &SparseMatrix<T>,
    null: Option<&[f64]>,
    progress: Progress<'_>,
) -> Result<Option<Tridiagonal>> {
    let Lanczos { mut tridiagonal, mut vectors } =
        Lanczos::run(matrix, null, &|Checkpoint { done, interval }| {
            progress(done * done)?;
            Ok(interval > MIN_LAST_INTERVAL + (MIN_FIRST_INTERVAL - MIN_LAST_INTERVAL) * (1.0 - done))
        })?;
    let n = matrix.size();
    let k = tridiagonal.size();
    if ROWS_PER_TRAILING_ROW * (n - k) > n {
        return Ok(None);
    }
    complete_basis(vectors.get_mut(..n, ..), k + 1)?;
    let rest = Reduction::new(trailing_matrix(matrix, vectors.get(..n, k..)), &unreported)?;
    tridiagonal.extend(rest.tridiagonal);
    Ok(Some(tridiagonal))
}

/// Fills the columns after the first `known` ones with orthonormal vectors that are orthogonal to those.
fn complete_basis<T: Scalar>(basis: MatMut<'_, T>, known: usize) -> Result<()> {
    let n = basis.nrows();
    let (known, mut missing) = basis.split_at_col_mut(known);
    if missing.ncols() == 0 {
        return Ok(());
    }
    for j in 0..missing.ncols() {
        for i in 0..n {
            missing[(i, j)] = random(n, i, j);
        }
    }
    let whitening = orthonormalize(missing.rb_mut(), &[known.as_ref()])?;
    rotate(missing, whitening.as_ref());
    Ok(())
}
