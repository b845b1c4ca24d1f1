//! Orthogonalisation of tall, narrow matrices, and the products that it needs. Threads share them by rows.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::reborrow::Reborrow;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::Scalar;
use super::dense::small;
use crate::error::Result;
use crate::hash;

/// The rows in one task of a product: by judgement, the fewest that are worth a thread's while.
const ROWS_PER_TASK: usize = 1024;
/// The rows that [`rotate`] copies at a time. They are fewer, so that the copy stays in the cache.
const ROTATED_ROWS: usize = 256;
/// Columns that are deflated together, which bounds the memory of each thread's part of VᴴX.
const DEFLATED_COLUMNS: usize = 96;
/// Whitening leaves an error of ε over the least eigenvalue of the scaled Gram matrix. Above this one, that is 20ε.
const MIN_GRAM_EIGENVALUE: f64 = 0.05;
/// Deflation leaves an error of ε over what remains of a unit column. A length in this range has lost at most a bit.
const NEAR_UNIT_LENGTH: Range<f64> = 0.5..2.0;
/// The most rotations in [`orthonormalize`]. Each divides the condition number by up to 1/√ε, so two suffice for
/// columns that are dependent to rounding, and the others are a margin.
const MAX_ROUNDS: usize = 4;
/// The stream of [`hash::noise`] behind [`random`].
const RANDOM_STREAM: u64 = 1;

/// AᴴB.
pub(crate) fn inner<T: Scalar>(a: MatRef<'_, T>, b: MatRef<'_, T>) -> Mat<T> {
    part_of_inner(a, b, BlockStructure::Rectangular)
}

/// AᴴB where that is known to be Hermitian, so that only its lower half needs computing.
pub(super) fn hermitian_inner<T: Scalar>(a: MatRef<'_, T>, b: MatRef<'_, T>) -> Mat<T> {
    let mut product = part_of_inner(a, b, BlockStructure::TriangularLower);
    for j in 0..product.ncols() {
        for i in 0..j {
            product[(i, j)] = T::conjugate(product[(j, i)]);
        }
    }
    product
}

/// The `computed` part of AᴴB. The threads' shares are added in a fixed order, so the result is repeatable for
/// a given number of threads.
fn part_of_inner<T: Scalar>(a: MatRef<'_, T>, b: MatRef<'_, T>, computed: BlockStructure) -> Mat<T> {
    let rows_per_thread = a.nrows().div_ceil(rayon::current_num_threads()).max(ROWS_PER_TASK);
    let whole = BlockStructure::Rectangular;
    let partial_product = |(a, b): (MatRef<'_, T>, MatRef<'_, T>)| {
        let mut part = Mat::zeros(a.ncols(), b.ncols());
        triangular::matmul(
            &mut part,
            computed,
            Accum::Replace,
            a.adjoint(),
            whole,
            b,
            whole,
            T::ONE,
            Par::Seq,
        );
        part
    };
    let row_chunks = a.par_row_chunks(rows_per_thread).zip(b.par_row_chunks(rows_per_thread));
    let parts: Vec<Mat<T>> = row_chunks.map(partial_product).collect();
    let mut sum = Mat::<T>::zeros(a.ncols(), b.ncols());
    for part in parts {
        sum += part;
    }
    sum
}

/// X ← XQ for a square Q, in place.
pub(super) fn rotate<T: Scalar>(x: MatMut<'_, T>, q: MatRef<'_, T>) {
    x.par_row_chunks_mut(ROTATED_ROWS).for_each_init(
        || Mat::zeros(q.nrows(), ROTATED_ROWS),
        |scratch, rows| {
            // The blocks of the solvers are row-major, so the transposed product runs along their memory.
            let mut copy = scratch.get_mut(.., ..rows.nrows());
            copy.copy_from(rows.rb().transpose());
            matmul(rows.transpose_mut(), Accum::Replace, q.transpose(), copy, T::ONE, Par::Seq);
        },
    );
}

/// X ← X − V·VᴴX, for each V among the `locked` matrices of orthonormal columns.
pub(super) fn deflate<T: Scalar>(mut x: MatMut<'_, T>, locked: &[MatRef<'_, T>]) {
    for &v in locked {
        if v.ncols() == 0 {
            continue;
        }
        for first in (0..x.ncols()).step_by(DEFLATED_COLUMNS) {
            let end = x.ncols().min(first + DEFLATED_COLUMNS);
            let columns = x.as_mut().get_mut(.., first..end);
            let overlap = inner(v, columns.rb());
            let tasks = columns.par_row_chunks_mut(ROWS_PER_TASK).zip(v.par_row_chunks(ROWS_PER_TASK));
            tasks.for_each(|(x, v)| matmul(x, Accum::Add, v, &overlap, -T::ONE, Par::Seq));
        }
    }
}

/// A W for which XW is orthonormal, and whether that holds to rounding. If it does not, XW is still better
/// conditioned than X.
///
/// This is SVQB (Stathopoulos and Wu, 2002). With the columns' lengths in D and D⁻¹XᴴXD⁻¹ = UΛUᴴ, W = D⁻¹UΛ^-½. Unlike
/// a Cholesky factor, U and Λ exist however dependent the columns are.
pub(super) fn whitening<T: Scalar>(x: MatRef<'_, T>) -> Result<(Mat<T>, bool)> {
    let m = x.ncols();
    let gram = hermitian_inner(x, x);
    let lengths: Vec<f64> = (0..m).map(|j| gram[(j, j)].re().sqrt()).collect();
    let scaled_gram = Mat::from_fn(m, m, |i, j| gram[(i, j)].over(lengths[i] * lengths[j]));
    let pairs = small(scaled_gram.as_ref())?;
    // An eigenvalue below mε is only rounding, and may even be negative.
    let root = |j: usize| pairs.values[j].max(m as f64 * f64::EPSILON).sqrt();
    let w = Mat::from_fn(m, m, |i, j| pairs.vectors[(i, j)].over(lengths[i] * root(j)));
    let is_accurate = pairs.values[0] > MIN_GRAM_EIGENVALUE
        && lengths.iter().all(|length| NEAR_UNIT_LENGTH.contains(length));
    Ok((w, is_accurate))
}

/// Makes X orthogonal to the `locked` vectors, and returns a W for which XW is orthonormal. The caller applies W, and
/// so can merge it with a rotation of its own.
///
/// The columns must come with a length near 1, which is how it tells how much deflation has cancelled. A column of
/// zeros is an error. After [`MAX_ROUNDS`] the last W is returned as it is, and the final check of the pairs judges it.
pub(super) fn orthonormalize<T: Scalar>(mut x: MatMut<'_, T>, locked: &[MatRef<'_, T>]) -> Result<Mat<T>> {
    let mut rounds = 0;
    loop {
        deflate(x.as_mut(), locked);
        let (w, is_accurate) = whitening(x.rb())?;
        if is_accurate || rounds == MAX_ROUNDS {
            return Ok(w);
        }
        rotate(x.as_mut(), w.as_ref());
        rounds += 1;
    }
}

/// Entry (i, j) of a fixed random matrix of `n` rows, whose columns have a length of about 1.
pub(super) fn random<T: Scalar>(n: usize, i: usize, j: usize) -> T {
    // The noise has a variance of ⅓.
    T::from((3.0 / n as f64).sqrt() * hash::noise(RANDOM_STREAM, i, j))
}
