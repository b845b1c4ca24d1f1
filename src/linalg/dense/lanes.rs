//! Vector instructions for short dense loops, the same for real and complex numbers.

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use faer::{MatMut, MatRef};
use pulp::Simd;

use crate::linalg::Scalar;

/// The most entries that a vector register holds: eight `f64` under AVX-512. Columns are padded with zeros to a
/// multiple of this, so that vector loops have no remainder.
pub(super) const MAX_LANES: usize = 8;

/// Works on slices whose length is a multiple of [`MAX_LANES`].
pub(super) struct Lanes<T: Scalar, S: Simd>(T::SimdCtx<S>);

impl<T: Scalar, S: Simd> Lanes<T, S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self(T::simd_ctx(simd))
    }

    /// aᴴb.
    #[inline(always)]
    pub fn inner(&self, a: &[T], b: &[T]) -> T {
        let simd = &self.0;
        // Four sums are kept apart, so that an addition need not wait for the one before it.
        let mut sums = [T::SimdVec::<S>::zeroed(); 4];
        let (a, rest_a) = cast_slice::<T, T::SimdVec<S>>(a).as_chunks::<4>();
        let (b, rest_b) = cast_slice::<T, T::SimdVec<S>>(b).as_chunks::<4>();
        for (a, b) in a.iter().zip(b) {
            for c in 0..4 {
                sums[c] =
                    T::simd_conj_mul_add(simd, T::simd_load(simd, &a[c]), T::simd_load(simd, &b[c]), sums[c]);
            }
        }
        for (a, b) in rest_a.iter().zip(rest_b) {
            sums[0] = T::simd_conj_mul_add(simd, T::simd_load(simd, a), T::simd_load(simd, b), sums[0]);
        }
        let first_pair = T::simd_add(simd, sums[0], sums[1]);
        let second_pair = T::simd_add(simd, sums[2], sums[3]);
        T::simd_reduce_sum(simd, T::simd_add(simd, first_pair, second_pair))
    }

    /// y ← y + Σ cx, over the `terms` (c, x), in one pass over y.
    #[inline(always)]
    pub fn add<const N: usize>(&self, y: &mut [T], terms: [(T, &[T]); N]) {
        let simd = &self.0;
        let y: &mut [T::SimdVec<S>] = cast_slice_mut(y);
        for i in 0..y.len() {
            let mut sum = T::simd_load(simd, &y[i]);
            for (c, x) in terms {
                let x: &[T::SimdVec<S>] = &cast_slice(x)[..y.len()];
                sum = T::simd_mul_add(simd, T::simd_load(simd, &x[i]), T::simd_splat(simd, &c), sum);
            }
            T::simd_store(simd, &mut y[i], sum);
        }
    }
}

/// Column j of a matrix that is stored by columns.
#[inline(always)]
pub(super) fn column<T>(matrix: MatRef<'_, T>, j: usize) -> &[T] {
    matrix.col(j).try_as_col_major().expect("a matrix's columns are contiguous").as_slice()
}

#[inline(always)]
pub(super) fn column_mut<T>(matrix: MatMut<'_, T>, j: usize) -> &mut [T] {
    matrix.col_mut(j).try_as_col_major_mut().expect("a matrix's columns are contiguous").as_slice_mut()
}
