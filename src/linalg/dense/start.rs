//! The reduction of a large sparse matrix, begun by Lanczos' recurrence and finished by Householder reflections.
//!
//! 1. The recurrence makes k rows of T and the vectors q₀…qₖ, for as long as that is the cheaper way.
//! 2. A QR factorisation of those vectors gives a unitary W, whose first k + 1 columns are the q made exactly
//!    orthonormal.
//! 3. The columns of W from k on, C, span what is left. The *trailing matrix* CᴴAC is formed.
//! 4. Householder's reduction makes the other rows of T from it. That leaves its first basis vector, qₖ, in place, so
//!    the two parts of T join up.

use faer::linalg::matmul::matmul;
use faer::reborrow::ReborrowMut;
use faer::{Accum, MatRef, Par};
use rayon::prelude::*;

use super::householder::{Hermitian, Reduction, Unitary};
use super::lanczos::{Checkpoint, Lanczos};
use super::progress::{Progress, stage};
use crate::error::Result;
use crate::linalg::{Scalar, SparseMatrix};

/// A smaller matrix stays in the cache, where Householder's reduction is fast. At this size its lower triangle takes
/// 3 MB. The value is a judgement.
const MIN_SIZE: usize = 900;
/// At most one entry in this many may be nonzero, so that a sparse product costs little beside a dense one. The value
/// is a judgement.
const MIN_SPARSITY: usize = 64;
/// The recurrence must make at least one row in this many. By judgement, fewer do not repay steps 2 and 3.
const ROWS_PER_LANCZOS_ROW: usize = 6;
/// Columns of the trailing matrix that a thread makes at a time: enough for an efficient matrix product, and few enough
/// that little is computed above the diagonal.
const STRIP: usize = 128;

/// Whether the matrix is large and sparse enough for Lanczos' recurrence to be tried.
pub(super) fn is_worth_trying<T: Scalar>(matrix: &SparseMatrix<T>) -> bool {
    matrix.size() >= MIN_SIZE && MIN_SPARSITY * matrix.nonzeros() <= matrix.size().pow(2)
}

/// Whether a Lanczos step still reads less memory than a Householder step would, which is what bounds both.
pub(super) fn lanczos_is_cheaper(Checkpoint { done, interval }: Checkpoint) -> bool {
    // Both are in units of n² entries. A reorthogonalisation reads all vectors so far, once in `interval` steps.
    let lanczos_reads = done / interval;
    // A Householder step reads the lower triangle of the trailing matrix.
    let householder_reads = (1.0 - done).powi(2) / 2.0;
    lanczos_reads < householder_reads
}

/// The whole reduction, or `None` if the recurrence ends too early to help.
pub(super) fn reduction<T: Scalar>(
    matrix: &SparseMatrix<T>,
    null: Option<&[f64]>,
    progress: Progress<'_>,
) -> Result<Option<Reduction<T>>> {
    // The spans of the progress are rough guesses at each step's share of the time.
    let recurrence_progress = stage(progress, 0.0..0.2);
    let Lanczos { mut tridiagonal, mut vectors } = Lanczos::run(matrix, null, &|checkpoint| {
        recurrence_progress(checkpoint.done)?;
        Ok(lanczos_is_cheaper(checkpoint))
    })?;
    let n = matrix.size();
    let k = tridiagonal.size();
    if ROWS_PER_LANCZOS_ROW * k < n {
        return Ok(None);
    }

    let mut basis = Unitary::from_columns(vectors.get_mut(..n, ..k + 1), &stage(progress, 0.2..0.6))?;

    // C is W times the last columns of the identity. It takes the place of qₖ and of the zero columns after it.
    let mut complement = vectors.get_mut(..n, k..);
    complement.rb_mut().col_mut(0).fill(T::ZERO);
    for i in k..n {
        complement[(i, i - k)] = T::ONE;
    }
    basis.apply_reflections(complement.rb_mut(), &stage(progress, 0.6..0.8))?;
    let trailing = trailing_matrix(matrix, complement.as_ref());
    drop(vectors);

    let rest = Reduction::new(trailing, &stage(progress, 0.8..1.0))?;
    tridiagonal.extend(rest.tridiagonal);
    basis.extend(rest.basis);
    Ok(Some(Reduction { tridiagonal, basis }))
}

/// CᴴAC. Each strip of its columns is computed from the diagonal down.
pub(super) fn trailing_matrix<T: Scalar>(matrix: &SparseMatrix<T>, c: MatRef<'_, T>) -> Hermitian<T> {
    let size = c.ncols();
    let mut result = Hermitian::zeros(size);
    let strips =
        result.entries.get_mut(..size, ..size).par_col_chunks_mut(STRIP).zip(c.par_col_chunks(STRIP));
    strips.enumerate().with_max_len(1).for_each(|(index, (strip, c_strip))| {
        let first = index * STRIP;
        let lower_part = strip.get_mut(first.., ..);
        matmul(
            lower_part,
            Accum::Replace,
            c.get(.., first..).adjoint(),
            matrix.times(c_strip),
            T::ONE,
            Par::Seq,
        );
    });
    result.mirror_tiles(0);
    result
}
