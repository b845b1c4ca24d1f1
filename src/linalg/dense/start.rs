//! A head start for a sparse matrix: Lanczos' recurrence makes the first rows of T, and reflections reduce only what
//! is left, which is A on the space orthogonal to the q.

use faer::linalg::matmul::matmul;
use faer::reborrow::ReborrowMut;
use faer::{Accum, MatRef, Par};
use rayon::prelude::*;

use super::lanczos::Lanczos;
use super::reduce::Reduction;
use super::symmetric::Hermitian;
use super::unitary::Unitary;
use crate::error::Result;
use crate::linalg::orthogonalize::{orthonormalize, random, rotate};
use crate::linalg::{Scalar, SparseMatrix};

/// Columns of the rest that are made together.
const STRIP: usize = 128;

/// Whether the matrix is too large for the cache, and its product costs little beside a dense one.
pub(super) fn pays<T: Scalar>(matrix: &SparseMatrix<T>) -> bool {
    matrix.size() >= 900 && 64 * matrix.nonzeros() <= matrix.size().pow(2)
}

/// The whole reduction, unless the recurrence ends too early to help.
pub(super) fn reduction<T: Scalar>(
    matrix: &SparseMatrix<T>,
    null: Option<&[f64]>,
    progress: &dyn Fn(f64),
) -> Option<Reduction<T>> {
    // In units of n², a cleaning reads `done`. A step of reflections reads half of the rest.
    let Lanczos { mut diagonal, mut subdiagonal, mut vectors } = Lanczos::new(matrix, null, |done, pace| {
        progress(0.2 * done);
        done / pace < (1.0 - done).powi(2) / 2.0
    });
    let (n, k) = (matrix.size(), diagonal.len());
    if 6 * k < n {
        return None;
    }
    let mut basis = Unitary::from_columns(vectors.get_mut(..n, ..k + 1), &|done| progress(0.2 + 0.4 * done));
    let mut space = vectors.get_mut(..n, k..);
    space.rb_mut().col_mut(0).fill(T::ZERO);
    (k..n).for_each(|i| space[(i, i - k)] = T::ONE);
    basis.reflect(space.rb_mut(), &|done| progress(0.6 + 0.2 * done));
    let rest = restricted(matrix, space.as_ref());
    drop(vectors);
    let rest = Reduction::new(rest, &|done| progress(0.8 + 0.2 * done));
    diagonal.extend(rest.diagonal);
    subdiagonal.extend(rest.subdiagonal);
    basis.extend(rest.basis);
    Some(Reduction { diagonal, subdiagonal, basis })
}

/// T's diagonal and subdiagonal alone. Without W the rest is dear, so the recurrence must go nearly all the way.
pub(super) fn tridiagonal<T: Scalar>(
    matrix: &SparseMatrix<T>,
    null: Option<&[f64]>,
    progress: &dyn Fn(f64),
) -> Result<Option<[Vec<f64>; 2]>> {
    // The pace slackens on the way, so a poor one at the start means that two stages are faster.
    let Lanczos { mut diagonal, mut subdiagonal, mut vectors } = Lanczos::new(matrix, null, |done, pace| {
        progress(done * done);
        pace > 3.0 + 4.0 * (1.0 - done)
    });
    let (n, k) = (matrix.size(), diagonal.len());
    if 8 * (n - k) > n {
        return Ok(None);
    }
    let (known, mut others) = vectors.get_mut(..n, ..).split_at_col_mut(k + 1);
    if others.ncols() > 0 {
        for (j, column) in others.rb_mut().col_iter_mut().enumerate() {
            column.iter_mut().enumerate().for_each(|(i, entry)| *entry = random(n, i, j));
        }
        let last = orthonormalize(others.rb_mut(), &[known.as_ref()])?;
        rotate(others, last.as_ref());
    }
    let rest = Reduction::new(restricted(matrix, vectors.get(..n, k..)), &|_| ());
    diagonal.extend(rest.diagonal);
    subdiagonal.extend(rest.subdiagonal);
    Ok(Some([diagonal, subdiagonal]))
}

/// CᴴAC.
fn restricted<T: Scalar>(matrix: &SparseMatrix<T>, c: MatRef<'_, T>) -> Hermitian<T> {
    let (m, mut result) = (c.ncols(), Hermitian::new(c.ncols(), |_, _| ()));
    let strips = result.entries.get_mut(..m, ..m).par_col_chunks_mut(STRIP).zip(c.par_col_chunks(STRIP));
    strips.enumerate().with_max_len(1).for_each(|(at, (strip, own))| {
        let (below, later) = (strip.get_mut(at * STRIP.., ..), c.get(.., at * STRIP..));
        matmul(below, Accum::Replace, later.adjoint(), matrix.times(own), T::ONE, Par::Seq);
    });
    result.mirror_tiles(0);
    result
}
