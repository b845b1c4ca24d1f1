//! Signals on an unweighted grid.
//!
//! In a grid, long *runs* of rows have the same stencil: each row's neighbours are those of the row before, moved along by one.
//! The step on a run is then a sum of a few shifted slices of the block, which reads no index and fills the vector registers
//! however few the signals are. The terms are added in the same order as by the general kernel.
//!
//! Other graphs have no such runs, and do not use it.

use rayon::prelude::*;

use super::kernel::{RowFactors, TileStep};
use super::passes::Step;
use crate::linalg::block::TILE;
use crate::linalg::scalar::Element;
use crate::linalg::simd::vectorized;
use crate::linalg::sparse::Pattern;

/// The shortest run that pays: for one signal, it fills a vector register of AVX-512.
const MIN_RUN: usize = 8;
/// The rows in which one thread looks for runs. They are whole tiles, since no run is used across a tile's end.
const ROWS_PER_TASK: usize = 16 * TILE;

pub(super) struct StencilRuns {
    /// For each row, how many rows after it are in its run, up to 255.
    followers: Vec<u8>,
    /// Whether the rows of a run also have the same factors, as a Laplacian's do. Otherwise the runs serve only one signal.
    pub share_factors: bool,
}

impl StencilRuns {
    /// The runs, if more than half of the rows start one that is long enough.
    pub fn find<F: PartialEq + Sync>(pattern: &Pattern, factors: &[RowFactors<F>]) -> Option<Self> {
        let moved = runs_where(pattern.height(), |i| is_moved_by_one(pattern.row(i), pattern.row(i + 1)))?;
        Some(match runs_where(pattern.height(), |i| moved[i] > 0 && factors[i] == factors[i + 1]) {
            Some(followers) => Self { followers, share_factors: true },
            None => Self { followers: moved, share_factors: false },
        })
    }

    /// One step on a `tile`.
    #[inline(never)]
    pub fn step<T: Element>(
        &self,
        pattern: &Pattern,
        factors: &[RowFactors<T::Factor>],
        tile: TileStep<'_, T>,
    ) {
        let TileStep { step, width, current, first_held, mut next, first_row } = tile;
        vectorized(
            #[inline(always)]
            || {
                let mut row = first_row;
                while !next.is_empty() {
                    let rows = (1 + usize::from(self.followers[row])).min(next.len() / width);
                    let (neighbors, factors) = (pattern.row(row), &factors[row..]);
                    let run = Run { step, current, first_held, width, row, neighbors, factors };
                    let outputs = next.split_off_mut(..rows * width).expect("the rows are the tile's");
                    // Four registers of AVX-512 at a time, then one, and then what is left.
                    let mut done = 0;
                    if self.share_factors {
                        done = run.step::<32, true>(outputs, done);
                        done = run.step::<8, true>(outputs, done);
                        run.step::<1, true>(outputs, done);
                    } else {
                        done = run.step::<8, false>(outputs, done);
                        run.step::<1, false>(outputs, done);
                    }
                    row += rows;
                }
            },
        );
    }
}

/// The followers of each of n rows, where `continues(i)` tells whether row i + 1 is in the run of row i.
fn runs_where(n: usize, continues: impl Fn(usize) -> bool + Sync) -> Option<Vec<u8>> {
    let mut followers = vec![0u8; n];
    followers.par_chunks_mut(ROWS_PER_TASK).enumerate().for_each(|(task, followers)| {
        for at in (0..followers.len() - 1).rev() {
            if continues(task * ROWS_PER_TASK + at) {
                followers[at] = followers[at + 1].saturating_add(1);
            }
        }
    });
    let in_long_runs = followers.iter().filter(|&&count| 1 + usize::from(count) >= MIN_RUN).count();
    (2 * in_long_runs > n).then_some(followers)
}

fn is_moved_by_one(row: &[u32], next_row: &[u32]) -> bool {
    row.len() == next_row.len() && row.iter().zip(next_row).all(|(column, next)| column + 1 == *next)
}

/// What the step on one run reads.
struct Run<'a, T: Element> {
    step: Step,
    current: &'a [T],
    first_held: usize,
    width: usize,
    /// The run's first row, and that row's neighbours.
    row: usize,
    neighbors: &'a [u32],
    /// Those of the run's rows, from the first on.
    factors: &'a [RowFactors<T::Factor>],
}

impl<T: Element> Run<'_, T> {
    /// Makes the run's `outputs` from entry `at` on, N at a time, and returns where it stopped.
    #[inline(always)]
    fn step<const N: usize, const SHARED_FACTORS: bool>(&self, outputs: &mut [T], mut at: usize) -> usize {
        let (scale, shift, carry) =
            (T::factor(self.step.scale), T::factor(self.step.shift), T::factor(self.step.carry));
        let (of_sum, of_own) = (scale * self.factors[0].neighbors, scale * self.factors[0].diagonal + shift);
        while let Some(output) = outputs[at..].first_chunk_mut::<N>() {
            let mut sum = [T::zeroed(); N];
            for &j in self.neighbors {
                let terms = self.inputs::<N>(j as usize, at);
                for c in 0..N {
                    sum[c] += terms[c];
                }
            }
            let own = self.inputs::<N>(self.row, at);
            if SHARED_FACTORS {
                for c in 0..N {
                    sum[c] = sum[c].scaled(of_sum) + own[c].scaled(of_own);
                }
            } else {
                for (c, row) in self.factors[at..][..N].iter().enumerate() {
                    sum[c] =
                        sum[c].scaled(scale * row.neighbors) + own[c].scaled(scale * row.diagonal + shift);
                }
            }
            if self.step.carry != 0.0 {
                for c in 0..N {
                    sum[c] += output[c].scaled(carry);
                }
            }
            *output = sum;
            at += N;
        }
        at
    }

    /// N entries of the input, `at` so many after the start of a `row`.
    #[inline(always)]
    fn inputs<const N: usize>(&self, row: usize, at: usize) -> &[T] {
        &self.current[(row - self.first_held) * self.width + at..][..N]
    }
}
