//! Blocks that are used again, so that only the first epoch asks the system for memory.

use crate::linalg::Real;
use crate::linalg::recurrence::Block;

pub(crate) struct Pool<T>(Vec<Block<T>>);

impl<T: Real> Pool<T> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// A block with stale content.
    pub fn take(&mut self, rows: usize, width: usize) -> Block<T> {
        let size = rows * width;
        let similar = (0..self.0.len()).filter(|&i| (size / 2..=2 * size).contains(&self.0[i].capacity()));
        let best = similar.min_by_key(|&i| (self.0[i].capacity() < size, self.0[i].capacity()));
        // One that is a little too small makes way, so batches of varying size do not pile blocks up.
        let mut block = match best.map(|i| self.0.swap_remove(i)) {
            Some(block) if block.capacity() >= size => block,
            _ => Block::zeros(size + size / 8, 1),
        };
        (block.rows, block.width) = (rows, width);
        block
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|block| block.capacity() * size_of::<T>()).sum()
    }

    pub fn give(&mut self, block: Block<T>) {
        self.0.push(block);
    }
}
