//! Signals stored node by node, so that one edge moves all of them with a few vector instructions.

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use super::chunks::for_each_chunk;
use super::pages::zeroed;
use super::scalar::Element;

/// The bytes that a processor fetches at once. A row that starts on a line touches the fewest of them.
pub(crate) const CACHE_LINE: usize = 64;
/// The rows of a *tile*, the unit in which work on a block is shared and scheduled. A tile of 16 signals is 32 KiB,
/// the size of a first-level cache.
pub(crate) const TILE: usize = 256;
/// The fewest tiles that a thread takes for mere copying, so that waking it is worth while.
const TILES_PER_COPY: usize = 16;

/// Several signals side by side: a matrix with a row per node, stored row after row.
///
/// It is what a [`LinearOperator`](crate::operator::LinearOperator) works on.
#[derive(Debug)]
pub struct Block<T = f64> {
    data: Vec<T>,
    /// Where the entries start in `data`, which is on a cache line.
    start: usize,
    pub(crate) rows: usize,
    pub(crate) width: usize,
}

impl<T: Element> Block<T> {
    /// The entries that are allocated in addition, so that the start can move to a cache line.
    const SLACK: usize = CACHE_LINE / size_of::<T>();

    /// A block of `width` signals that are 0.
    pub fn zeros(rows: usize, width: usize) -> Self {
        let data = zeroed::<T>(rows * width + Self::SLACK);
        let start = data.as_ptr().align_offset(CACHE_LINE).min(Self::SLACK);
        Self { data, start, rows, width }
    }

    /// The block with the entries `entry(row, column)`.
    pub fn from_fn(rows: usize, width: usize, entry: impl Fn(usize, usize) -> T + Sync) -> Self {
        let mut block = Self::zeros(rows, width);
        block.fill(entry);
        block
    }

    /// The number of rows.
    pub fn nrows(&self) -> usize {
        self.rows
    }

    /// The number of signals.
    pub fn ncols(&self) -> usize {
        self.width
    }

    /// Each signal's value at node `i`.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, i: usize) -> &[T] {
        &self.as_slice()[i * self.width..][..self.width]
    }

    /// All entries, row after row.
    pub fn as_slice(&self) -> &[T] {
        &self.data[self.start..][..self.rows * self.width]
    }

    /// All entries, row after row, to be changed.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.data[self.start..][..self.rows * self.width]
    }

    /// The same memory as a faer matrix.
    pub fn as_mat(&self) -> MatRef<'_, T> {
        MatRef::from_row_major_slice(self.as_slice(), self.rows, self.width)
    }

    /// The same memory as a faer matrix, to be changed.
    pub fn as_mat_mut(&mut self) -> MatMut<'_, T> {
        let (rows, width) = (self.rows, self.width);
        MatMut::from_column_major_slice_mut(self.as_mut_slice(), width, rows).transpose_mut()
    }

    /// The last of the `spares` if it is large enough, with whatever it holds, or else a new block. Having the system
    /// supply new pages costs as much as several passes over them.
    pub(crate) fn reused(spares: &mut Vec<Self>, rows: usize, width: usize) -> Self {
        match spares.pop() {
            Some(spare) if spare.capacity() >= rows * width => Self { rows, width, ..spare },
            _ => Self::zeros(rows, width),
        }
    }

    /// How many entries it has room for, in any shape.
    pub(crate) fn capacity(&self) -> usize {
        self.data.len() - Self::SLACK
    }

    pub(crate) fn each_row(&self) -> std::slice::ChunksExact<'_, T> {
        self.as_slice().chunks_exact(self.width)
    }

    /// Becomes diag(`scales`)·X, on all threads.
    pub(crate) fn load(&mut self, x: MatRef<'_, T>, scales: &[T::Factor]) {
        let width = self.width;
        let tiles = self.as_mut_slice().par_chunks_mut(TILE * width);
        let work = (tiles, x.par_row_chunks(TILE), scales.par_chunks(TILE)).into_par_iter();
        work.with_min_len(TILES_PER_COPY).for_each(|(tile, x, scales)| {
            for ((row, source), &scale) in tile.chunks_exact_mut(width).zip(x.row_iter()).zip(scales) {
                for (entry, value) in row.iter_mut().zip(source.iter()) {
                    *entry = value.scaled(scale);
                }
            }
        });
    }

    /// Makes row i a copy of row `rows[i]` of `source`, on all threads.
    pub(crate) fn gather(&mut self, source: &Self, rows: &[u32]) {
        let work = self.as_mut_slice().par_chunks_mut(source.width).zip(rows);
        work.with_min_len(TILES_PER_COPY * TILE)
            .for_each(|(row, &i)| row.copy_from_slice(source.row(i as usize)));
    }

    /// Sets each entry to `entry(row, column)`, on all threads.
    pub(crate) fn fill(&mut self, entry: impl Fn(usize, usize) -> T + Sync) {
        let width = self.width;
        for_each_chunk(self.as_mut_slice(), TILE * width, &|first, rows| {
            // Column by column, because that is how the matrices that entries come from are stored.
            for j in 0..width {
                for (i, row) in (first / width..).zip(rows.chunks_exact_mut(width)) {
                    row[j] = entry(i, j);
                }
            }
        });
    }

    /// Writes the signals to the first columns of `target`.
    pub(crate) fn store(&self, target: MatMut<'_, T>) {
        self.store_with(target, 1, |_, entry| entry);
    }

    /// Writes `convert(row, entry)` for each entry to every `stride`-th column of `target`, on all threads.
    pub(crate) fn store_with(
        &self,
        target: MatMut<'_, T>,
        stride: usize,
        convert: impl Fn(usize, T) -> T + Sync,
    ) {
        let tiles = target.par_row_chunks_mut(TILE).zip(self.as_slice().par_chunks(TILE * self.width));
        tiles.enumerate().for_each(|(tile, (mut target, rows))| {
            for j in 0..self.width {
                let column = target.as_mut().col_mut(j * stride).iter_mut();
                for (i, (entry, row)) in column.zip(rows.chunks_exact(self.width)).enumerate() {
                    *entry = convert(tile * TILE + i, row[j]);
                }
            }
        });
    }
}

impl<T: Element> Clone for Block<T> {
    fn clone(&self) -> Self {
        // A derived clone would not start on a cache line.
        let mut copy = Self::zeros(self.rows, self.width);
        copy.as_mut_slice().copy_from_slice(self.as_slice());
        copy
    }
}
