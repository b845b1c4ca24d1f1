//! C ← C + AB, where one factor is large and streams from memory, and the other is narrow.
//!
//! A general product first copies its factors into panels. Here the large one is used only a few dozen times, so that copy would
//! take as long as the arithmetic. Instead both are read where they lie, while a patch of C stays in registers.
#![allow(unsafe_code)]

use bytemuck::Zeroable;
use faer::{MatMut, MatRef};
use pulp::{Simd, WithSimd};

use crate::linalg::block::CACHE_LINE;
use crate::linalg::dense::lanes::MAX_LANES;
use crate::linalg::prefetch::prefetch_line;
use crate::linalg::{Scalar, arch};

/// The columns of a patch. With four vectors in each, its sums take 24 of AVX-512's 32 registers. With two, they take 12 of
/// AVX2's 16.
const PATCH_COLUMNS: usize = 6;

/// Which factor comes from memory, and so is fetched ahead.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Streamed {
    Left,
    Right,
}

/// C and A are stored by columns, whose length must be a multiple of [`MAX_LANES`].
pub(super) fn add_product<T: Scalar>(
    c: MatMut<'_, T>,
    a: MatRef<'_, T>,
    b: MatRef<'_, T>,
    streamed: Streamed,
) {
    assert!(c.nrows() == a.nrows() && a.ncols() == b.nrows() && b.ncols() == c.ncols());
    assert!(
        c.nrows().is_multiple_of(MAX_LANES)
            && c.row_stride() == 1
            && a.row_stride() == 1
            && b.row_stride() == 1
    );
    arch().dispatch(Product { c, a, b, streamed });
}

struct Product<'a, T> {
    c: MatMut<'a, T>,
    a: MatRef<'a, T>,
    b: MatRef<'a, T>,
    streamed: Streamed,
}

impl<T: Scalar> WithSimd for Product<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let lanes = size_of::<T::SimdVec<S>>() / size_of::<T>();
        let rows = self.c.nrows();
        let mut row = 0;
        // Takes as many patches of each of these heights as fit in the rows that are left.
        macro_rules! take_rows {
            ($($vectors:literal),+) => {$(
                while rows - row >= $vectors * lanes {
                    self.rows::<S, $vectors>(simd, row);
                    row += $vectors * lanes;
                }
            )+};
        }
        if S::REGISTER_COUNT >= 32 {
            // Five or six vectors make better patches as halves than as four and the rest.
            if !(5 * lanes..=6 * lanes).contains(&rows) {
                take_rows!(4);
            }
            take_rows!(3);
        }
        take_rows!(2, 1);
    }
}

impl<T: Scalar> Product<'_, T> {
    /// The rows of C that so many `VECTORS` hold, from `row` on.
    #[inline(always)]
    fn rows<S: Simd, const VECTORS: usize>(&mut self, simd: S, row: usize) {
        let columns = self.c.ncols();
        let mut column = 0;
        while columns - column >= PATCH_COLUMNS {
            self.patch::<S, VECTORS, PATCH_COLUMNS>(simd, row, column);
            column += PATCH_COLUMNS;
        }
        while columns - column >= 2 {
            self.patch::<S, VECTORS, 2>(simd, row, column);
            column += 2;
        }
        if column < columns {
            self.patch::<S, VECTORS, 1>(simd, row, column);
        }
    }

    /// The patch of C whose first entry is at (`row`, `column`). It must lie within C.
    #[inline(always)]
    fn patch<S: Simd, const VECTORS: usize, const COLUMNS: usize>(
        &mut self,
        simd: S,
        row: usize,
        column: usize,
    ) {
        let simd = &T::simd_ctx(simd);
        let height = VECTORS * size_of::<T::SimdVec<S>>() / size_of::<T>();
        let c = self.c.as_mut().submatrix_mut(row, column, height, COLUMNS);
        let (a, b) = (self.a.subrows(row, height), self.b.subcols(column, COLUMNS));
        let (mut ahead, step) = match self.streamed {
            // The patches of these rows each fetch a line of the rows after next.
            Streamed::Left => (
                a.as_ptr()
                    .wrapping_add(2 * height)
                    .wrapping_byte_add(column / PATCH_COLUMNS % VECTORS * CACHE_LINE),
                a.col_stride(),
            ),
            // The next patch's columns are fetched as if they followed each other.
            Streamed::Right => {
                (b.as_ptr().wrapping_offset(b.col_stride() * COLUMNS as isize), COLUMNS as isize)
            }
        };

        let mut sums = [[T::SimdVec::<S>::zeroed(); VECTORS]; COLUMNS];
        for k in 0..a.ncols() {
            prefetch_line(ahead);
            ahead = ahead.wrapping_offset(step);
            let mut vectors = [T::SimdVec::<S>::zeroed(); VECTORS];
            for (v, vector) in vectors.iter_mut().enumerate() {
                // SAFETY: `a` has a contiguous column k of `VECTORS` vectors.
                *vector = T::simd_load(simd, &unsafe {
                    a.ptr_inbounds_at(0, k).cast::<T::SimdVec<S>>().add(v).read_unaligned()
                });
            }
            for (j, sums) in sums.iter_mut().enumerate() {
                // SAFETY: `b` has `COLUMNS` contiguous columns, and as many rows as `a` has columns.
                let factor = T::simd_splat(simd, unsafe { &*b.ptr_inbounds_at(0, j).add(k) });
                for v in 0..VECTORS {
                    sums[v] = T::simd_mul_add(simd, vectors[v], factor, sums[v]);
                }
            }
        }
        for (j, sums) in sums.iter().enumerate() {
            for (v, &sum) in sums.iter().enumerate() {
                // SAFETY: `c` has a contiguous column j of `VECTORS` vectors.
                unsafe {
                    let place =
                        c.as_ptr_mut().offset(j as isize * c.col_stride()).cast::<T::SimdVec<S>>().add(v);
                    let mut entries = place.read_unaligned();
                    let total = T::simd_add(simd, T::simd_load(simd, &entries), sum);
                    T::simd_store(simd, &mut entries, total);
                    place.write_unaligned(entries);
                }
            }
        }
    }
}
