//! x ← x − QQᴴx for two vectors, in one pass over Q.
//!
//! Memory bounds this. So while a group of columns arrives and meets x, the group before it, which is still in the
//! cache, is added to the correction.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use faer::MatRef;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::linalg::{Scalar, arch};

/// Columns that share one pass over the vectors.
const GROUP: usize = 3;
/// The fewest entries that a thread takes.
const SHARE: usize = 1 << 16;

/// The rows must be a multiple of eight.
pub(super) fn project_out<T: Scalar>(q: MatRef<'_, T>, x: [&mut [T]; 2]) {
    let share = q.ncols().div_ceil(rayon::current_num_threads()).max(SHARE.div_ceil(q.nrows()));
    let parts: Vec<[Vec<T>; 2]> =
        q.par_col_chunks(share).map(|q| arch().dispatch(Projection { q, x: [x[0], x[1]] })).collect();
    for (c, x) in x.into_iter().enumerate() {
        parts.iter().for_each(|part| x.iter_mut().zip(&part[c]).for_each(|(x, &part)| *x -= part));
    }
}

/// QQᴴx.
struct Projection<'a, T> {
    q: MatRef<'a, T>,
    x: [&'a [T]; 2],
}

impl<T: Scalar> WithSimd for Projection<'_, T> {
    type Output = [Vec<T>; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (Self { q, x }, simd) = (self, &T::simd_ctx(simd));
        let mut sums = [(); 2].map(|()| vec![T::ZERO; q.nrows()]);
        let [y0, y1] = sums.each_mut().map(|sum| cast_slice_mut::<T, T::SimdVec<S>>(sum));
        let length = y0.len();
        let (y1, x0, x1) = (
            &mut y1[..length],
            &cast_slice::<T, T::SimdVec<S>>(x[0])[..length],
            &cast_slice::<T, T::SimdVec<S>>(x[1])[..length],
        );
        let zero = T::SimdVec::<S>::zeroed();
        let (mut old, mut factors) = ([x0; GROUP], [[zero; 2]; GROUP]);
        for first in (0..q.ncols() + GROUP).step_by(GROUP) {
            let (mut new, mut dots) = ([x0; GROUP], [[zero; 2]; GROUP]);
            for (new, j) in new.iter_mut().zip(first..q.ncols()) {
                *new = cast_slice(
                    q.col(j).try_as_col_major().expect("a matrix's columns are contiguous").as_slice(),
                );
            }
            for g in 0..GROUP {
                (new[g], old[g]) = (&new[g][..length], &old[g][..length]);
            }
            for i in 0..length {
                let x = [T::simd_load(simd, &x0[i]), T::simd_load(simd, &x1[i])];
                let mut y = [T::simd_load(simd, &y0[i]), T::simd_load(simd, &y1[i])];
                for g in 0..GROUP {
                    let (new, old) = (T::simd_load(simd, &new[g][i]), T::simd_load(simd, &old[g][i]));
                    for c in 0..2 {
                        dots[g][c] = T::simd_conj_mul_add(simd, new, x[c], dots[g][c]);
                        y[c] = T::simd_mul_add(simd, old, factors[g][c], y[c]);
                    }
                }
                T::simd_store(simd, &mut y0[i], y[0]);
                T::simd_store(simd, &mut y1[i], y[1]);
            }
            for g in 0..GROUP {
                for c in 0..2 {
                    let dot =
                        if first + g < q.ncols() { T::simd_reduce_sum(simd, dots[g][c]) } else { T::ZERO };
                    factors[g][c] = T::simd_splat(simd, &dot);
                }
            }
            old = new;
        }
        sums
    }
}
