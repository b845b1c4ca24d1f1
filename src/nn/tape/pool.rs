//! Blocks that are used again, so that only the first epoch asks the system for memory.

use crate::linalg::Block;
use crate::linalg::Real;

/// A free block is considered if its capacity is within this factor of the size asked for. A judgement: a much
/// larger one would be missing when its size is next needed.
const SIZE_FACTOR: usize = 2;
/// A new block gets one spare entry for this many, so that it also serves a slightly larger batch. A judgement.
const ENTRIES_PER_SPARE: usize = 8;

/// The blocks that are free to be used again.
pub(crate) struct BlockPool<T>(Vec<Block<T>>);

impl<T: Real> BlockPool<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// A block of this shape, with stale content.
    pub fn take(&mut self, rows: usize, width: usize) -> Block<T> {
        let size = rows * width;
        let mut block = match self.remove_best_fit(size) {
            Some(block) if block.capacity() >= size => block,
            // One that is a little too small is dropped, so that batches of varying size do not pile blocks up.
            _ => Block::zeros(size + size / ENTRIES_PER_SPARE, 1),
        };
        block.rows = rows;
        block.width = width;
        block
    }

    /// Takes back a block that is no longer needed.
    pub fn give(&mut self, block: Block<T>) {
        self.0.push(block);
    }

    /// The memory that the free blocks hold.
    pub fn bytes(&self) -> usize {
        self.0.iter().map(|block| block.capacity() * size_of::<T>()).sum()
    }

    /// Of the blocks of about this `size`, the smallest that is large enough, or else the smallest.
    fn remove_best_fit(&mut self, size: usize) -> Option<Block<T>> {
        let capacity = |i: usize| self.0[i].capacity();
        let similar = size / SIZE_FACTOR..=SIZE_FACTOR * size;
        // Among equals the last to come back wins, since it is the most likely to be in the cache.
        let best = (0..self.0.len())
            .rev()
            .filter(|&i| similar.contains(&capacity(i)))
            .min_by_key(|&i| (capacity(i) < size, capacity(i)))?;
        Some(self.0.remove(best))
    }
}
