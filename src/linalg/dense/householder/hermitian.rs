//! A dense Hermitian matrix, and its product with a vector in one pass over the lower triangle.
//!
//! Half of a tridiagonal reduction's arithmetic is this product, and memory bounds its speed. So
//! each stored entry is loaded once and used twice, for itself and for its mirror image.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use faer::Mat;
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use crate::linalg::dense::lanes::MAX_LANES;
use crate::linalg::{Scalar, arch, zeros};

/// The side of a square tile. The matrix is padded with zeros to whole tiles, so that vector loops have no remainder.
const TILE: usize = MAX_LANES;
/// Columns that share one pass over x and y. Four fit the sixteen registers of AVX2.
const GROUP: usize = 4;
/// The fewest entries that are worth waking a thread for, by judgement.
const MIN_ENTRIES_PER_THREAD: usize = 1 << 16;

/// A Hermitian matrix. Only the lower triangle is valid, and in full the tiles on the diagonal.
pub(crate) struct Hermitian<T> {
    /// The number of rows without the padding.
    pub size: usize,
    pub entries: Mat<T>,
}

impl<T: Scalar> Hermitian<T> {
    pub fn zeros(size: usize) -> Self {
        let padded = size.next_multiple_of(TILE);
        Self { size, entries: zeros(padded, padded) }
    }

    /// `fill` gets each column's index and `size` zeros. It need only write the part on and below the diagonal.
    pub fn from_columns(size: usize, fill: &dyn Fn(usize, &mut [T])) -> Self {
        let mut matrix = Self::zeros(size);
        for j in 0..size {
            fill(j, &mut matrix.entries.col_as_slice_mut(j)[..size]);
        }
        matrix.mirror_tiles(0);
        matrix
    }

    /// Completes the diagonal tiles from their lower halves, from row and column `start` on.
    pub fn mirror_tiles(&mut self, start: usize) {
        for j in start..self.size {
            self.entries[(j, j)] = T::from(self.entries[(j, j)].re());
            for i in start.max(tile_start(j))..j {
                self.entries[(i, j)] = self.entries[(j, i)].conjugate();
            }
        }
    }

    /// Puts A·x, over the rows and columns from `start` on, into `sums[0]`. `x` must be zero before
    /// `start`. The other vectors of `sums` are scratch, one for each further thread.
    pub fn apply(&self, start: usize, x: &[T], sums: &mut [Vec<T>]) {
        let first = tile_start(start);
        let end = x.len();
        let rows = end - first;
        let threads = (rows * rows / 2 / MIN_ENTRIES_PER_THREAD).clamp(1, sums.len());
        // Columns shorten to the right, so equal shares of the triangle have unequal widths.
        let first_column_of = |thread: usize| {
            let remaining = rows as f64 * (1.0 - thread as f64 / threads as f64).sqrt();
            tile_start(end - remaining as usize)
        };
        // Successive calls go through the columns in opposite directions, so that each begins with what the last one
        // left in the cache.
        let backward = start % 2 == 1;
        let run_thread = |thread: usize, y: &mut [T]| {
            y[first..].fill(T::ZERO);
            let columns = first_column_of(thread)..first_column_of(thread + 1);
            arch().dispatch(PartialProduct { matrix: &self.entries, columns, backward, x, y });
        };
        if threads == 1 {
            run_thread(0, &mut sums[0]);
        } else {
            sums[..threads].par_iter_mut().enumerate().for_each(|(thread, y)| run_thread(thread, y));
        }
        let (total, others) = sums[..threads].split_at_mut(1);
        for other in others {
            for (sum, &part) in total[0][start..].iter_mut().zip(&other[start..]) {
                *sum += part;
            }
        }
    }
}

/// The first row or column of the tile that holds this one.
#[inline(always)]
fn tile_start(index: usize) -> usize {
    index - index % TILE
}

/// The kernel that adds to y what some `columns` of the lower triangle, and their mirror images, give to A·x.
struct PartialProduct<'a, T> {
    matrix: &'a Mat<T>,
    columns: Range<usize>,
    backward: bool,
    x: &'a [T],
    y: &'a mut [T],
}

impl<T: Scalar> WithSimd for PartialProduct<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { matrix, columns, backward, x, y } = self;
        let simd = &T::simd_ctx(simd);
        let registers_per_tile = TILE * size_of::<T>() / size_of::<T::SimdVec<S>>();
        for step in (0..columns.len()).step_by(GROUP) {
            let j = if backward { columns.end - GROUP - step } else { columns.start + step };
            let top = tile_start(j);
            // Complex registers hold real and imaginary parts apart, so every access goes through a load or a store.
            let ys: &mut [T::SimdVec<S>] = cast_slice_mut(&mut y[top..]);
            let length = ys.len();
            let xs: &[T::SimdVec<S>] = &cast_slice(&x[top..])[..length];
            let mut a = [xs; GROUP];
            let mut factors = [T::SimdVec::<S>::zeroed(); GROUP];
            let mut dots = factors;
            for g in 0..GROUP {
                a[g] = &cast_slice(&matrix.col_as_slice(j + g)[top..])[..length];
                factors[g] = T::simd_splat(simd, &x[j + g]);
            }
            // The diagonal tile is stored in full, so its entries are used once: yᵢ += Aᵢⱼxⱼ.
            for i in 0..registers_per_tile.min(length) {
                let mut sum = T::simd_load(simd, &ys[i]);
                for g in 0..GROUP {
                    sum = T::simd_mul_add(simd, T::simd_load(simd, &a[g][i]), factors[g], sum);
                }
                T::simd_store(simd, &mut ys[i], sum);
            }
            // An entry below it also stands for its mirror image: yⱼ += conj(Aᵢⱼ)xᵢ, which `dots` collects.
            for i in registers_per_tile..length {
                let mut sum = T::simd_load(simd, &ys[i]);
                let x = T::simd_load(simd, &xs[i]);
                for g in 0..GROUP {
                    let entry = T::simd_load(simd, &a[g][i]);
                    sum = T::simd_mul_add(simd, entry, factors[g], sum);
                    dots[g] = T::simd_conj_mul_add(simd, entry, x, dots[g]);
                }
                T::simd_store(simd, &mut ys[i], sum);
            }
            for g in 0..GROUP {
                y[j + g] += T::simd_reduce_sum(simd, dots[g]);
            }
        }
    }
}
