//! The hand-over to the dense solver, for an iteration that is on course to cost more than all pairs would.
//!
//! Repeated and nearly repeated eigenvalues do that. Work is counted, not timed, so that the same way is taken on every
//! machine that has room for the dense solver. Its unit is one multiplication of a sparse product in single precision, and the constants are fitted to measured times.

use crate::error::Result;
use crate::linalg::dense::{self, Eigenpairs};
use crate::linalg::lowest::request::{Request, STAGE};
use crate::linalg::scalar::Scalar;
use crate::linalg::sparse::SparseMatrix;
use crate::resources::Resources;

/// All pairs of n rows cost this many times n³, and this many times n².
const DENSE_PER_CUBE: f64 = 0.4;
const DENSE_PER_SQUARE: f64 = 500.0;
/// The iteration may spend this share of that. With the dense solver after it, the total is about 1⅓ of that.
const ITERATION_SHARE: f64 = 1.0 / 3.0;
/// Orthogonalising and rotating a block costs this for each row and each pair of columns.
const BLOCK_PER_PAIR: f64 = 1.0;
/// A row of a product costs this besides its entries.
const PRODUCT_PER_ROW: f64 = 4.0;

/// How a pass applies its polynomial.
#[derive(Clone, Copy)]
pub(super) enum Steps {
    SinglePrecision,
    DoublePrecision,
    Solves,
}

impl Steps {
    /// What one costs, in products of single precision.
    fn cost(self) -> f64 {
        match self {
            Self::SinglePrecision => 1.0,
            Self::DoublePrecision => 2.0,
            Self::Solves => 12.0,
        }
    }
}

/// What the iteration may still spend.
pub(super) struct Budget {
    left: f64,
    rows: f64,
    entries: f64,
}

impl Budget {
    /// There is no limit for an operator without a `matrix`.
    pub fn new<T: Scalar>(matrix: Option<&SparseMatrix<T>>) -> Self {
        let Some(matrix) = matrix else { return Self { left: f64::INFINITY, rows: 0.0, entries: 0.0 } };
        let rows = matrix.size() as f64;
        Self { left: ITERATION_SHARE * dense_cost(rows), rows, entries: matrix.nonzeros() as f64 }
    }

    /// Pays for a pass over a block of this `width`, which applies a polynomial of this `degree` to so many `columns`.
    pub fn spend(&mut self, width: usize, columns: usize, degree: usize, steps: Steps) {
        let width = width as f64;
        let products = (degree * columns) as f64 * steps.cost() + width * Steps::DoublePrecision.cost();
        self.left -= products * (self.entries + PRODUCT_PER_ROW * self.rows);
        self.left -= BLOCK_PER_PAIR * self.rows * width * width + dense_cost(width);
    }

    pub fn is_spent(&self) -> bool {
        self.left < 0.0
    }

    /// Lets the iteration go on to its own end.
    pub fn lift(&mut self) {
        self.left = f64::INFINITY;
    }
}

fn dense_cost(rows: f64) -> f64 {
    rows * rows * (DENSE_PER_CUBE * rows + DENSE_PER_SQUARE)
}

/// Whether the dense solver fits in memory.
pub(super) fn fits<T: Scalar>(size: usize, resources: &Resources) -> bool {
    resources.has_room_for(dense::peak_bytes::<T>(size, true))
}

/// The pairs that were asked for, and the rest of the last one's eigenspace, out of all pairs of the `matrix`.
pub(super) fn solve<T: Scalar>(
    request: &Request<'_, T>,
    matrix: &SparseMatrix<T>,
    resources: &Resources,
) -> Result<Eigenpairs<T>> {
    let Eigenpairs { mut values, vectors } =
        dense::decompose(matrix, request.null, &|done| resources.report(STAGE, done))?;
    let asked = request.count + usize::from(request.null.is_some());
    let is_apart = |&next: &usize| values[next] - values[next - 1] > request.cluster_width;
    let kept = (asked..values.len()).find(is_apart).unwrap_or(values.len());
    values.truncate(kept);
    Ok(Eigenpairs { values, vectors: vectors.get(.., ..kept).to_owned() })
}
