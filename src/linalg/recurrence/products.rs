//! Plain products of a sparse matrix with signals, on the recurrence's kernel.
//!
//! ```
//! use spectral_gcn::{Graph, Operator, faer::mat};
//!
//! let swap = Graph::from_edges(2, [(0, 1)])?.matrix(Operator::Adjacency)?;
//! assert_eq!(swap.apply_power(3, mat![[1.0], [2.0]].as_ref())?, mat![[2.0], [1.0]]);
//! # Ok::<(), spectral_gcn::Error>(())
//! ```

use faer::{Mat, MatRef};

use super::PANEL;
use super::kernel::TileStep;
use super::passes::Step;
use super::scaled::ScaledCsr;
use crate::error::{Error, Result};
use crate::linalg::block::Block;
use crate::linalg::finite::{all_finite, check_signals};
use crate::linalg::pages::zeros;
use crate::linalg::scalar::{Element, Scalar};
use crate::linalg::simd::vectorized;
use crate::linalg::sparse::{Csr, SparseMatrix};

/// With up to this many input rows, the 16 single-precision channels of a usual layer fit the second-level cache, so
/// training does not even ask whether fetching ahead would help.
const CACHED_ROWS: usize = 1 << 14;

impl<T: Scalar> SparseMatrix<T> {
    /// The product with `signals`, one per column.
    pub fn apply(&self, signals: MatRef<'_, T>) -> Result<Mat<T>> {
        self.apply_power(1, signals)
    }

    /// Mᵖ·X, by p products: the power itself, which is dense, is never formed.
    pub fn apply_power(&self, power: usize, signals: MatRef<'_, T>) -> Result<Mat<T>> {
        check_signals(signals, self.size(), "nodes")?;
        let mut result: Option<Mat<T>> = None;
        for _ in 0..power {
            let product = self.times(result.as_ref().map_or(signals, Mat::as_ref));
            if !all_finite(result.insert(product).as_ref()) {
                return Err(Error::Numerical(
                    "the result overflows; use fewer hops, or a normalized operator such as gcn".into(),
                ));
            }
        }
        Ok(result.unwrap_or_else(|| signals.to_owned()))
    }

    /// The product with a matrix that is known to fit, a panel of columns at a time.
    pub(crate) fn times(&self, x: MatRef<'_, T>) -> Mat<T> {
        let (rows, columns) = x.shape();
        let kernel = self.for_kernel();
        let mut y = zeros(rows, columns);
        if let Some(signal) = (columns == 1).then(|| x.col(0).try_as_col_major()).flatten() {
            // One signal is a panel as it lies. The product is added to 0, which turns −0 into 0.
            kernel.step_rows(Step::new(1.0, 0.0, 1.0), signal.as_slice(), y.col_as_slice_mut(0), 1);
            return y;
        }
        let mut panel = Block::zeros(rows, PANEL.min(columns));
        let mut product = Block::zeros(rows, PANEL.min(columns));
        for start in (0..columns).step_by(PANEL) {
            let width = PANEL.min(columns - start);
            panel.width = width;
            product.width = width;
            panel.fill(|i, j| x[(i, start + j)]);
            kernel.step_rows(Step::PRODUCT, panel.as_slice(), product.as_mut_slice(), width);
            // Adding 0 turns −0 into 0.
            product.store_with(y.get_mut(.., start..), 1, |_, entry| entry + T::ZERO);
        }
        y
    }

    /// The same matrix in the form that the kernels take.
    pub(crate) fn for_kernel(&self) -> ScaledCsr<T> {
        ScaledCsr::plain(self.csr(), self.pattern().is_scattered())
    }
}

impl<T: Element> Csr<T> {
    /// The same matrix in the form that the kernels take.
    pub fn for_kernel(&self) -> ScaledCsr<T> {
        ScaledCsr::plain(self, self.width() > CACHED_ROWS && self.pattern().is_scattered())
    }

    /// Y ← scale·M·X, plus Y if `add`. X and Y are row-major.
    pub fn multiply(&self, scale: f64, x: &[T], y: &mut [T], add: bool) {
        if !y.is_empty() {
            let width = y.len() / self.height();
            self.for_kernel().step_rows(Step::new(scale, 0.0, f64::from(add)), x, y, width);
        }
    }

    /// Writes to `y` the rows of M·X from `first_row` on, on one thread.
    pub fn multiply_rows(&self, first_row: usize, x: &Block<T>, y: &mut [T]) {
        let tile = TileStep {
            step: Step::PRODUCT,
            width: x.width,
            current: x.as_slice(),
            first_held: 0,
            first_row,
            next: y,
        };
        // Other work comes between two tiles, so the processor does not foresee even an orderly graph's reads.
        ScaledCsr::plain(self, true).step_tile(tile);
    }

    /// Y ← scale·Mᵀ·X, plus Y if `add`. The matrix must have a value per entry.
    pub fn multiply_transposed(&self, scale: f64, x: &[T], y: &mut [T], add: bool) {
        if !add {
            y.fill(T::zeroed());
        }
        let width = y.len() / self.width().max(1);
        assert_eq!(x.len(), self.height() * width);
        let scale = T::factor(scale);
        vectorized(
            #[inline(always)]
            || {
                // As in the kernel, the columns are taken in groups whose width is a constant.
                let mut column = 0;
                macro_rules! take_groups {
                    ($($size:literal),+) => {$(
                        while width - column >= $size {
                            self.scatter::<$size>(scale, x, y, column, width);
                            column += $size;
                        }
                    )+};
                }
                take_groups!(64, 16, 8, 7, 6, 5, 4, 3, 2, 1);
            },
        );
    }

    /// Adds scale·Mᵢⱼ·xᵢ to yⱼ for each entry, on the N columns from `column` on.
    #[inline(always)]
    fn scatter<const N: usize>(&self, scale: T::Factor, x: &[T], y: &mut [T], column: usize, width: usize) {
        let columns = self.pattern().columns();
        let values = self.values();
        // Plain loops: an iterator adapter that is not inlined would lose the vector instructions.
        for (row, ends) in x.chunks_exact(width).zip(self.pattern().offsets().windows(2)) {
            let mut source = [T::zeroed(); N];
            for c in 0..N {
                source[c] = row[column + c].scaled(scale);
            }
            for (&j, &value) in columns[ends[0]..ends[1]].iter().zip(&values[ends[0]..ends[1]]) {
                let target = &mut y[j as usize * width + column..][..N];
                for c in 0..N {
                    target[c] += value * source[c];
                }
            }
        }
    }
}
