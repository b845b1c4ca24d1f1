//! What the recurrence has left: an orthonormal basis C of the rest of the space, and the *trailing matrix* CᴴAC.

use faer::linalg::matmul::matmul;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::COMPLETION_STREAM;
use super::orthogonal::{cholesky_qr, project_out};
use crate::error::{Error, Result};
use crate::hash::noise;
use crate::linalg::dense::householder::Hermitian;
use crate::linalg::dense::progress::Progress;
use crate::linalg::{Scalar, SparseMatrix};

/// The vectors that are added at once: enough for an efficient matrix product.
const BLOCK: usize = 32;
/// A random vector's part outside the basis is shorter than this with a probability of about 10⁻⁷.
const LEAST_LENGTH: f64 = 1e-7;
/// Columns of the trailing matrix that a thread makes at a time: enough for an efficient matrix product, and few enough
/// that little is computed above the diagonal.
const STRIP: usize = 64;

/// Fills the padded `basis` after its `known` columns with orthonormal vectors that are orthogonal to those.
///
/// They are random ones with the others projected out. If r of the n dimensions are left, that magnifies errors by √(n/r). So it is
/// repeated where that is over `max_magnification`. The columns from `recent` on are projected out last, which leaves only rounding along them.
pub(super) fn complete_basis<T: Scalar>(
    mut basis: MatMut<'_, T>,
    recent: usize,
    known: usize,
    max_magnification: f64,
    progress: Progress<'_>,
) -> Result<()> {
    let n = basis.ncols();
    for first in (known..n).step_by(BLOCK) {
        let end = n.min(first + BLOCK);
        let (before, mut block) = basis.rb_mut().get_mut(.., ..end).split_at_col_mut(first);
        for j in 0..block.ncols() {
            for i in 0..n {
                block[(i, j)] = T::from(noise(COMPLETION_STREAM, i, first + j));
            }
        }
        let (older, newer) = before.rb().split_at_col(recent);
        let needs_repeating = n as f64 > max_magnification.powi(2) * (n - end) as f64;
        for is_first in [true, false] {
            if is_first || needs_repeating {
                project_out(older, block.rb_mut());
                project_out(newer, block.rb_mut());
            }
            if cholesky_qr(block.rb_mut(), LEAST_LENGTH).ncols() < block.ncols() {
                return Err(Error::Numerical("the dense eigensolver could not complete its basis".into()));
            }
        }
        progress((end - known) as f64 / (n - known) as f64)?;
    }
    Ok(())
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
