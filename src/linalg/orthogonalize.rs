//! Products of tall, narrow matrices, shared among threads by rows.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::reborrow::Reborrow;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use crate::error::Result;
use crate::hash;
use crate::linalg::Scalar;
use crate::linalg::dense::small;

const ROWS: usize = 1024;
/// Columns that are deflated together, which bounds each thread's part of the overlap.
const COLUMNS: usize = 96;

/// AᴴB, of which a `hermitian` one needs only half computed. The parts are added in a fixed order, so the result is
/// repeatable.
pub(crate) fn inner<T: Scalar>(a: MatRef<'_, T>, b: MatRef<'_, T>, hermitian: bool) -> Mat<T> {
    let share = a.nrows().div_ceil(rayon::current_num_threads()).max(ROWS);
    let part = |(a, b): (MatRef<'_, T>, MatRef<'_, T>)| {
        let (mut sum, whole) = (Mat::zeros(a.ncols(), b.ncols()), BlockStructure::Rectangular);
        let wanted = if hermitian { BlockStructure::TriangularLower } else { whole };
        triangular::matmul(&mut sum, wanted, Accum::Replace, a.adjoint(), whole, b, whole, T::ONE, Par::Seq);
        sum
    };
    let parts: Vec<Mat<T>> = a.par_row_chunks(share).zip(b.par_row_chunks(share)).map(part).collect();
    let sum = parts.into_iter().fold(Mat::zeros(a.ncols(), b.ncols()), |sum, part| sum + part);
    Mat::from_fn(a.ncols(), b.ncols(), |i, j| {
        if hermitian && i < j { T::conjugate(sum[(j, i)]) } else { sum[(i, j)] }
    })
}

/// X ← XQ, in place.
pub(super) fn rotate<T: Scalar>(x: MatMut<'_, T>, q: MatRef<'_, T>) {
    x.par_row_chunks_mut(ROWS / 4).for_each_init(
        || Mat::zeros(q.nrows(), ROWS / 4),
        |old, x| {
            let mut old = old.get_mut(.., ..x.nrows());
            old.copy_from(x.rb().transpose());
            matmul(x.transpose_mut(), Accum::Replace, q.transpose(), old, T::ONE, Par::Seq);
        },
    );
}

/// X ← X − V·VᴴX, for each orthonormal V.
pub(super) fn deflate<T: Scalar>(mut x: MatMut<'_, T>, found: &[MatRef<'_, T>]) {
    for v in found.iter().filter(|v| v.ncols() > 0) {
        for first in (0..x.ncols()).step_by(COLUMNS) {
            let columns = first..x.ncols().min(first + COLUMNS);
            let x = x.as_mut().get_mut(.., columns);
            let overlap = inner(*v, x.rb(), false);
            let parts = x.par_row_chunks_mut(ROWS).zip(v.par_row_chunks(ROWS));
            parts.for_each(|(x, v)| matmul(x, Accum::Add, v, &overlap, -T::ONE, Par::Seq));
        }
    }
}

/// A W for which XW is orthonormal, from the eigenvectors of the Gram matrix (Stathopoulos and Wu, 2002). Unlike a
/// Cholesky factor, they exist however dependent the columns are. The flag says whether W is right to rounding.
pub(super) fn whitening<T: Scalar>(x: MatRef<'_, T>) -> Result<(Mat<T>, bool)> {
    let (m, gram) = (x.ncols(), inner(x, x, true));
    let lengths: Vec<f64> = (0..m).map(|j| gram[(j, j)].re().sqrt()).collect();
    let pairs = small(Mat::from_fn(m, m, |i, j| gram[(i, j)].over(lengths[i] * lengths[j])).as_ref())?;
    let root = |j: usize| pairs.values[j].max(m as f64 * f64::EPSILON).sqrt();
    // The errors are ε over the least eigenvalue, or over what deflation left of a column.
    let sound = pairs.values[0] > 0.05 && lengths.iter().all(|length| (0.5..2.0).contains(length));
    Ok((Mat::from_fn(m, m, |i, j| pairs.vectors[(i, j)].over(lengths[i] * root(j))), sound))
}

/// Makes X orthogonal to what is `found`, and so nearly orthonormal that the W which it returns does the rest. Its
/// columns must come with a length near 1, by which it tells how much they have lost.
pub(super) fn orthonormalize<T: Scalar>(mut x: MatMut<'_, T>, found: &[MatRef<'_, T>]) -> Result<Mat<T>> {
    let mut rounds = 0;
    loop {
        deflate(x.as_mut(), found);
        let (w, sound) = whitening(x.rb())?;
        if sound || rounds == 4 {
            return Ok(w);
        }
        rotate(x.as_mut(), w.as_ref());
        rounds += 1;
    }
}

/// An entry of random columns whose length is about 1.
pub(super) fn random<T: Scalar>(n: usize, i: usize, j: usize) -> T {
    T::from((3.0 / n as f64).sqrt() * hash::noise(1, i, j))
}
