//! The first of two stages: from a Hermitian matrix, dense or banded, to a narrow band, by matrix products.
//!
//! A block reflector Q = I − VTVᴴ clears [`NARROW`] columns below the narrow band. In a dense matrix that is all. In
//! a band of width w it fills the w×w block below, the *bulge*, whose first columns the next Q clears, and so on to the
//! end (Bischof, Lang and Sun 2000). That takes 6n²w operations, and a dense matrix 4n³/3.

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use rayon::prelude::*;

use super::NARROW;
use crate::error::Result;
use crate::linalg::dense::householder::BlockReflector;
use crate::linalg::dense::lanes::MAX_LANES;
use crate::linalg::dense::progress::Progress;
use crate::linalg::{Scalar, zeroed};

/// Columns of a diagonal block that are read together. They are used twice, so by judgement they are few enough to
/// stay in the cache.
const STRIP: usize = 96;
/// A diagonal block of up to this many rows has too few strips to share evenly among threads.
const MAX_SERIAL_ROWS: usize = 8 * STRIP;
/// The fewest columns that a thread fills, so that a small matrix stays on one thread.
const MIN_COLUMNS_PER_THREAD: usize = 64;
/// The real entries in a cache line of 64 bytes.
const CACHE_LINE: usize = 8;

/// A Hermitian band matrix: the entries on and below the diagonal, each column stored from its diagonal entry down.
pub(crate) struct Band<T> {
    pub size: usize,
    /// The bandwidth at the start: no entry is further than this from the diagonal.
    width: usize,
    /// The entries that are stored for each column, with room for the bulges.
    height: usize,
    entries: Vec<T>,
}

impl<T: Scalar> Band<T> {
    /// `fill` writes the column of that index, from the diagonal down, into zeros.
    pub fn new(size: usize, width: usize, fill: &(dyn Fn(usize, &mut [T]) + Sync)) -> Self {
        let width = stored_width(width);
        let height = stored_height(size, width);
        let mut entries = zeroed(size * height);
        let columns = entries.par_chunks_mut(height).enumerate().with_min_len(MIN_COLUMNS_PER_THREAD);
        columns.for_each(|(j, column)| fill(j, column));
        Self { size, width, height, entries }
    }

    /// The memory that [`Self::new`] takes.
    pub fn bytes(size: usize, width: usize) -> f64 {
        size as f64 * (stored_height(size, stored_width(width)) * size_of::<T>()) as f64
    }

    /// The entry (i, j) once the band has been narrowed. It is 0 outside the matrix.
    pub fn get(&self, i: usize, j: usize) -> T {
        let depth = i.abs_diff(j);
        if depth > NARROW || i.max(j) >= self.size {
            T::ZERO
        } else if i >= j {
            self.entries[j * self.height + depth]
        } else {
            self.entries[i * self.height + depth].conjugate()
        }
    }

    /// Reduces the bandwidth to [`NARROW`], and keeps the eigenvalues.
    pub fn narrow(&mut self, progress: Progress<'_>) -> Result<()> {
        if self.width <= NARROW {
            return Ok(());
        }
        let n = self.size;
        // The work on m columns grows as m² in a band, and as m³ in a dense matrix.
        let exponent = if 2 * self.width < n { 2 } else { 3 };
        for start in (0..n.saturating_sub(NARROW + 1)).step_by(NARROW) {
            self.clear_panel(start);
            progress(1.0 - ((n - start) as f64 / n as f64).powi(exponent))?;
        }
        Ok(())
    }

    /// Clears the [`NARROW`] columns from `start` on below the narrow band, and chases the bulge off the matrix.
    fn clear_panel(&mut self, start: usize) {
        let Self { size, width, height, .. } = *self;
        let (panel, rest) = self.entries[start * height..].split_at_mut(NARROW * height);
        let mut rows_left = size - start - NARROW;
        let panel = as_matrix(panel, height, NARROW + width.min(rows_left));
        let mut q = BlockReflector::from_qr(panel.get_mut(NARROW.., ..));
        // The next Q depends only on the first columns of the bulge. All other updates are left to other threads.
        rayon::in_place_scope(|scope| {
            for columns in rest.chunks_mut(width * height) {
                let count = columns.len() / height;
                let (diagonal, mut below) =
                    as_matrix(columns, height, rows_left.min(2 * width)).split_at_row_mut(count);
                rows_left -= count;
                if rows_left == 0 {
                    apply_on_both_sides(diagonal, &q);
                    break;
                }
                q.apply_right(below.rb_mut());
                let (bulge_panel, rest_of_bulge) = below.split_at_col_mut(NARROW);
                let next = BlockReflector::from_qr(bulge_panel);
                let current = std::mem::replace(&mut q, next.clone());
                scope.spawn(move |_| next.apply_adjoint(rest_of_bulge));
                scope.spawn(move |_| apply_on_both_sides(diagonal, &current));
            }
        });
    }
}

fn stored_width(width: usize) -> usize {
    width.max(NARROW).next_multiple_of(MAX_LANES)
}

/// The entries to store for each column of a band. A bulge doubles its width.
fn stored_height(size: usize, width: usize) -> usize {
    let needed = (2 * (width + NARROW)).min(size.max(NARROW + 1));
    // A stride of an odd number of cache lines spreads the columns over all sets of the cache.
    let lines = needed.div_ceil(CACHE_LINE) | 1;
    // The stride in `as_matrix` is one less than the height.
    lines * CACHE_LINE + 1
}

/// Views stored `columns` as an ordinary matrix of this many `rows`, from the first one's diagonal entry down.
///
/// Each stored column starts one row lower than the one before, so entries of the same row are `height` − 1 apart. The
/// view's entries above the diagonal belong to other columns, and must not be used.
fn as_matrix<T>(columns: &mut [T], height: usize, rows: usize) -> MatMut<'_, T> {
    let count = columns.len() / height;
    MatMut::from_column_major_slice_with_stride_mut(columns, rows, count, height - 1)
}

/// A ← QᴴAQ = A − VWᴴ − WVᴴ on the lower triangle, where W = Y − ½V·TᴴVᴴY and Y = AVT.
fn apply_on_both_sides<T: Scalar>(a: MatMut<'_, T>, q: &BlockReflector<T>) {
    let (n, k) = q.v.shape();
    let threads = if n > MAX_SERIAL_ROWS { rayon::current_num_threads() } else { 1 };
    let mut w = hermitian_product(a.rb(), q.vt.as_ref(), threads);
    let mut correction = Mat::<T>::zeros(k, k);
    matmul(&mut correction, Accum::Replace, q.vt.adjoint(), &w, T::from(-0.5), Par::Seq);
    matmul(&mut w, Accum::Add, &q.v, &correction, T::ONE, Par::Seq);
    // VWᴴ + WVᴴ = [V W]·[W V]ᴴ, which is one product.
    subtract_from_lower(a, hcat(&q.v, &w).as_ref(), hcat(&w, &q.v).as_ref(), threads);
}

/// AX, for the Hermitian A whose lower triangle is given. Each of the `threads` adds up some strips of its columns.
fn hermitian_product<T: Scalar>(a: MatRef<'_, T>, x: MatRef<'_, T>, threads: usize) -> Mat<T> {
    let (n, k) = x.shape();
    let x_adjoint = x.adjoint().to_owned();
    // Strips shorten to the right, so they are dealt to the threads back and forth: 0, 1, 2, 2, 1, 0, 0, 1, ….
    let thread_of = |strip: usize| {
        let turn = strip % (2 * threads);
        turn.min(2 * threads - 1 - turn)
    };
    let partial_sum = |thread: usize| {
        let mut y = Mat::zeros(n, k);
        for first in (0..n).step_by(STRIP) {
            if thread_of(first / STRIP) == thread {
                let strip = a.get(first.., first..n.min(first + STRIP));
                add_strip(y.get_mut(first.., ..), strip, x.get(first.., ..), x_adjoint.get(.., first..));
            }
        }
        y
    };
    let mut parts: Vec<Mat<T>> = (0..threads).into_par_iter().map(partial_sum).collect();
    let mut sum = parts.remove(0);
    for part in parts {
        sum += part;
    }
    sum
}

/// Y += AX, for what a `strip` of the lower triangle and its mirror image hold of A.
fn add_strip<T: Scalar>(y: MatMut<'_, T>, strip: MatRef<'_, T>, x: MatRef<'_, T>, x_adjoint: MatRef<'_, T>) {
    let width = strip.ncols();
    let (top, below) = strip.split_at_row(width);
    let (mut y_top, y_below) = y.split_at_row_mut(width);
    let x_top = x.get(..width, ..);
    let square =
        Mat::from_fn(width, width, |i, j| if i >= j { top[(i, j)] } else { top[(j, i)].conjugate() });
    matmul(y_top.rb_mut(), Accum::Add, &square, x_top, T::ONE, Par::Seq);
    matmul(y_below, Accum::Add, below, x_top, T::ONE, Par::Seq);
    // The mirror image gives BᴴX, where B is the part below. It is computed as (XᴴB)ᴴ, for which faer need not copy B.
    let mut mirrored = Mat::<T>::zeros(x.ncols(), width);
    matmul(&mut mirrored, Accum::Replace, x_adjoint.get(.., width..), below, T::ONE, Par::Seq);
    y_top += mirrored.adjoint();
}

/// Two matrices of the same shape, side by side.
fn hcat<T: Scalar>(left: &Mat<T>, right: &Mat<T>) -> Mat<T> {
    let (rows, columns) = left.shape();
    let mut joined = Mat::zeros(rows, 2 * columns);
    joined.get_mut(.., ..columns).copy_from(left);
    joined.get_mut(.., columns..).copy_from(right);
    joined
}

/// A ← A − LRᴴ, on the lower triangle alone.
fn subtract_from_lower<T: Scalar>(
    a: MatMut<'_, T>,
    left: MatRef<'_, T>,
    right: MatRef<'_, T>,
    threads: usize,
) {
    let width = if threads > 1 { 2 * STRIP } else { left.nrows() };
    a.par_col_chunks_mut(width).enumerate().with_max_len(1).for_each(|(index, strip)| {
        let first = index * width;
        let count = strip.ncols();
        let right_adjoint = right.get(first..first + count, ..).adjoint();
        let (top, below) = strip.get_mut(first.., ..).split_at_row_mut(count);
        let (left_top, left_below) = left.get(first.., ..).split_at_row(count);
        triangular::matmul(
            top,
            BlockStructure::TriangularLower,
            Accum::Add,
            left_top,
            BlockStructure::Rectangular,
            right_adjoint,
            BlockStructure::Rectangular,
            -T::ONE,
            Par::Seq,
        );
        matmul(below, Accum::Add, left_below, right_adjoint, -T::ONE, Par::Seq);
    });
}
