//! The operator trait, and the matrices of this crate as operators.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::linalg::block::Block;
use crate::linalg::recurrence::{Recurrence, ScaledCsr, Step};
use crate::linalg::scalar::{Element, Scalar};
use crate::linalg::sparse::SparseMatrix;

/// A Hermitian matrix M with eigenvalues from 0 to a known bound, given only by what it does to signals.
///
/// Filters, the density, conjugate gradients and the partial eigensolver are all written against this trait. The
/// entries may be stored anywhere, be borrowed, or not exist at all. [`FnOperator`](super::FnOperator) makes one from
/// a closure, and a [`SparseMatrix`] and a [`LaplacianMatrix`](crate::LaplacianMatrix) are operators too.
///
/// ```
/// use spectral_gcn::operator::{self, Block, LinearOperator, Step};
///
/// /// A diagonal matrix whose entries are borrowed.
/// struct Diagonal<'a>(&'a [f64]);
///
/// impl LinearOperator for Diagonal<'_> {
///     fn size(&self) -> usize {
///         self.0.len()
///     }
///     fn bound(&self) -> f64 {
///         self.0.iter().copied().fold(0.0, f64::max)
///     }
///     fn step(&self, step: Step, x: &Block, y: &mut Block) -> spectral_gcn::Result<()> {
///         for (i, row) in y.as_mut_slice().chunks_mut(x.ncols()).enumerate() {
///             for (y, &x) in row.iter_mut().zip(x.row(i)) {
///                 *y = step.combine(self.0[i] * x, x, *y);
///             }
///         }
///         Ok(())
///     }
/// }
///
/// let pairs = operator::lowest(&Diagonal(&[3.0, 1.0, 2.0]), 1)?;
/// assert!((pairs.values[0] - 1.0).abs() < 1e-12);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
pub trait LinearOperator<T: Element = f64>: Sync {
    /// The number of rows, which is also the number of columns.
    fn size(&self) -> usize;

    /// A positive number that no eigenvalue exceeds. It must be proven, not estimated, because polynomials explode
    /// beyond it. A loose one costs only time.
    fn bound(&self) -> f64;

    /// Y ← a·MX + b·X + c·Y, with the factors in `step`. Both blocks have [`size`](Self::size) rows and the same
    /// number of columns, which is at least 1. An error ends the work that asked for the step, and is passed on.
    fn step(&self, step: Step, x: &Block<T>, y: &mut Block<T>) -> Result<()>;

    /// Runs many steps in a row, which is how the engines spend nearly all their time.
    ///
    /// By default it calls [`step`](Self::step) for each. This crate's operators override it, to take several steps
    /// on one trip through memory. An operator that only wraps another can pass the recurrence on.
    fn run(&self, recurrence: Recurrence<'_, T>) -> Result<()> {
        recurrence.run_by_steps(&|step, x, y| self.step(step, x, y))
    }

    /// The entries, if they are at hand. Solvers can then factor, reorder and precondition, which may be far faster.
    fn to_sparse(&self) -> Option<SparseMatrix<T::Double>> {
        None
    }
}

/// MX.
pub(crate) fn apply_operator<T: Element>(operator: &dyn LinearOperator<T>, x: &Block<T>) -> Result<Block<T>> {
    let mut product = Block::zeros(x.rows, x.width);
    operator.step(Step::PRODUCT, x, &mut product)?;
    Ok(product)
}

macro_rules! forward_through {
    ($pointer:ty $(, $bound:path)?) => {
        impl<T: Element, O: LinearOperator<T> + ?Sized $(+ $bound)?> LinearOperator<T> for $pointer {
            fn size(&self) -> usize {
                (**self).size()
            }
            fn bound(&self) -> f64 {
                (**self).bound()
            }
            fn step(&self, step: Step, x: &Block<T>, y: &mut Block<T>) -> Result<()> {
                (**self).step(step, x, y)
            }
            fn run(&self, recurrence: Recurrence<'_, T>) -> Result<()> {
                (**self).run(recurrence)
            }
            fn to_sparse(&self) -> Option<SparseMatrix<T::Double>> {
                (**self).to_sparse()
            }
        }
    };
}

forward_through!(&O);
forward_through!(Box<O>);
forward_through!(Arc<O>, Send);

impl<T: Scalar> LinearOperator<T> for SparseMatrix<T> {
    fn size(&self) -> usize {
        SparseMatrix::size(self)
    }

    /// Gershgorin's bound: the largest sum of a row's absolute values, or 1 if there are no entries.
    fn bound(&self) -> f64 {
        let row_sum = |i: usize| self.row(i).map(|(_, value)| value.modulus()).sum::<f64>();
        if self.nonzeros() == 0 { 1.0 } else { (0..self.size()).map(row_sum).fold(0.0, f64::max) }
    }

    fn step(&self, step: Step, x: &Block<T>, y: &mut Block<T>) -> Result<()> {
        checked_step(&self.for_kernel(), step, x, y)
    }

    fn run(&self, recurrence: Recurrence<'_, T>) -> Result<()> {
        self.for_kernel().run(recurrence)
    }

    fn to_sparse(&self) -> Option<Self> {
        Some(self.clone())
    }
}

/// A matrix in the kernels' form, with a bound that its maker has proven.
pub(crate) struct Bounded<T: Element> {
    pub matrix: ScaledCsr<T>,
    pub bound: f64,
}

impl<T: Element> LinearOperator<T> for Bounded<T> {
    fn size(&self) -> usize {
        self.matrix.pattern().height()
    }

    fn bound(&self) -> f64 {
        self.bound
    }

    fn step(&self, step: Step, x: &Block<T>, y: &mut Block<T>) -> Result<()> {
        checked_step(&self.matrix, step, x, y)
    }

    fn run(&self, recurrence: Recurrence<'_, T>) -> Result<()> {
        self.matrix.run(recurrence)
    }
}

/// Refuses blocks that do not fit an operator of this `size`, or each other.
pub(super) fn check_shapes<T>(size: usize, x: &Block<T>, y: &Block<T>) -> Result<()> {
    if x.rows == size && y.rows == size && x.width == y.width {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "blocks of {}×{} and {}×{} do not fit an operator of size {size}",
        x.rows, x.width, y.rows, y.width
    )))
}

fn checked_step<T: Element>(matrix: &ScaledCsr<T>, step: Step, x: &Block<T>, y: &mut Block<T>) -> Result<()> {
    check_shapes(matrix.pattern().height(), x, y)?;
    matrix.step_rows(step, x.as_slice(), y.as_mut_slice(), x.width);
    Ok(())
}
