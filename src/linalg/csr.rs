//! A rectangular sparse matrix for training: features, a graph's operator, a read-out.

use super::recurrence::{Element, Stencil, Step};

/// Compressed rows. A row's columns may come in any order.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Csr<T> {
    offsets: Vec<usize>,
    /// All are below `width`, which the recurrence relies on.
    columns: Vec<u32>,
    values: Vec<T>,
    width: usize,
}

impl<T: Copy> Csr<T> {
    /// A matrix with no rows yet.
    pub fn new(width: usize) -> Self {
        Self { offsets: vec![0], columns: Vec::new(), values: Vec::new(), width }
    }

    pub fn from_rows(width: usize, rows: impl IntoIterator<Item: IntoIterator<Item = (usize, T)>>) -> Self {
        let mut matrix = Self::new(width);
        rows.into_iter().for_each(|row| matrix.push_row(row));
        matrix
    }

    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (usize, T)>) {
        for (column, value) in entries {
            assert!(column < self.width, "column {column} is outside a matrix of width {}", self.width);
            self.columns.push(column as u32);
            self.values.push(value);
        }
        self.offsets.push(self.columns.len());
    }

    pub fn height(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The stored entries, row after row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn row(&self, i: usize) -> impl ExactSizeIterator<Item = (usize, T)> + Clone + '_ {
        let span = self.offsets[i]..self.offsets[i + 1];
        self.columns[span.clone()].iter().zip(&self.values[span]).map(|(&j, &value)| (j as usize, value))
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = impl Iterator<Item = (usize, T)> + Clone> {
        (0..self.height()).map(|i| self.row(i))
    }

    /// The entries whose flag is set, each through `change`.
    pub fn thinned(&self, keep: &[bool], change: impl Fn(T) -> T) -> Self {
        let (mut kept, mut length) = (self.clone(), 0);
        let (columns, values) = (&mut kept.columns[..], &mut kept.values[..self.columns.len()]);
        for (span, end) in self.offsets.windows(2).zip(&mut kept.offsets[1..]) {
            let span = span[0]..span[1];
            let entries = self.columns[span.clone()].iter().zip(&self.values[span.clone()]);
            // Every entry is written and only some are stepped past, since a branch on a coin toss is slow.
            for ((&column, &value), &keep) in entries.zip(&keep[span]) {
                (columns[length], values[length]) = (column, change(value));
                length += usize::from(keep);
            }
            *end = length;
        }
        kept.columns.truncate(length);
        kept.values.truncate(length);
        kept
    }

    pub(super) fn parts(&self) -> (&[usize], &[u32], &[T]) {
        (&self.offsets, &self.columns, &self.values)
    }
}

impl<T: Element> Csr<T> {
    /// Fills a row-major matrix of the same shape.
    pub fn write_dense(&self, dense: &mut [T]) {
        dense.fill(T::zeroed());
        for (row, to) in self.rows().zip(dense.chunks_exact_mut(self.width)) {
            row.for_each(|(j, value)| to[j] += value);
        }
    }

    /// Y ← scale·M·X, plus Y if `add`: a step of the recurrence. X and Y are row-major.
    pub fn multiply(&self, scale: f64, x: &[T], y: &mut [T], add: bool) {
        if !y.is_empty() {
            let step = Step { scale, shift: 0.0, carry: f64::from(add) };
            Stencil::of_rows(self).step_rows(step, x, y, y.len() / self.height());
        }
    }

    /// Y ← scale·Mᵀ·X, plus Y if `add`.
    pub fn multiply_transposed(&self, scale: f64, x: &[T], y: &mut [T], add: bool) {
        if !add {
            y.fill(T::zeroed());
        }
        let (width, scale) = (y.len() / self.width.max(1), T::factor(scale));
        assert_eq!(x.len(), self.height() * width);
        super::vectorized(
            #[inline(always)]
            || {
                let mut column = 0;
                macro_rules! groups {
                    ($($size:literal),+) => {$(
                        while width - column >= $size {
                            self.scatter::<$size>(scale, x, y, column, width);
                            column += $size;
                        }
                    )+};
                }
                groups!(64, 16, 8, 7, 6, 5, 4, 3, 2, 1);
            },
        );
    }

    #[inline(always)]
    fn scatter<const N: usize>(&self, scale: T::Factor, x: &[T], y: &mut [T], column: usize, width: usize) {
        // Plain loops: an adapter that is not inlined would lose the vector instructions.
        for (row, span) in x.chunks_exact(width).zip(self.offsets.windows(2)) {
            let mut from = [T::zeroed(); N];
            for c in 0..N {
                from[c] = row[column + c].scaled(scale);
            }
            for (&j, &value) in self.columns[span[0]..span[1]].iter().zip(&self.values[span[0]..span[1]]) {
                let to = &mut y[j as usize * width + column..][..N];
                for c in 0..N {
                    to[c] += value * from[c];
                }
            }
        }
    }
}
