//! Dense products C ← C + AB for the tall, narrow blocks of training, on one thread.
//!
//! B is copied once into *strips*, each one cache line wide, and then serves any number of tiles of A. A is read where it
//! lies, in any layout. A small patch of C stays in registers while the inner index runs (Goto and van de Geijn 2008).
//! Each entry of C adds its terms in the order of that index, so it does not depend on how the rows are shared out.
#![allow(unsafe_code)]

use bytemuck::Zeroable;
use faer::MatRef;
use pulp::{Simd, WithSimd};

use super::block::{Block, CACHE_LINE};
use super::prefetch::prefetch;
use super::real::Real;
use super::simd::arch;

/// The rows of a patch. With four vectors in each, its sums take 24 of AVX-512's 32 registers. With two, they take 12 of
/// AVX2's 16. The others hold the factors.
const PATCH_ROWS: usize = 6;

/// The right factor B of a product.
pub(crate) struct Strips<T> {
    /// The strips one above the other. The last is filled up with zeros.
    lines: Block<T>,
    rows: usize,
    columns: usize,
}

impl<T: Real> Strips<T> {
    /// The columns of a strip.
    const WIDTH: usize = CACHE_LINE / size_of::<T>();

    /// A matrix without entries.
    pub fn empty() -> Self {
        Self { lines: Block::zeros(0, Self::WIDTH), rows: 0, columns: 0 }
    }

    pub fn new(b: MatRef<'_, T>) -> Self {
        let mut strips = Self::empty();
        strips.replace(b);
        strips
    }

    /// Becomes a copy of `b`, in the same memory if that is large enough.
    pub fn replace(&mut self, b: MatRef<'_, T>) {
        (self.rows, self.columns) = b.shape();
        let line_count = self.rows * self.columns.div_ceil(Self::WIDTH);
        if self.lines.capacity() < line_count * Self::WIDTH {
            self.lines = Block::zeros(line_count, Self::WIDTH);
        }
        self.lines.rows = line_count;
        let lines = self.lines.as_mut_slice();
        for (k, row) in b.row_iter().enumerate() {
            let contiguous = row.try_as_row_major().map(|row| row.as_slice());
            for (strip, first) in (0..self.columns).step_by(Self::WIDTH).enumerate() {
                let line = &mut lines[(strip * self.rows + k) * Self::WIDTH..][..Self::WIDTH];
                if let Some(entries) = contiguous.and_then(|row| row.get(first..first + Self::WIDTH)) {
                    line.copy_from_slice(entries);
                } else {
                    for (entry, j) in line.iter_mut().zip(first..) {
                        *entry = if j < self.columns { row[j] } else { T::ZERO };
                    }
                }
            }
        }
    }

    /// C ← AB, plus C if `add`. C is row-major.
    pub fn multiply(&self, c: &mut [T], add: bool, a: MatRef<'_, T>) {
        self.multiply_and_prefetch(c, add, a, &[]);
    }

    /// The same, while the `upcoming` entries are fetched from memory, a few with each patch.
    pub fn multiply_and_prefetch(&self, c: &mut [T], add: bool, a: MatRef<'_, T>, upcoming: &[T]) {
        assert!(a.ncols() == self.rows && c.len() == a.nrows() * self.columns);
        let width = self.columns.next_multiple_of(Self::WIDTH);
        if width == self.columns {
            return arch().dispatch(Product { c, width, add, a, b: self.lines.as_slice(), upcoming });
        }
        // The kernel writes whole strips, so it gets a wider copy of C.
        let mut padded = vec![T::ZERO; a.nrows() * width];
        arch().dispatch(Product { c: &mut padded, width, add: false, a, b: self.lines.as_slice(), upcoming });
        for (c, product) in c.chunks_exact_mut(self.columns).zip(padded.chunks_exact(width)) {
            for (c, &product) in c.iter_mut().zip(product) {
                *c = if add { *c + product } else { product };
            }
        }
    }
}

/// One product, ready to be compiled for each set of vector instructions.
struct Product<'a, T> {
    c: &'a mut [T],
    /// The columns of B and C, which make whole strips.
    width: usize,
    add: bool,
    a: MatRef<'a, T>,
    b: &'a [T],
    /// What is still to be prefetched.
    upcoming: &'a [T],
}

impl<T: Real> WithSimd for Product<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let lanes = size_of::<T::SimdVec<S>>() / size_of::<T>();
        let mut column = 0;
        while S::REGISTER_COUNT >= 32 && self.width - column >= 4 * lanes {
            self.columns::<S, 4>(simd, column);
            column += 4 * lanes;
        }
        while self.width - column >= 2 * lanes {
            self.columns::<S, 2>(simd, column);
            column += 2 * lanes;
        }
        if column < self.width {
            self.columns::<S, 1>(simd, column);
        }
    }
}

impl<T: Real> Product<'_, T> {
    /// The columns of C that so many `VECTORS` hold, from `column` on.
    #[inline(always)]
    fn columns<S: Simd, const VECTORS: usize>(&mut self, simd: S, column: usize) {
        let rows = self.a.nrows();
        let mut row = 0;
        let lanes = size_of::<T::SimdVec<S>>() / size_of::<T>();
        let patches_left = (rows / PATCH_ROWS).max(1) * (self.width - column).div_ceil(VECTORS * lanes);
        let share = self.upcoming.len().div_ceil(patches_left);
        while rows - row >= PATCH_ROWS {
            let (now, later) = self.upcoming.split_at(share.min(self.upcoming.len()));
            prefetch(now);
            self.upcoming = later;
            self.patch::<S, PATCH_ROWS, VECTORS>(simd, row, column);
            row += PATCH_ROWS;
        }
        while rows - row >= 2 {
            self.patch::<S, 2, VECTORS>(simd, row, column);
            row += 2;
        }
        if row < rows {
            self.patch::<S, 1, VECTORS>(simd, row, column);
        }
    }

    /// The patch of C whose first entry is at (`row`, `column`).
    #[inline(always)]
    fn patch<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        row: usize,
        column: usize,
    ) {
        let simd = &T::simd_ctx(simd);
        let lanes = size_of::<T::SimdVec<S>>() / size_of::<T>();
        let line = Strips::<T>::WIDTH;
        let depth = self.a.ncols();
        assert!(row + ROWS <= self.a.nrows() && column + VECTORS * lanes <= self.width);
        assert!(self.b.len() == depth * self.width && self.c.len() == self.a.nrows() * self.width);

        // The patch arrives from memory while its sums are computed.
        for i in row..row + ROWS {
            prefetch(&self.c[i * self.width + column..][..VECTORS * lanes]);
        }
        let mut sums = [[T::SimdVec::<S>::zeroed(); VECTORS]; ROWS];
        for k in 0..depth {
            let mut b = [T::SimdVec::<S>::zeroed(); VECTORS];
            for (v, b) in b.iter_mut().enumerate() {
                let j = column + v * lanes;
                let at = (j / line * depth + k) * line + j % line;
                // SAFETY: j is a column of B and k a row, and a vector does not cross the end of a line.
                *b = unsafe { self.b.as_ptr().add(at).cast::<T::SimdVec<S>>().read_unaligned() };
            }
            for (i, sums) in sums.iter_mut().enumerate() {
                // SAFETY: A has the patch's rows, and `depth` columns.
                let a = T::simd_splat(simd, unsafe { &*self.a.ptr_inbounds_at(row + i, k) });
                for v in 0..VECTORS {
                    sums[v] = T::simd_mul_add(simd, a, b[v], sums[v]);
                }
            }
        }
        for (i, sums) in sums.iter().enumerate() {
            for (v, &sum) in sums.iter().enumerate() {
                // SAFETY: C has the patch's rows and columns.
                unsafe {
                    let c = self
                        .c
                        .as_mut_ptr()
                        .add((row + i) * self.width + column)
                        .cast::<T::SimdVec<S>>()
                        .add(v);
                    c.write_unaligned(if self.add {
                        T::simd_add(simd, c.read_unaligned(), sum)
                    } else {
                        sum
                    });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::noise;
    use crate::linalg::FORCED;

    fn check_products<T: Real>(tolerance: f64) {
        let random = |stream, rows, width| Block::from_fn(rows, width, |i, j| T::of(noise(stream, i, j)));
        let mut strips = Strips::empty();
        for (rows, depth, columns) in [(1, 1, 1), (15, 7, 112), (9, 33, 70), (6, 5, 16), (4, 9, 3)] {
            let (a, b, start) = (random(1, depth, rows), random(2, depth, columns), random(3, rows, columns));
            strips.replace(b.as_mat());
            for add in [false, true] {
                let mut c = start.clone();
                strips.multiply(c.as_mut_slice(), add, a.as_mat().transpose());
                for (i, j) in (0..rows).flat_map(|i| (0..columns).map(move |j| (i, j))) {
                    let product: f64 = (0..depth).map(|k| a.row(k)[i].wide() * b.row(k)[j].wide()).sum();
                    let expected = product + if add { start.row(i)[j].wide() } else { 0.0 };
                    assert!((c.row(i)[j].wide() - expected).abs() < tolerance, "{rows}×{depth}×{columns}");
                }
            }
        }
    }

    #[test]
    fn products_are_right_in_every_shape_and_on_every_instruction_set() {
        let mut archs = vec![pulp::Arch::new(), pulp::Arch::Scalar];
        #[cfg(target_arch = "x86_64")]
        archs.extend(pulp::x86::V3::try_new().map(pulp::Arch::V3));
        for arch in archs {
            FORCED.set(Some(arch));
            check_products::<f32>(1e-5);
            check_products::<f64>(1e-14);
        }
        FORCED.set(None);
    }
}
