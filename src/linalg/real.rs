//! Dense kernels for training, on row-major blocks of `f32` or, in gradient checks, `f64`.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::chunks::for_each_chunk;
use super::scalar::Element;
use super::simd::vectorized;

/// The entries that one task of a pointwise operation takes: 256 KiB, which is worth waking a thread for.
const ENTRIES_PER_TASK: usize = 1 << 16;
/// A product with fewer multiplications takes some tens of microseconds, and is not shared among threads.
pub(super) const MIN_SHARED_PRODUCT: usize = 1 << 21;
/// The numbers in a vector register of AVX-512, in single precision.
const LANES: usize = 16;
/// Threads share a product's inner dimension only if it is this many times the others, because each then needs a
/// result of its own.
const LONG_INNER_DIMENSION: usize = 16;
/// The parts that it is then cut into. The number is fixed, so that the rounding does not depend on the threads.
const INNER_PARTS: usize = 8;

/// `f32` or `f64`.
pub(crate) trait Real: Element<Factor = Self> + faer::traits::RealField + num_traits::Float {
    const ZERO: Self;
    const ONE: Self;

    /// The same number in double precision.
    fn wide(self) -> f64;

    /// The nearest number of this precision.
    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::factor(value)
    }
}

macro_rules! real {
    ($type:ty) => {
        impl Real for $type {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;

            #[inline(always)]
            fn wide(self) -> f64 {
                self.into()
            }
        }
    };
}

real!(f32);
real!(f64);

/// Hands out runs of whole rows, each with the index of its first entry, to all threads.
pub(crate) fn in_tiles<T: Send>(data: &mut [T], width: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    for_each_chunk(data, ENTRIES_PER_TASK.next_multiple_of(width.max(1)), &|first, rows| {
        vectorized(
            #[inline(always)]
            || work(first, rows),
        )
    });
}

/// `count` sums over the rows of `data`. `add` gets runs of rows as in [`in_tiles`], and the runs' sums
/// are added in a fixed order, so the result is repeatable.
pub(crate) fn sum_tiles<T: Real>(
    data: &[T],
    width: usize,
    count: usize,
    add: impl Fn(usize, &[T], &mut [T]) + Sync,
) -> Vec<T> {
    let length = ENTRIES_PER_TASK.next_multiple_of(width.max(1));
    let runs = data.len().div_ceil(length).max(1);
    let mut partial_sums = vec![T::ZERO; runs * count];
    for_each_chunk(&mut partial_sums, count, &|at, sums| {
        let first = at / count.max(1) * length;
        let rows = &data[first..data.len().min(first + length)];
        vectorized(
            #[inline(always)]
            || add(first, rows, sums),
        );
    });
    add_up_runs(partial_sums, count)
}

/// The same as [`sum_tiles`], but `work` may also change the rows.
pub(crate) fn update_and_sum_tiles<T: Real>(
    data: &mut [T],
    width: usize,
    count: usize,
    work: impl Fn(usize, &mut [T], &mut [T]) + Sync,
) -> Vec<T> {
    let length = ENTRIES_PER_TASK.next_multiple_of(width.max(1));
    let mut partial_sums = vec![T::ZERO; data.len().div_ceil(length).max(1) * count];
    let mut runs: Vec<_> = data.chunks_mut(length).zip(partial_sums.chunks_mut(count)).collect();
    for_each_chunk(&mut runs, 1, &|at, runs| {
        for (rows, sums) in runs {
            vectorized(
                #[inline(always)]
                || work(at * length, rows, sums),
            );
        }
    });
    add_up_runs(partial_sums, count)
}

/// The totals of the `partial_sums`, which have `count` sums for each run.
fn add_up_runs<T: Real>(partial_sums: Vec<T>, count: usize) -> Vec<T> {
    if partial_sums.len() == count {
        return partial_sums;
    }
    (0..count).map(|j| T::of(partial_sums.chunks(count).map(|sums| sums[j].wide()).sum())).collect()
}

/// Σ aᵢbᵢ, with a partial sum for each lane so that the compiler may use vector instructions.
#[inline(always)]
pub(crate) fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [T::ZERO; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    let rest = a_rest.iter().zip(b_rest).fold(T::ZERO, |sum, (&a, &b)| sum + a * b);
    if a_chunks.is_empty() { rest } else { lanes.into_iter().fold(rest, |sum, lane| sum + lane) }
}

/// C ← AB, plus C if `add`. Threads share the longest of the three dimensions.
pub(crate) fn multiply<T: Real>(c: MatMut<'_, T>, add: bool, a: MatRef<'_, T>, b: MatRef<'_, T>) {
    let (m, k) = a.shape();
    let n = b.ncols();
    assert!(k == b.nrows() && c.shape() == (m, n), "cannot multiply {m}×{k} by {}×{n}", b.nrows());
    let threads = rayon::current_num_threads();
    if m * k * n < MIN_SHARED_PRODUCT {
        multiply_serially(c, add, a, b);
    } else if k > LONG_INNER_DIMENSION * m.max(n) {
        multiply_by_inner_parts(c, add, a, b);
    } else if m >= n {
        let rows = m.div_ceil(threads);
        let parts = c.par_row_chunks_mut(rows).zip(a.par_row_chunks(rows));
        parts.for_each(|(c, a)| multiply_serially(c, add, a, b));
    } else {
        let columns = n.div_ceil(threads).next_multiple_of(LANES);
        let parts = c.par_col_chunks_mut(columns).zip(b.par_col_chunks(columns));
        parts.for_each(|(c, b)| multiply_serially(c, add, a, b));
    }
}

fn multiply_serially<T: Real>(c: MatMut<'_, T>, add: bool, a: MatRef<'_, T>, b: MatRef<'_, T>) {
    matmul(c, if add { Accum::Add } else { Accum::Replace }, a, b, T::ONE, Par::Seq);
}

/// Each task multiplies a part of A's columns by the same part of B's rows, and the results are added in order.
fn multiply_by_inner_parts<T: Real>(mut c: MatMut<'_, T>, add: bool, a: MatRef<'_, T>, b: MatRef<'_, T>) {
    let (m, n) = c.shape();
    let length = a.ncols().div_ceil(INNER_PARTS);
    let partial_product = |(a, b)| {
        let mut row_major = vec![T::ZERO; m * n];
        multiply_serially(
            MatMut::from_column_major_slice_mut(&mut row_major, n, m).transpose_mut(),
            false,
            a,
            b,
        );
        row_major
    };
    let parts: Vec<Vec<T>> =
        a.par_col_chunks(length).zip(b.par_row_chunks(length)).map(partial_product).collect();
    for i in 0..m {
        for j in 0..n {
            let former = if add { c[(i, j)] } else { T::ZERO };
            c[(i, j)] = parts.iter().fold(former, |sum, part| sum + part[i * n + j]);
        }
    }
}
