//! The lowest eigenpairs of a user's operator: scaled for the solvers, and checked afterwards.

use faer::Mat;
use num_complex::Complex64;

use super::iteration::solve;
use super::request::{Request, peak_bytes, prefers_dense};
use super::subspace::{column_norms, subtract_scaled_columns};
use crate::error::{Error, Result};
use crate::linalg::block::Block;
use crate::linalg::dense::{self, Eigenpairs};
use crate::linalg::operator::{LinearOperator, apply_operator, check_bound, check_hermitian};
use crate::linalg::precompiled::Precompiled;
use crate::linalg::products::power_of_two;
use crate::linalg::recurrence::{Recurrence, Step};
use crate::linalg::scalar::Scalar;
use crate::linalg::sparse::SparseMatrix;
use crate::note::Note;
use crate::option::{COUNT, TOLERANCE};
use crate::resources::Resources;

/// Rounding leaves residuals not far below this.
const LEAST_TOLERANCE: f64 = 1e-14;
/// Eigenvalues this close, relative to the bound, count as one repeated eigenvalue. It is a few hundred roundings.
const CLUSTER_WIDTH: f64 = 1e-13;
/// The degree with which the operator's bound is tested. An eigenvalue 1% beyond it grows by e²⁰.
const BOUND_TEST_DEGREE: usize = 100;

/// How exactly to find the [`lowest`] eigenpairs, and with what.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LowestOptions {
    /// The largest ‖Mx − λx‖ allowed, over the operator's bound; 1e-10 by default.
    pub tolerance: f64,
    /// The memory limit, the progress callback and the way to cancel.
    pub resources: Resources,
}

impl Default for LowestOptions {
    fn default() -> Self {
        Self { tolerance: 1e-10, resources: Resources::default() }
    }
}

/// The lowest eigenvalues of an operator, with their vectors.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LowestPairs<T = f64> {
    /// The eigenvalues in ascending order, each as often as its multiplicity.
    pub values: Vec<f64>,
    /// Orthonormal eigenvectors, one per column. Unlike a graph's basis they are not canonical: their signs, and the
    /// choice within a repeated eigenvalue, are arbitrary.
    pub vectors: Mat<T>,
    /// The largest ‖Mx − λx‖ over the operator's bound, as measured on the answer.
    pub residual: f64,
    /// A warning if the count splits a repeated eigenvalue.
    pub notes: Vec<Note>,
}

/// The `count` lowest eigenpairs of any operator, in O(n·`count`) memory. No copy of a repeated eigenvalue is skipped.
pub fn lowest<T: Scalar>(operator: &dyn LinearOperator<T>, count: usize) -> Result<LowestPairs<T>> {
    lowest_with(operator, count, &LowestOptions::default())
}

/// [`lowest`] with options.
pub fn lowest_with<T: Scalar>(
    operator: &dyn LinearOperator<T>,
    count: usize,
    options: &LowestOptions,
) -> Result<LowestPairs<T>> {
    LOWEST.get::<Lowest<T>>()(operator, count, options)
}

type Lowest<T> = fn(&dyn LinearOperator<T>, usize, &LowestOptions) -> Result<LowestPairs<T>>;
static LOWEST: Precompiled =
    Precompiled(&[&(scale_and_solve as Lowest<f64>), &(scale_and_solve as Lowest<Complex64>)]);

fn scale_and_solve<T: Scalar>(
    operator: &dyn LinearOperator<T>,
    count: usize,
    options: &LowestOptions,
) -> Result<LowestPairs<T>> {
    let LowestOptions { tolerance, ref resources } = *options;
    let n = operator.size();
    if !(1..=n).contains(&count) {
        return Err(Error::Invalid(format!("an operator of size {n} cannot give {count} eigenpairs")));
    }
    if !(LEAST_TOLERANCE..1.0).contains(&tolerance) {
        return Err(Error::Invalid(format!(
            "a tolerance of {tolerance:e} cannot be met; choose a {TOLERANCE} from {LEAST_TOLERANCE:e} to below 1"
        )));
    }
    let is_dense = prefers_dense(n, count);
    let bytes = if is_dense {
        // The identity, and the matrix that the operator makes of it.
        dense::peak_bytes::<T>(n, true) + 2.0 * (n as f64).powi(2) * size_of::<T>() as f64
    } else {
        peak_bytes::<T>(n, operator.to_sparse().map_or(0, |matrix| matrix.nonzeros()), count)
    };
    resources.admit(
        bytes,
        &format!("finding {count} eigenpairs of {n} rows"),
        &format!("choose a smaller {COUNT}"),
    )?;
    check_hermitian(operator)?;
    check_bound(operator, BOUND_TEST_DEGREE, resources)?;

    let scaled = Scaled::to_unit_norm(operator);
    let (pairs, is_complete) = if is_dense {
        let matrix = apply_operator(&scaled, &Block::from_fn(n, n, |i, j| T::from(f64::from(i == j))))?;
        (dense::small(matrix.as_mat())?, true)
    } else {
        let bound = scaled.bound;
        // Half of the tolerance leaves room for the rounding of the final check.
        let tolerance = 0.5 * tolerance * bound;
        let cluster_width = CLUSTER_WIDTH * bound;
        solve(&Request { operator: &scaled, bound, null: None, count, tolerance, cluster_width }, resources)?
    };
    checked(&scaled, pairs, count, is_complete, tolerance)
}

/// The first `count` of the scaled operator's `pairs`, in the user's units, if their residual meets the `tolerance`.
fn checked<T: Scalar>(
    scaled: &Scaled<'_, T>,
    pairs: Eigenpairs<T>,
    count: usize,
    is_complete: bool,
    tolerance: f64,
) -> Result<LowestPairs<T>> {
    let Eigenpairs { mut values, mut vectors } = pairs;
    let last = values[count - 1];
    let is_split =
        !is_complete || values.get(count).is_some_and(|next| next - last <= CLUSTER_WIDTH * scaled.bound);
    values.truncate(count);
    vectors.truncate(vectors.nrows(), count);

    let block = Block::from_fn(vectors.nrows(), count, |i, j| vectors[(i, j)]);
    let mut residuals = apply_operator(scaled, &block)?;
    subtract_scaled_columns(&mut residuals, &block, &values);
    // Unlike `f64::max`, the total order lets NaN through.
    let worst = column_norms(&residuals).into_iter().map(f64::abs).max_by(f64::total_cmp);
    let residual = worst.unwrap_or(0.0) / scaled.bound;
    if residual.is_nan() || residual > tolerance {
        return Err(Error::Numerical(format!(
            "the eigenpairs fail their check, with a residual of {residual:.1e} where {tolerance:.0e} is allowed"
        )));
    }

    let mut notes = Vec::new();
    if is_split {
        notes.push(Note::warning(format!(
            "the lowest {count} pairs split the repeated eigenvalue {:.6}, so they hold only a part of its \
             eigenspace; choose another {COUNT}",
            last / scaled.factor
        )));
    }
    let values = values.iter().map(|value| value / scaled.factor).collect();
    Ok(LowestPairs { values, vectors, residual, notes })
}

/// An operator times a power of two that brings its norm near 1, as the solvers need.
struct Scaled<'a, T: Scalar> {
    operator: &'a dyn LinearOperator<T>,
    factor: f64,
    bound: f64,
    matrix: Option<SparseMatrix<T>>,
}

impl<'a, T: Scalar> Scaled<'a, T> {
    fn to_unit_norm(operator: &'a dyn LinearOperator<T>) -> Self {
        let bound = operator.bound();
        let factor = power_of_two(bound).recip();
        let matrix = operator.to_sparse().map(|matrix| matrix.scaled(factor));
        Self { operator, factor, bound: factor * bound, matrix }
    }

    /// The step with the user's operator that is this step with the scaled one.
    fn unscaled(&self, step: Step) -> Step {
        Step { scale: self.factor * step.scale, ..step }
    }
}

impl<T: Scalar> LinearOperator<T> for Scaled<'_, T> {
    fn size(&self) -> usize {
        self.operator.size()
    }

    fn bound(&self) -> f64 {
        self.bound
    }

    fn step(&self, step: Step, x: &Block<T>, y: &mut Block<T>) -> Result<()> {
        self.operator.step(self.unscaled(step), x, y)
    }

    fn run(&self, recurrence: Recurrence<'_, T>) -> Result<()> {
        let Recurrence { passes, steps, blocks, visitors, progress } = recurrence;
        let steps = &|pass| self.unscaled(steps(pass));
        self.operator.run(Recurrence { passes, steps, blocks, visitors, progress })
    }

    fn to_sparse(&self) -> Option<SparseMatrix<T>> {
        self.matrix.clone()
    }
}
