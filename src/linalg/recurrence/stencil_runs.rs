//! One signal on an unweighted grid.
//!
//! With one signal an edge moves a single number, so the general kernel has nothing to vectorise. But in a grid, long
//! runs of rows have the same stencil: each row's neighbours are those of the row before, moved along by one. Such
//! rows are summed side by side, in the same order as by the general kernel.
//!
//! A filter on the pixels of an image is 1.4 times as fast for it. Other graphs have no such runs, and do not use it.

use rayon::prelude::*;

use super::kernel::{RowFactors, TileStep};
use crate::linalg::block::TILE;
use crate::linalg::scalar::Element;
use crate::linalg::simd::vectorized;
use crate::linalg::sparse::Pattern;

/// The shortest run that is summed side by side: one vector register of AVX-512.
const MIN_RUN: usize = 8;
/// The rows in which one thread looks for runs. They are whole tiles, since no run is used across a tile's end.
const ROWS_PER_TASK: usize = 16 * TILE;

/// For each row, how many rows from it on have its stencil, up to 255.
pub(super) struct StencilRuns(Vec<u8>);

impl StencilRuns {
    /// The runs, if more than half of the rows start one that is long enough.
    pub fn find(pattern: &Pattern) -> Option<Self> {
        let mut lengths = vec![1u8; pattern.height()];
        lengths.par_chunks_mut(ROWS_PER_TASK).enumerate().for_each(|(task, lengths)| {
            let first = task * ROWS_PER_TASK;
            for at in (0..lengths.len() - 1).rev() {
                if is_moved_by_one(pattern.row(first + at), pattern.row(first + at + 1)) {
                    lengths[at] = lengths[at + 1].saturating_add(1);
                }
            }
        });
        let in_long_runs = lengths.iter().filter(|&&length| usize::from(length) >= MIN_RUN).count();
        (2 * in_long_runs > lengths.len()).then_some(Self(lengths))
    }

    /// One step on a `tile` of one signal.
    #[inline(never)]
    pub fn step<T: Element>(
        &self,
        pattern: &Pattern,
        factors: &[RowFactors<T::Factor>],
        tile: TileStep<'_, T>,
    ) {
        vectorized(
            #[inline(always)]
            || {
                let mut sums = [T::zeroed(); TILE];
                self.add_neighbors(pattern, &tile, &mut sums);
                finish_step(&sums, &factors[tile.first_row..], tile);
            },
        );
    }

    /// Adds Σⱼ xⱼ over the neighbours j to the sum of each row of the tile.
    #[inline(always)]
    fn add_neighbors<T: Element>(&self, pattern: &Pattern, tile: &TileStep<'_, T>, sums: &mut [T; TILE]) {
        let mut at = 0;
        while at < tile.next.len() {
            let neighbors = pattern.row(tile.first_row + at);
            let run = usize::from(self.0[tile.first_row + at]).min(tile.next.len() - at);
            if run < MIN_RUN {
                let terms = neighbors.iter().map(|&j| tile.current[j as usize - tile.first_held]);
                sums[at] = terms.fold(T::zeroed(), |sum, term| sum + term);
                at += 1;
                continue;
            }
            for &j in neighbors {
                let terms = &tile.current[j as usize - tile.first_held..][..run];
                for (sum, &term) in sums[at..at + run].iter_mut().zip(terms) {
                    *sum += term;
                }
            }
            at += run;
        }
    }
}

fn is_moved_by_one(row: &[u32], next_row: &[u32]) -> bool {
    row.len() == next_row.len() && row.iter().zip(next_row).all(|(column, next)| column + 1 == *next)
}

/// The rest of the step, once each row's neighbours are added up.
#[inline(always)]
pub(super) fn finish_step<T: Element>(sums: &[T], factors: &[RowFactors<T::Factor>], tile: TileStep<'_, T>) {
    let scale = T::factor(tile.step.scale);
    let shift = T::factor(tile.step.shift);
    let carry = T::factor(tile.step.carry);
    let reads_next = tile.step.carry != 0.0;
    let own_values = &tile.current[tile.first_row - tile.first_held..];
    for (next, ((sum, row), own)) in tile.next.iter_mut().zip(sums.iter().zip(factors).zip(own_values)) {
        let value = sum.scaled(scale * row.neighbors) + own.scaled(scale * row.diagonal + shift);
        *next = if reads_next { value + next.scaled(carry) } else { value };
    }
}
