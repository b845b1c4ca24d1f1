//! A matrix and its transpose, ready for the kernel, and the way from the caller's rows to theirs.

use std::ops::Range;
use std::sync::OnceLock;

use crate::error::Result;
use crate::hash;
use crate::linalg::block::{Block, TILE};
use crate::linalg::chunks::for_each_chunk;
use crate::linalg::pages::zeroed;
use crate::linalg::real::Real;
use crate::linalg::recurrence::{Affine, Recurrence, ScaledCsr, Step, Visitor};
use crate::linalg::sparse::order::{Permutation, for_locality, gains_from_grouping, grouped_by_length};
use crate::linalg::sparse::{Csr, Pattern};
use crate::resources::{Resources, cached};

/// With fewer rows than this, a panel stays in the second-level cache in any order.
const MIN_ROWS_TO_REORDER: usize = 8192;
/// Several passes share a trip through memory only if a panel has this many bytes. A smaller one stays in the cache anyway.
const MIN_BYTES_TO_FUSE: usize = 8 << 20;

/// M, and Mᵀ once that is asked for.
pub(crate) struct TwoWayMatrix<T: Real> {
    order: Option<Permutation>,
    forward: Csr<T>,
    backward: OnceLock<Csr<T>>,
}

impl<T: Real> TwoWayMatrix<T> {
    /// The matrix with `values[e]` at (`rows[e]`, `columns[e]`), all of which are below its `size`. Repeats add up.
    ///
    /// With `for_series` its rows may be reordered, which pays over many products but rules out [`Operand::product`].
    pub fn new(size: usize, rows: &[i64], columns: &[i64], values: &[T], for_series: bool) -> Self {
        let entries = || (0..values.len()).map(|e| (rows[e] as usize, columns[e] as usize, values[e]));
        let matrix = compressed(size, values.len(), entries);
        let order =
            (for_series && size >= MIN_ROWS_TO_REORDER).then(|| order_for_series(matrix.pattern())).flatten();
        let forward = order.as_ref().map_or_else(|| matrix.clone(), |order| order.reorder(&matrix));

        let backward =
            if is_symmetric(entries()) { OnceLock::from(forward.clone()) } else { OnceLock::new() };
        Self { order, forward, backward }
    }

    /// M, or else Mᵀ.
    pub fn operand<'a>(&'a self, transposed: bool, resources: &'a Resources) -> Result<Operand<'a, T>> {
        let transpose = || {
            let entries = || {
                self.forward.rows().enumerate().flat_map(|(i, row)| row.map(move |(j, value)| (j, i, value)))
            };
            Ok(compressed(self.forward.height(), self.forward.values().len(), entries))
        };
        let matrix = if transposed { cached(&self.backward, transpose)? } else { &self.forward };
        Ok(Operand { matrix, order: self.order.as_ref(), resources })
    }
}

/// Whether the entries' hashes add up to the same as those of their mirror images. A sum does not depend on the order, so no
/// sorting is needed. The chance that it is wrong is 2⁻⁶⁴.
fn is_symmetric<T: Real>(entries: impl Iterator<Item = (usize, usize, T)>) -> bool {
    let digest =
        |i: usize, j: usize, value: T| hash::pair(((i as u64) << 32) | j as u64, value.wide().to_bits());
    let differences = entries.map(|(i, j, value)| digest(i, j, value).wrapping_sub(digest(j, i, value)));
    differences.fold(0, u64::wrapping_add) == 0
}

fn order_for_series(pattern: &Pattern) -> Option<Permutation> {
    let order = for_locality(pattern);
    if !gains_from_grouping(pattern) {
        return order;
    }
    let nodes = order.map_or_else(|| (0..pattern.height() as u32).collect(), |order| order.nodes);
    Some(grouped_by_length(pattern, nodes))
}

/// Sorts `count` entries (row, column, value) into rows, by counting.
fn compressed<T: Real, I: Iterator<Item = (usize, usize, T)>>(
    size: usize,
    count: usize,
    entries: impl Fn() -> I,
) -> Csr<T> {
    let mut offsets = vec![0; size + 1];
    entries().for_each(|(i, _, _)| offsets[i + 1] += 1);
    for i in 0..size {
        offsets[i + 1] += offsets[i];
    }
    let mut next_free = offsets.clone();
    let (mut columns, mut values) = (zeroed(count), zeroed(count));
    for (i, j, value) in entries() {
        columns[next_free[i]] = j as u32;
        values[next_free[i]] = value;
        next_free[i] += 1;
    }
    Csr::with_values(Pattern::new(offsets, columns, size), values)
}

/// One of the two matrices, for one operation.
pub(crate) struct Operand<'a, T: Real> {
    matrix: &'a Csr<T>,
    order: Option<&'a Permutation>,
    resources: &'a Resources,
}

impl<T: Real> Operand<'_, T> {
    pub fn size(&self) -> usize {
        self.matrix.height()
    }

    /// Y ← MX, without any copy.
    pub fn product(&self, x: &[T], y: &mut [T]) {
        assert!(self.order.is_none() && x.len() == y.len());
        self.matrix.multiply(1.0, x, y, false);
    }

    /// The caller's row that is at this `position` here.
    #[inline(always)]
    pub(super) fn row_at(&self, position: usize) -> usize {
        self.order.map_or(position, |order| order.node(position))
    }

    /// A block with these `columns` of the caller's `array`.
    pub(super) fn load(&self, array: &[T], columns: Range<usize>, spares: &mut Vec<Block<T>>) -> Block<T> {
        let row_length = array.len() / self.size();
        let mut block = Block::reused(spares, self.size(), columns.len());
        let mut tiles: Vec<&mut [T]> = block.as_mut_slice().chunks_mut(TILE * columns.len()).collect();
        for_each_tile(&mut tiles, &|first, tile| {
            for (position, row) in (first..).zip(tile.chunks_exact_mut(columns.len())) {
                row.copy_from_slice(&array[self.row_at(position) * row_length..][columns.clone()]);
            }
        });
        block
    }

    /// Writes a `block` to the caller's `array`, from the column `first` on.
    pub(super) fn store(&self, block: &Block<T>, array: &mut [T], first: usize) {
        let row_length = array.len() / self.size();
        let mut tiles: Vec<&mut [T]> = array.chunks_mut(TILE * row_length).collect();
        for_each_tile(&mut tiles, &|first_row, tile| {
            for (i, row) in (first_row..).zip(tile.chunks_exact_mut(row_length)) {
                let position = self.order.map_or(i, |order| order.position(i));
                row[first..][..block.width].copy_from_slice(block.row(position));
            }
        });
    }

    /// Runs so many `passes` on the `blocks`, with a visitor for each tile.
    pub(super) fn run(
        &self,
        passes: usize,
        steps: &(dyn Fn(usize) -> Step + Sync),
        blocks: &mut [Block<T>; 2],
        visitors: Vec<Visitor<'_, T>>,
    ) -> Result<()> {
        let mut kernel: ScaledCsr<T> = self.matrix.for_kernel();
        if size_of_val(blocks[0].as_slice()) < MIN_BYTES_TO_FUSE {
            kernel = kernel.pass_by_pass();
        }
        kernel.run(Recurrence {
            passes: 0..passes,
            steps,
            blocks,
            visitors,
            progress: &|_| self.resources.check_cancelled(),
        })
    }
}

/// Calls `work` on each tile with the index of its first row, on all threads unless there are only a few.
fn for_each_tile<T: Send>(tiles: &mut [&mut [T]], work: &(dyn Fn(usize, &mut [T]) + Sync)) {
    const TILES_PER_TASK: usize = 8;
    for_each_chunk(tiles, TILES_PER_TASK, &|first, tiles| {
        for (tile, rows) in (first..).zip(tiles) {
            work(tile * TILE, rows);
        }
    });
}

/// The ranges of at most so many `bytes` that make up a row of this `width`.
pub(super) fn panels<T>(width: usize, bytes: usize) -> impl Iterator<Item = Range<usize>> {
    let step = bytes / size_of::<T>();
    (0..width).step_by(step).map(move |first| first..width.min(first + step))
}

/// The step from Tₖ to Tₖ₊₁.
pub(super) fn chebyshev_step(k: usize) -> Step {
    Affine { scale: 1.0, shift: 0.0 }.chebyshev_step(k)
}
