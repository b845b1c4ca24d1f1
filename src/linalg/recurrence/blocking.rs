//! One signal on a large unweighted graph without locality, by propagation blocking (Beamer, Asanović and Patterson 2017).
//!
//! The general kernel reads such a signal at random places, and waits for each. Here the entries are sorted into *cells*
//! of the matrix: a group of rows by a range of columns. Within a cell the signal is read in order, and only the group's
//! sums, which fit the cache, are touched at random. Each row still adds its terms by ascending column.
//!
//! A filter on a block model of 500,000 nodes is 1.2 times as fast for it.

use rayon::prelude::*;

use super::kernel::{RowFactors, TileStep};
use super::passes::Recurrence;
use crate::error::Result;
use crate::linalg::block::TILE;
use crate::linalg::scalar::Element;
use crate::linalg::simd::vectorized;
use crate::linalg::sparse::Pattern;

/// The columns of a cell, so that a column within it fits 16 bits.
const CELL_COLUMNS: usize = 1 << 16;
/// The most rows of a cell. Their sums then take 128 KiB, and stay in the second-level cache.
const MAX_CELL_ROWS: usize = 1 << 14;
/// Each thread gets at least this many groups of rows, so that they even out.
const GROUPS_PER_THREAD: usize = 4;

/// An entry's place within its cell.
#[derive(Clone, Copy)]
struct Entry {
    column: u16,
    row: u16,
}

/// A pattern, cut into cells.
pub(super) struct Cells {
    /// The rows of a group: a power of two, and whole tiles.
    group_rows: usize,
    /// For each range of columns and each group of rows, the entries by ascending column.
    entries: Vec<Vec<Vec<Entry>>>,
}

impl Cells {
    /// The cells of a symmetric `pattern`, if its rows are sorted and read from more than two cells' width away. A
    /// narrower band stays in the cache as it is.
    pub fn find(pattern: &Pattern) -> Option<Self> {
        if !pattern.is_sorted() || pattern.bandwidth() <= 2 * CELL_COLUMNS {
            return None;
        }
        let n = pattern.height();
        let group_rows = (n / GROUPS_PER_THREAD / rayon::current_num_threads())
            .next_power_of_two()
            .clamp(TILE, MAX_CELL_ROWS);
        let row_bits = group_rows.ilog2();
        let cells_of_range = |first: usize| {
            let end = n.min(first + CELL_COLUMNS);
            let groups = n.div_ceil(group_rows);
            // A quarter more than the mean, so that few cells have to grow.
            let capacity = (pattern.offsets()[end] - pattern.offsets()[first]) / groups * 5 / 4;
            let mut cells: Vec<Vec<Entry>> = (0..groups).map(|_| Vec::with_capacity(capacity)).collect();
            for column in first..end {
                // By symmetry, the entries of a column are those of the row with its index.
                for &row in pattern.row(column) {
                    let entry = Entry {
                        column: (column - first) as u16,
                        row: (row as usize & (group_rows - 1)) as u16,
                    };
                    cells[(row >> row_bits) as usize].push(entry);
                }
            }
            cells
        };
        let ranges = (0..n.div_ceil(CELL_COLUMNS)).into_par_iter();
        Some(Self { group_rows, entries: ranges.map(|range| cells_of_range(range * CELL_COLUMNS)).collect() })
    }

    /// Runs a recurrence on one signal, pass by pass.
    pub fn run<T: Element>(
        &self,
        factors: &[RowFactors<T::Factor>],
        recurrence: Recurrence<'_, T>,
    ) -> Result<()> {
        let Recurrence { passes, steps, blocks, mut visitors, progress } = recurrence;
        for pass in passes {
            let [current, next] = &mut *blocks;
            let current = current.as_slice();
            let groups = next
                .as_mut_slice()
                .par_chunks_mut(self.group_rows)
                .zip(visitors.par_chunks_mut(self.group_rows / TILE));
            groups.enumerate().for_each(|(group, (next, visitors))| {
                let first_row = group * self.group_rows;
                let sums = self.neighbor_sums(group, current);
                let rows = TileStep { step: steps(pass), width: 1, current, first_held: 0, next, first_row };
                vectorized(
                    #[inline(always)]
                    || finish_step(&sums, &factors[first_row..], rows),
                );
                let tiles = current[first_row..].chunks(TILE).zip(next.chunks_mut(TILE));
                for (visit, (current, next)) in visitors.iter_mut().zip(tiles) {
                    visit(pass, current, next);
                }
            });
            blocks.swap(0, 1);
            progress(pass + 1)?;
        }
        Ok(())
    }

    /// Σⱼ xⱼ over the neighbours j, for each row of a `group`.
    fn neighbor_sums<T: Element>(&self, group: usize, x: &[T]) -> Vec<T> {
        let mut sums = vec![T::zeroed(); self.group_rows];
        for (cells, x) in self.entries.iter().zip(x.chunks(CELL_COLUMNS)) {
            for entry in &cells[group] {
                sums[usize::from(entry.row)] += x[usize::from(entry.column)];
            }
        }
        sums
    }
}

/// The rest of the step, once each row's neighbours are added up.
#[inline(always)]
fn finish_step<T: Element>(sums: &[T], factors: &[RowFactors<T::Factor>], tile: TileStep<'_, T>) {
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
