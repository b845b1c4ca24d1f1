//! One step of classical Gram–Schmidt, x ← x − QQᴴx, for two vectors in one pass over Q.
//!
//! Memory bounds the speed of this, and the plain way reads Q twice: for Qᴴx, and for the product of Q with that. Here
//! the two are interleaved. While a group of columns arrives from memory and gives its part of Qᴴx, the group before
//! it, which is still in the cache, is added to QQᴴx.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use faer::MatRef;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::linalg::{Scalar, arch};

/// Columns that share one pass over the vectors. Each needs four registers, for two inner products and two
/// coefficients, so three is the most that the sixteen registers of AVX2 hold.
const GROUP: usize = 3;
/// The fewest entries of Q that are worth waking a thread for, by judgement.
const MIN_ENTRIES_PER_THREAD: usize = 1 << 16;

/// Takes the directions of Q's orthonormal columns out of both `vectors`. The number of rows must be a multiple of
/// [`MAX_LANES`](super::lanes::MAX_LANES).
pub(super) fn project_out<T: Scalar>(q: MatRef<'_, T>, vectors: [&mut [T]; 2]) {
    let min_columns = MIN_ENTRIES_PER_THREAD.div_ceil(q.nrows());
    let columns_per_thread = q.ncols().div_ceil(rayon::current_num_threads()).max(min_columns);
    let parts: Vec<[Vec<T>; 2]> = q
        .par_col_chunks(columns_per_thread)
        .map(|q| arch().dispatch(Projection { q, x: [vectors[0], vectors[1]] }))
        .collect();
    for (index, vector) in vectors.into_iter().enumerate() {
        for part in &parts {
            for (entry, &projected) in vector.iter_mut().zip(&part[index]) {
                *entry -= projected;
            }
        }
    }
}

/// The kernel that computes y = QQᴴx for both vectors x.
struct Projection<'a, T> {
    q: MatRef<'a, T>,
    x: [&'a [T]; 2],
}

impl<T: Scalar> WithSimd for Projection<'_, T> {
    type Output = [Vec<T>; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { q, x } = self;
        let simd = &T::simd_ctx(simd);
        let mut first_result = vec![T::ZERO; q.nrows()];
        let mut second_result = vec![T::ZERO; q.nrows()];
        // Cutting every slice to the same length lets the compiler drop the inner loop's bounds checks.
        let y0 = cast_slice_mut::<T, T::SimdVec<S>>(&mut first_result);
        let length = y0.len();
        let y1 = &mut cast_slice_mut::<T, T::SimdVec<S>>(&mut second_result)[..length];
        let x0 = &cast_slice::<T, T::SimdVec<S>>(x[0])[..length];
        let x1 = &cast_slice::<T, T::SimdVec<S>>(x[1])[..length];
        let zero = T::SimdVec::<S>::zeroed();
        // Before the first column and after the last, x0 stands in for the missing ones, with a coefficient of 0.
        let mut previous = [x0; GROUP];
        let mut coefficients = [[zero; 2]; GROUP];
        for first in (0..q.ncols() + GROUP).step_by(GROUP) {
            let mut arriving = [x0; GROUP];
            for (column, j) in arriving.iter_mut().zip(first..q.ncols()) {
                let contiguous = q.col(j).try_as_col_major().expect("a matrix's columns are contiguous");
                *column = cast_slice(contiguous.as_slice());
            }
            for g in 0..GROUP {
                arriving[g] = &arriving[g][..length];
                previous[g] = &previous[g][..length];
            }
            let mut dots = [[zero; 2]; GROUP];
            for i in 0..length {
                let x = [T::simd_load(simd, &x0[i]), T::simd_load(simd, &x1[i])];
                let mut y = [T::simd_load(simd, &y0[i]), T::simd_load(simd, &y1[i])];
                for g in 0..GROUP {
                    let arriving = T::simd_load(simd, &arriving[g][i]);
                    let previous = T::simd_load(simd, &previous[g][i]);
                    for c in 0..2 {
                        dots[g][c] = T::simd_conj_mul_add(simd, arriving, x[c], dots[g][c]);
                        y[c] = T::simd_mul_add(simd, previous, coefficients[g][c], y[c]);
                    }
                }
                T::simd_store(simd, &mut y0[i], y[0]);
                T::simd_store(simd, &mut y1[i], y[1]);
            }
            for g in 0..GROUP {
                for c in 0..2 {
                    let dot =
                        if first + g < q.ncols() { T::simd_reduce_sum(simd, dots[g][c]) } else { T::ZERO };
                    coefficients[g][c] = T::simd_splat(simd, &dot);
                }
            }
            previous = arriving;
        }
        [first_result, second_result]
    }
}
