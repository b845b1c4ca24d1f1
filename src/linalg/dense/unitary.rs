//! A unitary matrix as blocks of reflections and a diagonal of phases, W = Q₀Q₁…P.

use std::any::Any;
use std::iter::successors;

use faer::perm::swap_cols_idx;
use faer::reborrow::ReborrowMut;
use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;

use super::reflect::Reflections;
use crate::linalg::Scalar;

/// Reflections that are applied together.
const BLOCK: usize = 192;
/// Columns that a thread takes at a time.
const COLUMNS: usize = 512;

pub(super) struct Unitary<T> {
    /// Each acts on as many of the last rows as it has.
    blocks: Vec<Reflections<T>>,
    phases: Vec<T>,
}

impl<T: Scalar> Unitary<T> {
    /// Column k of `v` holds reflection k, from row k on.
    pub fn from_reflections(v: MatRef<'_, T>, taus: &[f64], phases: Vec<T>) -> Self {
        let block = |(at, taus): (usize, &[f64])| {
            let mut v = v.get(at * BLOCK.., at * BLOCK..at * BLOCK + taus.len()).to_owned();
            (0..v.ncols()).for_each(|k| v.get_mut(..k, k).fill(T::ZERO));
            Reflections::new(v, taus)
        };
        Self { blocks: taus.par_chunks(BLOCK).enumerate().map(block).collect(), phases }
    }

    /// Its first columns are what Gram–Schmidt makes of those of `a`.
    pub fn from_columns(mut a: MatMut<'_, T>, progress: &dyn Fn(f64)) -> Self {
        let k = a.ncols();
        let mut blocks = vec![Reflections::clearing(a.rb_mut().get_mut(.., ..BLOCK.min(k)))];
        for start in (BLOCK..k).step_by(BLOCK) {
            let (mut next, rest) =
                a.rb_mut().get_mut(start - BLOCK.., start..).split_at_col_mut(BLOCK.min(k - start));
            let q = &blocks[blocks.len() - 1];
            // The next block is found while the other threads go on with this one.
            let (block, ()) = rayon::join(
                || {
                    q.apply_adjoint(next.rb_mut());
                    Reflections::clearing(next.get_mut(BLOCK.., ..))
                },
                || rest.par_col_chunks_mut(COLUMNS / 2).with_max_len(1).for_each(|x| q.apply_adjoint(x)),
            );
            blocks.push(block);
            progress(1.0 - ((k - start) as f64 / k as f64).powi(2));
        }
        Self { blocks, phases: (0..k).map(|j| a[(j, j)].phase()).collect() }
    }

    /// Lets `rest` act on the columns from the last given one on. It must leave the first of them alone.
    pub fn extend(&mut self, rest: Self) {
        let last = self.phases.pop().unwrap_or(T::ONE);
        self.phases.extend(rest.phases.into_iter().map(|phase| last * phase));
        self.blocks.extend(rest.blocks);
    }

    /// WZ, for the columns of Z in this `order`, in 2n³ operations.
    pub fn times(self, mut z: Mat<f64>, order: &[usize], progress: &dyn Fn(f64)) -> Mat<T> {
        // Where the column for place j is, once the places before it are filled.
        let moved = |j: usize| successors(Some(order[j]), |&k| (k < j).then(|| order[k])).last().unwrap_or(j);
        let swaps = Vec::from_iter((0..order.len()).map(moved));
        z.par_row_chunks_mut(2 * COLUMNS).for_each(|mut rows| {
            swaps.iter().enumerate().for_each(|(j, &k)| swap_cols_idx(rows.rb_mut(), j, k))
        });
        // A real result takes over the memory of Z.
        let mut u = match (&mut z as &mut dyn Any).downcast_mut::<Mat<T>>() {
            Some(same) => std::mem::replace(same, Mat::new()),
            None => Mat::from_fn(z.nrows(), z.ncols(), |i, j| T::from(z[(i, j)])),
        };
        drop(z);
        u.par_col_iter_mut()
            .with_min_len(64)
            .for_each(|u| u.iter_mut().zip(&self.phases).for_each(|(u, &phase)| *u *= phase));
        self.reflect(u.as_mut(), progress);
        u
    }

    /// X ← Q₀Q₁…X, without the phases.
    pub fn reflect(&self, mut x: MatMut<'_, T>, progress: &dyn Fn(f64)) {
        let ((n, m), threads) = (x.shape(), rayon::current_num_threads());
        let width = m.div_ceil(m.div_ceil(COLUMNS).next_multiple_of(threads)).next_multiple_of(8).max(64);
        for blocks in self.blocks.rchunks(4) {
            x.rb_mut().par_col_chunks_mut(width).with_max_len(1).for_each(|mut x| {
                blocks.iter().rev().for_each(|q| q.apply(x.rb_mut().get_mut(n - q.v.nrows().., ..)))
            });
            progress((blocks[0].v.nrows() as f64 / n as f64).powi(2));
        }
    }
}
