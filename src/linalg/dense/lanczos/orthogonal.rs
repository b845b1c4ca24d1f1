//! Gram–Schmidt on a block of vectors. All columns are padded with zeros to a multiple of [`MAX_LANES`].

use faer::linalg::matmul::matmul;
use faer::linalg::triangular_inverse::invert_upper_triangular;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::narrow_product::{Streamed, add_product};
use crate::linalg::Scalar;
use crate::linalg::dense::lanes::{MAX_LANES, column};

/// The fewest multiplications that are worth waking a thread for, by judgement.
const MIN_WORK_PER_THREAD: usize = 1 << 18;

/// The rows of X that are worked on at once, so that they stay in the second-level cache. Measured.
const CACHED_ROWS: usize = 1024;
/// The columns of Q that are read side by side. Measured.
const STREAMS: usize = 32;

/// The rows that each thread takes, in a product with so many `multiplications` for each.
fn rows_per_thread(rows: usize, multiplications: usize) -> usize {
    let threads = (rows * multiplications / MIN_WORK_PER_THREAD).clamp(1, rayon::current_num_threads());
    rows.div_ceil(threads).next_multiple_of(MAX_LANES)
}

/// QᴴX. Each thread sums its own rows, so the last bits depend on the number of threads.
fn overlap<T: Scalar>(q: MatRef<'_, T>, x: MatRef<'_, T>) -> Mat<T> {
    let (columns, width) = (q.ncols(), x.ncols());
    let padded_width = width.next_multiple_of(MAX_LANES);
    // The kernel's vectors run across X, so it makes XᴴQ.
    let of_share = |(q, x): (MatRef<'_, T>, MatRef<'_, T>)| {
        let mut part = Mat::zeros(padded_width, columns);
        let mut x_adjoint = Mat::zeros(padded_width, CACHED_ROWS.min(x.nrows()));
        for first in (0..x.nrows()).step_by(CACHED_ROWS) {
            let count = CACHED_ROWS.min(x.nrows() - first);
            copy_adjoint(x_adjoint.as_mut(), x.subrows(first, count));
            add_product(part.as_mut(), x_adjoint.get(.., ..count), q.subrows(first, count), Streamed::Right);
        }
        part
    };
    let rows = rows_per_thread(q.nrows(), columns * width);
    let parts: Vec<Mat<T>> = q.par_row_chunks(rows).zip(x.par_row_chunks(rows)).map(of_share).collect();
    let mut parts = parts.into_iter();
    let mut sum = parts.next().expect("there are rows");
    parts.for_each(|part| sum += part);
    let mut result = Mat::zeros(columns, width);
    copy_adjoint(result.as_mut(), sum.get(..width, ..));
    result
}

/// Writes Xᴴ into the top left of `to`. It takes a few rows of X at a time, whose lines in `to` then stay in the cache.
fn copy_adjoint<T: Scalar>(mut to: MatMut<'_, T>, x: MatRef<'_, T>) {
    const ROWS: usize = 32;
    for first in (0..x.nrows()).step_by(ROWS) {
        let count = ROWS.min(x.nrows() - first);
        for j in 0..x.ncols() {
            let entries = &column(x, j)[first..first + count];
            to.rb_mut()
                .get_mut(j, first..first + count)
                .iter_mut()
                .zip(entries)
                .for_each(|(to, from)| *to = from.conjugate());
        }
    }
}

/// X ← X − QC.
pub(super) fn subtract<T: Scalar>(x: MatMut<'_, T>, q: MatRef<'_, T>, c: MatRef<'_, T>) {
    let negated = -c;
    let rows = rows_per_thread(q.nrows(), q.ncols() * x.ncols());
    x.par_row_chunks_mut(rows).zip(q.par_row_chunks(rows)).for_each(|(mut x, q)| {
        for row in (0..x.nrows()).step_by(CACHED_ROWS) {
            let rows = row..x.nrows().min(row + CACHED_ROWS);
            for first in (0..q.ncols()).step_by(STREAMS) {
                let columns = first..q.ncols().min(first + STREAMS);
                add_product(
                    x.rb_mut().get_mut(rows.clone(), ..),
                    q.get(rows.clone(), columns.clone()),
                    negated.get(columns, ..),
                    Streamed::Left,
                );
            }
        }
    });
}

/// Takes the directions of Q's orthonormal columns out of X, and returns QᴴX as it was.
pub(super) fn project_out<T: Scalar>(q: MatRef<'_, T>, x: MatMut<'_, T>) -> Mat<T> {
    let coefficients = overlap(q, x.rb());
    subtract(x, q, coefficients.as_ref());
    coefficients
}

/// Factors X = QR through the Cholesky factor of XᴴX, replaces X by Q, and returns R. The columns are then orthonormal to ε
/// times the square of X's condition number.
///
/// It stops at the first column j with Rⱼⱼ < `least_length`. R then has fewer columns than X.
pub(super) fn cholesky_qr<T: Scalar>(mut x: MatMut<'_, T>, least_length: f64) -> Mat<T> {
    let mut r = overlap(x.rb(), x.rb());
    let mut count = 0;
    for j in 0..r.ncols() {
        for i in 0..=j {
            let known: T =
                r.col_as_slice(i)[..i].iter().zip(r.col_as_slice(j)).map(|(a, &b)| a.conjugate() * b).sum();
            let rest = r[(i, j)] - known;
            r[(i, j)] = if i < j { rest.over(r[(i, i)].re()) } else { T::from(rest.re().max(0.0).sqrt()) };
        }
        if r[(j, j)].re() < least_length {
            break;
        }
        r.get_mut(j + 1.., j).fill(T::ZERO);
        count += 1;
    }
    r.truncate(count, count);
    let mut inverse = Mat::zeros(count, count);
    invert_upper_triangular(inverse.as_mut(), r.as_ref(), Par::Seq);
    let rows = rows_per_thread(x.nrows(), count * count);
    x.rb_mut().get_mut(.., ..count).par_row_chunks_mut(rows).for_each(|x| {
        let copy = x.to_owned();
        matmul(x, Accum::Replace, copy, &inverse, T::ONE, Par::Seq);
    });
    r
}
