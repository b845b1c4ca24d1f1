//! Signals stored node by node, so that one edge moves all of them with a few vector instructions.

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use super::{Element, TILE};

const CACHE_LINE: usize = 64;

/// A row-major matrix that starts on a cache line.
pub(crate) struct Block<T> {
    data: Vec<T>,
    start: usize,
    pub rows: usize,
    pub width: usize,
}

impl<T: Element> Block<T> {
    pub fn zeros(rows: usize, width: usize) -> Self {
        let slack = CACHE_LINE / size_of::<T>();
        let data = crate::linalg::zeroed::<T>(rows * width + slack);
        let start = data.as_ptr().align_offset(CACHE_LINE).min(slack);
        Self { data, start, rows, width }
    }

    pub fn from_fn(rows: usize, width: usize, entry: impl Fn(usize, usize) -> T + Sync) -> Self {
        let mut block = Self::zeros(rows, width);
        block.fill(entry);
        block
    }

    /// One of the `spares` if it is large enough, with whatever it holds. New pages cost as much as several passes.
    pub fn reused(spares: &mut Vec<Self>, rows: usize, width: usize) -> Self {
        let spare = spares.pop().filter(|spare| spare.capacity() >= rows * width);
        spare.map_or_else(|| Self::zeros(rows, width), |spare| Self { rows, width, ..spare })
    }

    /// Becomes diag(`scales`)·X, on all threads.
    pub fn load(&mut self, x: MatRef<'_, T>, scales: &[T::Factor]) {
        let width = self.width;
        let tiles = (
            self.as_mut_slice().par_chunks_mut(TILE * width),
            x.par_row_chunks(TILE),
            scales.par_chunks(TILE),
        );
        tiles.into_par_iter().with_min_len(16).for_each(|(rows, x, scales)| {
            for ((row, x), &scale) in rows.chunks_exact_mut(width).zip(x.row_iter()).zip(scales) {
                row.iter_mut().zip(x.iter()).for_each(|(to, x)| *to = x.scaled(scale));
            }
        });
    }

    /// How many entries it has room for, in any shape.
    pub fn capacity(&self) -> usize {
        self.data.len() - CACHE_LINE / size_of::<T>()
    }

    /// Makes row i a copy of row `rows[i]` of `from`.
    pub fn gather(&mut self, from: &Self, rows: &[u32]) {
        let pairs = self.as_mut_slice().par_chunks_mut(from.width).zip(rows).with_min_len(16 * TILE);
        pairs.for_each(|(to, &i)| to.copy_from_slice(from.row(i as usize)));
    }

    pub fn row(&self, i: usize) -> &[T] {
        &self.as_slice()[i * self.width..][..self.width]
    }

    pub fn each_row(&self) -> std::slice::ChunksExact<'_, T> {
        self.as_slice().chunks_exact(self.width)
    }

    /// Sets each entry to `entry(row, column)`, on all threads.
    pub fn fill(&mut self, entry: impl Fn(usize, usize) -> T + Sync) {
        let width = self.width;
        self.as_mut_slice().par_chunks_mut(TILE * width).enumerate().for_each(|(tile, rows)| {
            // Column by column, as the matrices that entries come from are stored.
            for j in 0..width {
                (tile * TILE..).zip(rows.chunks_exact_mut(width)).for_each(|(i, row)| row[j] = entry(i, j));
            }
        });
    }

    /// Writes `convert(row, entry)` for each entry to every `stride`-th column of `to`, on all threads.
    pub fn store(&self, to: MatMut<'_, T>, stride: usize, convert: impl Fn(usize, T) -> T + Sync) {
        let tiles = to.par_row_chunks_mut(TILE).zip(self.as_slice().par_chunks(TILE * self.width));
        tiles.enumerate().for_each(|(tile, (mut to, rows))| {
            for j in 0..self.width {
                for (i, (to, row)) in
                    to.as_mut().col_mut(j * stride).iter_mut().zip(rows.chunks_exact(self.width)).enumerate()
                {
                    *to = convert(tile * TILE + i, row[j]);
                }
            }
        });
    }

    pub fn as_slice(&self) -> &[T] {
        &self.data[self.start..][..self.rows * self.width]
    }

    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.data[self.start..][..self.rows * self.width]
    }

    pub fn as_mat(&self) -> MatRef<'_, T> {
        MatRef::from_row_major_slice(self.as_slice(), self.rows, self.width)
    }

    pub fn as_mat_mut(&mut self) -> MatMut<'_, T> {
        let (rows, width) = (self.rows, self.width);
        MatMut::from_column_major_slice_mut(self.as_mut_slice(), width, rows).transpose_mut()
    }
}

impl<T: Element> Clone for Block<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.rows, self.width);
        copy.as_mut_slice().copy_from_slice(self.as_slice());
        copy
    }
}
