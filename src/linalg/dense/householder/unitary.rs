//! A unitary matrix that is never formed, but kept as block reflectors and a diagonal of phases, W = Q₀Q₁…P.

use std::any::Any;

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
/// Rows in one task of [`Unitary::apply_right`].
const ROWS_PER_TASK: usize = 192;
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

    /// X ← XW.
    pub fn apply_right(&self, x: MatMut<'_, T>) {
        let n = x.ncols();
        x.par_row_chunks_mut(ROWS_PER_TASK).for_each(|mut rows| {
            for q in &self.blocks {
                q.apply_right(rows.rb_mut().get_mut(.., n - q.v.nrows()..));
            }
            for (mut column, &phase) in rows.col_iter_mut().zip(&self.phases) {
                column *= faer::Scale(phase);
            }
        });
    }

    /// WZ, in 2n³ operations.
    pub fn times(self, z: Mat<f64>, progress: Progress<'_>) -> Result<Mat<T>> {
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
    fn apply_reflections(&self, mut x: MatMut<'_, T>, progress: Progress<'_>) -> Result<()> {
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

/// The same matrix with entries of type `T`. If that is `f64`, it keeps its memory.
fn into_scalars<T: Scalar>(mut z: Mat<f64>) -> Mat<T> {
    match (&mut z as &mut dyn Any).downcast_mut::<Mat<T>>() {
        Some(same) => std::mem::replace(same, Mat::new()),
        None => Mat::from_fn(z.nrows(), z.ncols(), |i, j| T::from(z[(i, j)])),
    }
}
