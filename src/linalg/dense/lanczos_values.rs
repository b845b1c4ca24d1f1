//! The tridiagonal form of a large sparse matrix without its basis W, made nearly all by Lanczos' recurrence.
//!
//! The QR factorisation that [`start`](super::start) uses to find the trailing matrix costs too much when W is not
//! wanted. Here the basis is completed by orthogonalising random vectors, which is cheap only if few are missing.
//!
//! A random graph of 5,000 nodes takes 1.8 times as long without it. On citation and collaboration graphs, whose repeated
//! eigenvalues end the recurrence early, it gains nothing.

use faer::MatMut;
use faer::reborrow::{Reborrow, ReborrowMut};

use super::Tridiagonal;
use super::householder::{Reduction, Unitary};
use super::lanczos::{Checkpoint, Lanczos};
use super::progress::{Progress, unreported};
use super::start::trailing_matrix;
use crate::error::Result;
use crate::hash::noise;
use crate::linalg::{Scalar, SparseMatrix, product};

/// The recurrence may leave at most one row in this many to the trailing matrix. The value is a judgement.
const ROWS_PER_TRAILING_ROW: usize = 8;
/// The shortest interval between reorthogonalisations at which the recurrence is judged to beat the reduction in two
/// stages, at the start and at the end. The interval shrinks on the way, so more is asked at the start.
const MIN_FIRST_INTERVAL: f64 = 7.0;
const MIN_LAST_INTERVAL: f64 = 3.0;
/// The known vectors are orthogonal only to about 10⁻⁹, so one projection leaves that much, and a second leaves rounding.
const PROJECTIONS: usize = 2;
/// The stream of [`noise`] for the vectors that complete the basis.
const COMPLETION_STREAM: u64 = 4;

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
            missing[(i, j)] = T::from(noise(COMPLETION_STREAM, i, j));
        }
    }
    for _ in 0..PROJECTIONS {
        let overlap = product::<T>(known.rb().adjoint(), missing.rb());
        missing -= product::<T>(known.rb(), overlap.as_ref());
        // The columns become the first ones of the Q in their QR factorisation.
        let q = Unitary::from_columns(missing.rb_mut(), &unreported)?;
        missing.fill(T::ZERO);
        for j in 0..missing.ncols() {
            missing[(j, j)] = T::ONE;
        }
        q.apply_reflections(missing.rb_mut(), &unreported)?;
    }
    Ok(())
}
