//! Passes over blocks that have many more rows than columns, a tile of rows at a time and on all threads.
//!
//! Whatever is done to a tile finds it in the cache, so several steps cost one trip through memory. The tiles, and the
//! order in which sums over them are added, depend only on the shapes and not on the number of threads.

use std::ops::Range;

use rayon::prelude::*;

use super::block::Block;
use super::real::{MIN_SHARED_PRODUCT, Real};

/// The rows of a tile, which make whole patches of a dense product. Measured at 64 to 745 columns: half as many are
/// slower, and twice as many no faster.
pub(crate) const TILE_ROWS: usize = 96;
/// A part of this many rows spends about 2% of its time on handing over its own sums.
const ROWS_PER_PART: usize = 512;
/// Fewer rows are still cut into this many parts, of a tile or more, since idle threads would cost more.
const FEW_PARTS: usize = 4;
/// With more columns than this, the tiles and the matrix that they meet overflow the second-level cache.
const MAX_WIDTH: usize = 1024;
/// The most parts, which bounds the memory of their sums. A judgement.
const MAX_PARTS: usize = 64;

/// The tiles of these `rows`.
pub(crate) fn tiles(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(TILE_ROWS).map(move |first| first..rows.end.min(first + TILE_ROWS))
}

/// Takes a tile's rows, its entries, and room for a block that lasts from one tile to the next.
type TileWork<'a, T> = dyn Fn(Range<usize>, &mut [T], &mut Option<Block<T>>) + Sync + 'a;

/// How the rows of a product are shared among tasks.
#[derive(Clone, Copy)]
pub(crate) struct Parts {
    rows: usize,
    rows_per_part: usize,
}

impl Parts {
    /// For the product of `rows` rows with a matrix of `inputs` × `outputs`. The parts are equal and their number is a
    /// power of two, so that the usual numbers of threads end together.
    pub fn new(rows: usize, inputs: usize, outputs: usize) -> Self {
        let worth_sharing = 2 * rows * inputs * outputs / MIN_SHARED_PRODUCT;
        let long_enough = (rows / ROWS_PER_PART.max(outputs)).max(FEW_PARTS).min(rows / TILE_ROWS);
        let most = worth_sharing.min(long_enough).clamp(1, MAX_PARTS);
        Self { rows, rows_per_part: rows.div_ceil(1 << most.ilog2()).max(1) }
    }

    /// Whether such a product is best done tile by tile. It is not if it is wide, or large but with too few rows to share.
    pub fn suit(rows: usize, inputs: usize, outputs: usize) -> bool {
        let is_small = rows * inputs * outputs < MIN_SHARED_PRODUCT;
        inputs.max(outputs) <= MAX_WIDTH && (is_small || rows >= FEW_PARTS * TILE_ROWS)
    }

    /// How many there are.
    pub fn count(self) -> usize {
        self.rows.div_ceil(self.rows_per_part)
    }

    /// The entries of `block` that belong to each part.
    pub fn split<T: Real>(self, block: &mut Block<T>) -> impl Iterator<Item = &mut [T]> {
        let length = self.rows_per_part * block.width;
        block.as_mut_slice().chunks_mut(length.max(1))
    }

    /// Calls `work` with each part's rows, and with its item of the `outputs`.
    pub fn for_each<O: Send>(self, outputs: impl Iterator<Item = O>, work: impl Fn(Range<usize>, O) + Sync) {
        let mut outputs: Vec<Option<O>> = outputs.map(Some).collect();
        let run = |(part, output): (usize, &mut Option<O>)| {
            let first = part * self.rows_per_part;
            let rows = first..self.rows.min(first + self.rows_per_part);
            work(rows, output.take().expect("each part runs once"));
        };
        if outputs.len() == 1 {
            return run((0, &mut outputs[0]));
        }
        outputs.par_iter_mut().enumerate().with_max_len(1).for_each(run);
    }

    /// Calls `work` on each tile of `block`.
    pub fn for_each_tile<T: Real>(self, block: &mut Block<T>, work: &TileWork<'_, T>) {
        let length = TILE_ROWS * block.width;
        self.for_each(self.split(block), |rows, entries| {
            let mut scratch = None;
            for (rows, tile) in tiles(rows).zip(entries.chunks_mut(length)) {
                work(rows, tile, &mut scratch);
            }
        });
    }
}
