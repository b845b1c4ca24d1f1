//! A matrix of numbers that stays in its file, and is read a block at a time.

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use faer::Mat;
use memmap2::MmapMut;
use rayon::prelude::*;

use super::Features;
use crate::error::Result;
use crate::linalg::{Buffer, Element, zeros};

/// The rows that a thread copies at once. They stay in the cache from one column to the next.
const ROWS_PER_TASK: usize = 1024;

#[derive(Clone, Debug)]
pub(crate) enum Numbers {
    Single(Buffer<f32>),
    Double(Buffer<f64>),
}

#[derive(Clone, Debug)]
pub(crate) struct MappedMatrix {
    pub numbers: Numbers,
    pub rows: usize,
    /// How far apart two rows lie among the numbers.
    pub row_stride: usize,
    /// Where each column starts.
    pub column_starts: Vec<usize>,
}

impl MappedMatrix {
    pub fn width(&self) -> usize {
        self.column_starts.len()
    }

    #[inline]
    pub fn get(&self, i: usize, j: usize) -> f64 {
        let at = self.column_starts[j] + i * self.row_stride;
        match &self.numbers {
            Numbers::Single(numbers) => numbers[at].into(),
            Numbers::Double(numbers) => numbers[at],
        }
    }

    /// A copy of `count` columns from the `first` on.
    pub fn columns<T: Element<Double = f64>>(&self, first: usize, count: usize) -> Mat<T> {
        let mut block = zeros(self.rows, count);
        block.par_row_chunks_mut(ROWS_PER_TASK).enumerate().for_each(|(task, mut part)| {
            for j in 0..count {
                for (i, entry) in (task * ROWS_PER_TASK..).zip(part.as_mut().col_mut(j).iter_mut()) {
                    *entry = T::from_double(self.get(i, first + j));
                }
            }
        });
        block
    }

    /// Some of the `rows`, as features.
    pub fn features_in(&self, rows: impl Iterator<Item = usize>) -> Result<Features> {
        Features::from_rows_with_gaps(
            self.width(),
            rows.map(|i| (0..self.width()).map(move |j| (j, self.get(i, j)))),
        )
    }
}

/// Maps a new scratch file of so many bytes, which vanishes when the mapping is dropped.
pub(crate) type MapScratch = dyn Fn(usize) -> Result<MmapMut> + Send + Sync + RefUnwindSafe;

/// Features that stay in a `.npy` file. [`map_features`](crate::io::map_features) opens them, for
/// [`Dataset::with_mapped_features`](super::Dataset::with_mapped_features).
#[derive(Clone)]
pub struct MappedFeatures {
    pub(crate) matrix: MappedMatrix,
    /// Where their products with the graph's matrix go.
    pub(crate) map_scratch: Arc<MapScratch>,
}

impl MappedFeatures {
    /// Evenly spaced rows, enough to tell how the columns should be scaled.
    pub(crate) fn sample(&self) -> Result<Features> {
        /// About so many numbers, which take 50 MB as features, but never fewer rows than pin a mean down to 3%.
        const ENTRIES: usize = 1 << 22;
        const MIN_ROWS: usize = 1000;

        let step = self.matrix.rows.div_ceil((ENTRIES / self.matrix.width()).max(MIN_ROWS));
        self.matrix.features_in((0..self.matrix.rows).step_by(step))
    }
}

impl fmt::Debug for MappedFeatures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MappedFeatures({}×{})", self.matrix.rows, self.matrix.width())
    }
}
