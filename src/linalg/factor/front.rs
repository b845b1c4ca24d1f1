//! A *front*: the dense matrix on one supernode's rows, whose first columns are eliminated.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, MatMut, MatRef};

use super::symbolic::STRIP;
use crate::linalg::products::threads_for;
use crate::linalg::scalar::Scalar;
use crate::linalg::simd::vectorized;

/// Up to this many columns are eliminated by plain loops. More are halved, and the halves meet in a matrix product.
const LOOPED_COLUMNS: usize = 8;
/// An update with fewer multiplications than this is over before a matrix product has been set up.
const MIN_PRODUCT: usize = 2048;

/// What stands on the diagonal of the matrix to be factored.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Diagonal {
    /// The diagonal entries themselves, as in Cholesky's method.
    Entries,
    /// Each row's sum s. A pivot is then s less the row's entries off the diagonal.
    /// For a Laplacian that only ever adds
    /// positive numbers, so pivots keep their digits whatever the weights (Grassmann, Taksar and Heyman 1985). The last
    /// pivot of each component is exactly 0, and a solve sets that node to 0.
    RowSums,
}

/// The lower triangle of a square matrix, column after column, and room to work.
pub(super) struct Front<T> {
    diagonal: Diagonal,
    height: usize,
    entries: Vec<T>,
    pivots: Vec<f64>,
    /// Columns of L times their pivots.
    scaled: Vec<T>,
}

impl<T: Scalar> Front<T> {
    pub fn new(diagonal: Diagonal) -> Self {
        Self { diagonal, height: 0, entries: Vec::new(), pivots: Vec::new(), scaled: Vec::new() }
    }

    /// Becomes a matrix of zeros.
    pub fn clear(&mut self, height: usize) {
        self.height = height;
        self.pivots.clear();
        if self.entries.len() < height * height {
            self.entries.resize(height * height, T::ZERO);
        }
        for j in 0..height {
            self.column(j)[j..].fill(T::ZERO);
        }
    }

    /// A whole column, of which the part above the diagonal means nothing.
    #[inline(always)]
    pub fn column(&mut self, j: usize) -> &mut [T] {
        &mut self.entries[j * self.height..][..self.height]
    }

    pub fn pivots(&self) -> &[f64] {
        &self.pivots
    }

    /// Turns the first `width` columns into those of L, and the rest into their Schur complement.
    pub fn eliminate(&mut self, width: usize) {
        self.factor_columns(0, width);
        self.update(0, width, self.height);
    }

    fn factor_columns(&mut self, first: usize, end: usize) {
        if end - first > LOOPED_COLUMNS {
            let middle = first + ((end - first) / 2).next_multiple_of(STRIP);
            self.factor_columns(first, middle);
            self.update(first, middle, end);
            return self.factor_columns(middle, end);
        }
        for j in first..end {
            self.update_by_loops(first, j, j + 1);
            let diagonal = self.diagonal;
            let (own, below) = self.column(j)[j..].split_first_mut().expect("a column has its diagonal");
            let pivot = match diagonal {
                Diagonal::Entries => own.re(),
                Diagonal::RowSums => own.re() - below.iter().map(|entry| entry.re()).sum::<f64>(),
            };
            let inverse = inverse_or_zero(pivot);
            for entry in below {
                *entry = entry.times(inverse);
            }
            self.pivots.push(pivot);
        }
    }

    /// Takes LDLᴴ of the columns `first..middle` from the columns `middle..end`.
    fn update(&mut self, first: usize, middle: usize, end: usize) {
        let height = self.height;
        let multiplications = (middle - first) * (end - middle) * (height - middle);
        if multiplications < MIN_PRODUCT {
            return self.update_by_loops(first, middle, end);
        }
        self.scaled.clear();
        for k in first..middle {
            let pivot = self.pivots[k];
            self.scaled
                .extend(self.entries[k * height..][middle..end].iter().map(|entry| entry.times(pivot)));
            self.update_diagonal(k, middle, end);
        }
        let scaled = MatRef::from_column_major_slice(&self.scaled, end - middle, middle - first);
        let whole = MatMut::from_column_major_slice_mut(&mut self.entries[..height * height], height, height);
        let (done, later) = whole.get_mut(middle.., first..end).split_at_col_mut(middle - first);
        let (square, below) = later.split_at_row_mut(end - middle);
        let (done_square, done_below) = done.as_ref().split_at_row(end - middle);
        let full = BlockStructure::Rectangular;
        let parts = [(square, BlockStructure::StrictTriangularLower, done_square), (below, full, done_below)];
        for (target, part, left) in parts {
            matmul(
                target,
                part,
                Accum::Add,
                left,
                full,
                scaled.adjoint(),
                full,
                -T::ONE,
                threads_for(multiplications),
            );
        }
    }

    fn update_by_loops(&mut self, first: usize, middle: usize, end: usize) {
        let height = self.height;
        vectorized(
            #[inline(always)]
            || {
                for k in first..middle {
                    self.update_diagonal(k, middle, end);
                    let (done, later) = self.entries.split_at_mut(middle * height);
                    let source = &done[k * height..][..height];
                    for j in middle..end {
                        let factor = source[j].conjugate().times(self.pivots[k]);
                        let target = &mut later[(j - middle) * height..][j + 1..height];
                        for (entry, &of_source) in target.iter_mut().zip(&source[j + 1..]) {
                            *entry -= of_source * factor;
                        }
                    }
                }
            },
        );
    }

    /// What eliminating column `k` does to the diagonal of the columns `first..end`.
    #[inline(always)]
    fn update_diagonal(&mut self, k: usize, first: usize, end: usize) {
        let height = self.height;
        let own = self.entries[k * height + k];
        for j in first..end {
            let multiplier = self.entries[k * height + j];
            self.entries[j * height + j] -= match self.diagonal {
                Diagonal::Entries => multiplier * multiplier.conjugate().times(own.re()),
                Diagonal::RowSums => multiplier * own,
            };
        }
    }

    /// Writes the columns of L as strips, with the inverse pivots on the diagonal.
    pub fn store(&self, mut values: &mut [T]) {
        let height = self.height;
        for (strip, pivots) in self.pivots.chunks(STRIP).enumerate() {
            let first = strip * STRIP;
            let width = pivots.len();
            let target =
                values.split_off_mut(..width * (height - first)).expect("the pattern has room for it");
            for (c, &pivot) in pivots.iter().enumerate() {
                let column = &self.entries[(first + c) * height..][first + c..height];
                for (row, &entry) in target[c * width..].chunks_exact_mut(width).zip(column) {
                    row[c] = entry;
                }
                target[c * width + c] = T::from(inverse_or_zero(pivot));
            }
        }
    }
}

fn inverse_or_zero(pivot: f64) -> f64 {
    if pivot == 0.0 { 0.0 } else { pivot.recip() }
}
