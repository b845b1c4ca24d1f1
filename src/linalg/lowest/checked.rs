//! The lowest eigenpairs of a user's operator: scaled for the solvers, and checked afterwards.

use faer::Mat;
use num_complex::Complex64;

use super::method::{Found, solve};
use super::polynomial::{column_norms, subtract_scaled_columns};
use super::request::{Request, fineness, peak_bytes, prefers_dense};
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
/// They must also be within this share of the largest that is found. A fine discretisation has distinct ones far below its bound.
const MAX_CLUSTER_SHARE: f64 = 1e-9;
/// A residual that rounding leaves gets a warning if it is this share of the least eigenvalue.
const VISIBLE_SHARE: f64 = 1e-3;
/// An eigenvalue below this share of an ordinary bound may well be 0, and is taken to be that large.
const NEAR_ZERO: f64 = 1e-9;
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
    /// Which method ran on a large matrix, and a warning if the count splits a repeated eigenvalue.
    pub notes: Vec<Note>,
    pub(crate) is_split: bool,
    /// Eigenvalues this close cannot be told apart.
    pub(crate) resolution: f64,
}

/// The `count` lowest eigenpairs of any operator, in O(n·`count`) memory, plus a sparse factor where one helps and
/// fits. No copy of a repeated eigenvalue is skipped.
pub fn lowest<T: Scalar>(operator: &dyn LinearOperator<T>, count: usize) -> Result<LowestPairs<T>> {
    lowest_with(operator, count, &LowestOptions::default())
}

/// [`lowest`] with options.
pub fn lowest_with<T: Scalar>(
    operator: &dyn LinearOperator<T>,
    count: usize,
    options: &LowestOptions,
) -> Result<LowestPairs<T>> {
    LOWEST.get::<Lowest<T>>()(operator, count, options, None)
}

type Lowest<T> = fn(&dyn LinearOperator<T>, usize, &LowestOptions, Option<&[f64]>) -> Result<LowestPairs<T>>;
static LOWEST: Precompiled =
    Precompiled(&[&(scale_and_solve as Lowest<f64>), &(scale_and_solve as Lowest<Complex64>)]);

/// [`lowest_with`], given a positive vector that the operator changes little, if one is known.
pub(super) fn scale_and_solve<T: Scalar>(
    operator: &dyn LinearOperator<T>,
    count: usize,
    options: &LowestOptions,
    smooth: Option<&[f64]>,
) -> Result<LowestPairs<T>> {
    let scaled = Scaled::admitted(operator, count, options)?;
    let found = if prefers_dense(operator.size(), count) {
        Found::whole(dense::small(scaled.to_dense()?.as_ref())?)
    } else {
        solve(&scaled.request(count, options.tolerance, smooth), &options.resources)?
    };
    scaled.checked(found, None, count, options.tolerance)
}

/// The warning that the lowest `count` pairs end inside the eigenspace of `value`.
pub(crate) fn split_warning(count: usize, value: f64) -> Note {
    Note::warning(format!(
        "the lowest {count} pairs split the repeated eigenvalue {value:.6}, so they hold only a part of its eigenspace; \
         choose another {COUNT}"
    ))
}

/// An operator times a power of two that brings its norm near 1, as the solvers need.
pub(super) struct Scaled<'a, T: Scalar> {
    operator: &'a dyn LinearOperator<T>,
    factor: f64,
    bound: f64,
    fineness: f64,
    matrix: Option<SparseMatrix<T>>,
}

impl<'a, T: Scalar> Scaled<'a, T> {
    /// Scales an operator that keeps its promises, if `count` of its pairs can be found with these `options`.
    pub fn admitted(
        operator: &'a dyn LinearOperator<T>,
        count: usize,
        options: &LowestOptions,
    ) -> Result<Self> {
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
        let matrix = operator.to_sparse();
        let bytes = if prefers_dense(n, count) {
            // The identity, and the matrix that the operator makes of it.
            dense::peak_bytes::<T>(n, true) + 2.0 * (n as f64).powi(2) * size_of::<T>() as f64
        } else {
            peak_bytes::<T>(n, matrix.as_ref().map_or(0, SparseMatrix::nonzeros), count)
        };
        resources.admit(
            bytes,
            &format!("finding {count} eigenpairs of {n} rows"),
            &format!("choose a smaller {COUNT}"),
        )?;
        check_hermitian(operator)?;
        check_bound(operator, BOUND_TEST_DEGREE, resources)?;

        let bound = operator.bound();
        let factor = power_of_two(bound).recip();
        let fineness =
            matrix.as_ref().map_or(1.0, |matrix| fineness((0..n).map(|i| matrix.get(i, i).re()), bound));
        let matrix = matrix.map(|matrix| matrix.scaled(factor).with_symmetric_pattern());
        Ok(Self { operator, factor, bound: factor * bound, fineness, matrix })
    }

    pub fn to_dense(&self) -> Result<Mat<T>> {
        let n = self.size();
        Ok(apply_operator(self, &Block::from_fn(n, n, |i, j| T::from(f64::from(i == j))))?
            .as_mat()
            .to_owned())
    }

    pub fn request<'b>(&'b self, count: usize, tolerance: f64, smooth: Option<&'b [f64]>) -> Request<'b, T> {
        let bound = self.bound;
        // Half of the tolerance leaves room for the rounding of the final check.
        let tolerance = 0.5 * tolerance * bound;
        Request {
            operator: self,
            bound,
            null: None,
            smooth,
            count,
            tolerance,
            cluster_width: CLUSTER_WIDTH * self.fineness * bound,
            fineness: self.fineness,
        }
    }

    /// The first `count` pairs that were `found`, in the user's units, if their residual meets the `tolerance`.
    pub fn checked(
        &self,
        found: Found<T>,
        mass: Option<&SparseMatrix<T>>,
        count: usize,
        tolerance: f64,
    ) -> Result<LowestPairs<T>> {
        let Eigenpairs { mut values, mut vectors } = found.pairs;
        let last = values[count - 1];
        let largest = last.abs().max(values[0].abs());
        let resolution = (CLUSTER_WIDTH * self.fineness * self.bound).min(MAX_CLUSTER_SHARE * largest);
        let is_split = !found.is_complete || values.get(count).is_some_and(|next| next - last <= resolution);
        values.truncate(count);
        vectors.truncate(vectors.nrows(), count);
        if values[0] < -tolerance.max(CLUSTER_WIDTH) * self.bound {
            return Err(Error::Invalid(format!(
                "the operator has the negative eigenvalue {:.3e}; add a multiple of I, or of the mass, to it",
                values[0] / self.factor
            )));
        }

        let block = Block::from_fn(vectors.nrows(), count, |i, j| vectors[(i, j)]);
        let mut residuals = apply_operator(self, &block)?;
        let weighted = mass.map(|mass| apply_operator(mass, &block)).transpose()?;
        subtract_scaled_columns(&mut residuals, weighted.as_ref().unwrap_or(&block), &values);
        // Unlike `f64::max`, the total order lets NaN through.
        let worst = column_norms(&residuals).into_iter().map(f64::abs).max_by(f64::total_cmp);
        let residual = worst.unwrap_or(0.0) / self.bound;
        if residual.is_nan() || residual > tolerance {
            return Err(Error::Numerical(format!(
                "the eigenpairs fail their check, with a residual of {residual:.1e} where {tolerance:.0e} is allowed"
            )));
        }

        let mut notes = Vec::from_iter(found.note);
        if is_split {
            notes.push(split_warning(count, last / self.factor));
        }
        let least = values.iter().fold(f64::INFINITY, |least, value| value.abs().min(least));
        let is_rounding = residual <= CLUSTER_WIDTH
            && residual > VISIBLE_SHARE * (least / self.bound).max(NEAR_ZERO * self.fineness);
        if is_rounding {
            notes.push(Note::warning(format!(
                "the lowest eigenvalues may be off by {:.0e}, since some entries are huge beside them; take fixed rows out \
                 in place of a penalty, or ask for fewer pairs, which a factor resolves",
                residual * self.bound / self.factor
            )));
        }
        let values = values.iter().map(|value| value / self.factor).collect();
        Ok(LowestPairs { values, vectors, residual, notes, is_split, resolution: resolution / self.factor })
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
