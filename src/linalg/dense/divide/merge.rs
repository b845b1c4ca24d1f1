//! From the eigenpairs (d, Q) of two halves to those of Q(D + ρzzᵀ)Qᵀ.

use bytemuck::{cast_slice, cast_slice_mut};
use faer::linalg::matmul::matmul;
use faer::reborrow::ReborrowMut;
use faer::{Accum, Mat, MatMut, Par};
use rayon::prelude::*;

use super::cauchy::CauchyMatrix;
use super::deflate::{Deflation, Support, deflate};
use super::secular::Secular;
use crate::error::Result;
use crate::linalg::dense::lanes::column_mut;
use crate::linalg::{Scalar, zeros};

/// The rows of Q that are multiplied at once. They make whole patches of faer's product.
const TILE_ROWS: usize = 96;
/// A product with fewer entries in its result is not worth waking a thread for, by judgement.
const MIN_ENTRIES_PER_THREAD: usize = 1 << 13;

/// The eigenvectors of D + ρzzᵀ, as something to multiply by.
pub(super) struct Merge {
    deflation: Deflation,
    secular: Secular,
}

impl Merge {
    /// Replaces `d` by the merged eigenvalues, in no order.
    pub fn new(d: &mut [f64], mut z: Vec<f64>, rho: f64) -> Result<Self> {
        let deflation = deflate(d, &mut z, rho);
        let of_active = |values: &[f64]| Vec::from_iter(deflation.active.iter().map(|&j| values[j]));
        let secular = Secular::solve(of_active(d), &of_active(&z), rho)?;
        for (&j, root) in deflation.active.iter().zip(&secular.roots) {
            d[j] = root.value();
        }
        Ok(Self { deflation, secular })
    }

    /// Gets ready for rows of Q that lie on this `side`. The columns that are zero there are left out of the product.
    pub fn for_rows(&self, side: Support) -> RowMerge<'_> {
        let Deflation { active, supports, .. } = &self.deflation;
        let is_nonzero = |column: usize| {
            side == Support::Both || supports[column] == side || supports[column] == Support::Both
        };
        let terms: Vec<usize> = (0..active.len()).filter(|&term| is_nonzero(active[term])).collect();
        let inputs = terms.iter().map(|&term| active[term]).collect();
        RowMerge { deflation: &self.deflation, inputs, matrix: CauchyMatrix::new(&self.secular, &terms) }
    }
}

/// A [`Merge`] that is ready for some rows of Q.
pub(super) struct RowMerge<'a> {
    deflation: &'a Deflation,
    /// The columns of Q that the `matrix` has rows for.
    inputs: Vec<usize>,
    matrix: CauchyMatrix,
}

impl RowMerge<'_> {
    /// Multiplies the `rows` by the eigenvectors, in place.
    pub fn apply<T: Scalar>(&self, rows: MatMut<'_, T>) {
        let Deflation { active, rotations, .. } = self.deflation;
        for_each_tile(rows, self.matrix.work_columns, &|mut tile, mut work| {
            rotations.iter().for_each(|rotation| rotation.apply(tile.rb_mut()));
            load(work.rb_mut(), tile.rb_mut(), self.inputs.iter().copied());
            self.matrix.multiply(work.rb_mut());
            store(tile, active.iter().copied(), work.get_mut(.., self.matrix.work_columns - active.len()..));
        });
    }
}

/// `rows` ← `rows`·Z.
pub(super) fn multiply_in_place<T: Scalar>(rows: MatMut<'_, T>, z: &Mat<f64>) {
    let n = z.ncols();
    for_each_tile(rows, 2 * n, &|mut tile, work| {
        let (mut input, mut output) = work.split_at_col_mut(n);
        load(input.rb_mut(), tile.rb_mut(), 0..n);
        matmul(output.rb_mut(), Accum::Replace, input, z, 1.0, Par::Seq);
        store(tile, 0..n, output);
    });
}

/// Calls `work` on all threads with each tile of the `rows`, and with real scratch of so many `columns`. The factors are real,
/// so a complex row is worked on as two.
fn for_each_tile<T: Scalar>(
    rows: MatMut<'_, T>,
    columns: usize,
    work: &(dyn Fn(MatMut<'_, T>, MatMut<'_, f64>) + Sync),
) {
    let parts_per_entry = size_of::<T>() / size_of::<f64>();
    let tile_rows = (TILE_ROWS / parts_per_entry).min(rows.nrows());
    let tiles = rows.nrows().div_ceil(tile_rows);
    let entries = rows.nrows() * rows.ncols();
    // All threads' scratch together stays within twice the size of the rows, for which the solver's memory has room.
    let within_memory = 2 * entries / (tile_rows * columns).max(1);
    let threads =
        (entries / MIN_ENTRIES_PER_THREAD).min(within_memory).clamp(1, rayon::current_num_threads());
    rows.par_row_chunks_mut(tiles.div_ceil(threads) * tile_rows).for_each(|mut share| {
        let mut scratch = zeros::<f64>(parts_per_entry * tile_rows, columns);
        for first in (0..share.nrows()).step_by(tile_rows) {
            let count = tile_rows.min(share.nrows() - first);
            work(share.rb_mut().subrows_mut(first, count), scratch.get_mut(..parts_per_entry * count, ..));
        }
    });
}

/// Copies some `columns` of a `tile` to the first ones of `work`.
fn load<T: Scalar>(mut work: MatMut<'_, f64>, mut tile: MatMut<'_, T>, columns: impl Iterator<Item = usize>) {
    for (k, j) in columns.enumerate() {
        column_mut(work.rb_mut(), k).copy_from_slice(cast_slice(column_mut(tile.rb_mut(), j)));
    }
}

/// Copies the first columns of `work` to these `columns` of a `tile`.
fn store<T: Scalar>(
    mut tile: MatMut<'_, T>,
    columns: impl Iterator<Item = usize>,
    mut work: MatMut<'_, f64>,
) {
    for (k, j) in columns.enumerate() {
        cast_slice_mut(column_mut(tile.rb_mut(), j)).copy_from_slice(column_mut(work.rb_mut(), k));
    }
}
