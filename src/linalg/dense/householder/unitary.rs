//! A unitary matrix that is never formed, but kept as block reflectors and a diagonal of phases, W = Q₀Q₁…P.

use std::any::Any;

use faer::perm::swap_cols_idx;
use faer::reborrow::ReborrowMut;
use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::reflect::BlockReflector;
use crate::error::Result;
use crate::linalg::Scalar;
use crate::linalg::dense::lanes::MAX_LANES;
use crate::linalg::dense::progress::Progress;

// These sizes are judgements. They keep the matrix products large enough to run near the processor's peak, and leave
// enough tasks to keep the threads evenly busy.
/// Reflections in one block reflector.
const BLOCK: usize = 192;
/// The most and the fewest columns in one task of [`Unitary::apply_reflections`].
const MAX_COLUMNS_PER_TASK: usize = 512;
const MIN_COLUMNS_PER_TASK: usize = 64;
/// Columns in one task of the QR factorisation.
const QR_COLUMNS_PER_TASK: usize = 256;
/// Rows in one task of permuting columns.
const ROWS_PER_TASK: usize = 1024;
/// Block reflectors that are applied between two reports of progress, for which the threads wait for each other.
const BLOCKS_PER_REPORT: usize = 4;

pub(crate) struct Unitary<T> {
    /// Q₀, Q₁, …. One whose vectors have m entries acts on the last m rows.
    blocks: Vec<BlockReflector<T>>,
    /// The diagonal of P.
    phases: Vec<T>,
}

impl<T: Scalar> Unitary<T> {
    /// Column k of `v` holds the vector of reflection k, from row k on. What is above that is ignored.
    pub fn from_reflections(v: MatRef<'_, T>, taus: &[f64], phases: Vec<T>) -> Self {
        let block = |(index, taus): (usize, &[f64])| {
            let first = index * BLOCK;
            let mut v = v.get(first.., first..first + taus.len()).to_owned();
            for k in 0..v.ncols() {
                v.get_mut(..k, k).fill(T::ZERO);
            }
            BlockReflector::new(v, taus)
        };
        Self { blocks: taus.par_chunks(BLOCK).enumerate().map(block).collect(), phases }
    }

    /// The W of a blocked QR factorisation A = WR in which R has a positive diagonal. Its first columns are therefore
    /// what Gram–Schmidt makes of those of `a`, which is overwritten.
    pub fn from_columns(mut a: MatMut<'_, T>, progress: Progress<'_>) -> Result<Self> {
        let k = a.ncols();
        let mut blocks = vec![BlockReflector::from_qr(a.rb_mut().get_mut(.., ..BLOCK.min(k)))];
        for start in (BLOCK..k).step_by(BLOCK) {
            let latest = &blocks[blocks.len() - 1];
            let trailing = a.rb_mut().get_mut(start - BLOCK.., start..);
            let (mut panel, rest) = trailing.split_at_col_mut(BLOCK.min(k - start));
            // Look-ahead: one thread updates and factorises the next panel, while the others update the rest.
            let factorize_panel = || {
                latest.apply_adjoint(panel.rb_mut());
                BlockReflector::from_qr(panel.get_mut(BLOCK.., ..))
            };
            let update_rest = || {
                let tasks = rest.par_col_chunks_mut(QR_COLUMNS_PER_TASK).with_max_len(1);
                tasks.for_each(|columns| latest.apply_adjoint(columns));
            };
            let (next, ()) = rayon::join(factorize_panel, update_rest);
            blocks.push(next);
            // The work that is left is guessed as the square of the share of columns left.
            progress(1.0 - ((k - start) as f64 / k as f64).powi(2))?;
        }
        Ok(Self { blocks, phases: (0..k).map(|j| a[(j, j)].phase()).collect() })
    }

    /// W ← W·diag(I, `rest`), for a W that [`Self::from_columns`] has made. The two overlap in the last of those
    /// columns, which the reflections of `rest` must leave alone.
    pub fn extend(&mut self, rest: Self) {
        // The whole trailing block takes that column's phase, so that the subdiagonal entry which joins the two stays
        // real. Being a scalar, it commutes with the reflections of `rest`.
        let shared_phase = self.phases.pop().unwrap_or(T::ONE);
        self.phases.extend(rest.phases.into_iter().map(|phase| shared_phase * phase));
        self.blocks.extend(rest.blocks);
    }

    /// WZ, for the columns of Z in this `order`, in 2n³ operations.
    pub fn times(self, mut z: Mat<f64>, order: &[usize], progress: Progress<'_>) -> Result<Mat<T>> {
        permute_columns(z.as_mut(), order);
        let mut u = into_scalars::<T>(z);
        u.par_col_iter_mut().with_min_len(MIN_COLUMNS_PER_TASK).for_each(|column| {
            for (entry, &phase) in column.iter_mut().zip(&self.phases) {
                *entry *= phase;
            }
        });
        self.apply_reflections(u.as_mut(), progress)?;
        Ok(u)
    }

    /// X ← Q₀Q₁…X, without the phases.
    pub fn apply_reflections(&self, mut x: MatMut<'_, T>, progress: Progress<'_>) -> Result<()> {
        let (n, columns) = x.shape();
        // Every thread gets the same number of tasks.
        let tasks = columns.div_ceil(MAX_COLUMNS_PER_TASK).next_multiple_of(rayon::current_num_threads());
        let width = columns.div_ceil(tasks.max(1)).next_multiple_of(MAX_LANES).max(MIN_COLUMNS_PER_TASK);
        for blocks in self.blocks.rchunks(BLOCKS_PER_REPORT) {
            x.rb_mut().par_col_chunks_mut(width).with_max_len(1).for_each(|mut part| {
                for q in blocks.iter().rev() {
                    q.apply(part.rb_mut().get_mut(n - q.v.nrows().., ..));
                }
            });
            // A block costs in proportion to its rows, and they are applied from the shortest up.
            progress((blocks[0].v.nrows() as f64 / n as f64).powi(2))?;
        }
        Ok(())
    }
}

/// Moves column `order[j]` to place j, by swaps, so that no second matrix is needed.
fn permute_columns(z: MatMut<'_, f64>, order: &[usize]) {
    let mut swaps = Vec::with_capacity(order.len());
    for j in 0..order.len() {
        // A column that began before place j has been swapped away since. Follow it to where it is now.
        let mut source = order[j];
        while source < j {
            source = order[source];
        }
        swaps.push(source);
    }
    z.par_row_chunks_mut(ROWS_PER_TASK).for_each(|mut rows| {
        for (j, &source) in swaps.iter().enumerate() {
            swap_cols_idx(rows.rb_mut(), j, source);
        }
    });
}

/// The same matrix with entries of type `T`. If that is `f64`, it keeps its memory.
fn into_scalars<T: Scalar>(mut z: Mat<f64>) -> Mat<T> {
    match (&mut z as &mut dyn Any).downcast_mut::<Mat<T>>() {
        Some(same) => std::mem::replace(same, Mat::new()),
        None => Mat::from_fn(z.nrows(), z.ncols(), |i, j| T::from(z[(i, j)])),
    }
}
