//! Solves (L + τD)X = B for all classes at once: by conjugate gradients, or by a Cholesky factor where they are slow.

use std::cell::OnceCell;

use faer::Mat;

use super::links::Links;
use crate::error::Result;
use crate::linalg::operator::{Bounded, LinearOperator};
use crate::linalg::recurrence::Step;
use crate::linalg::solve::cholesky::{Factor, FactorPattern};
use crate::linalg::solve::simultaneous::SimultaneousGradients;
use crate::linalg::{Block, SparseMatrix};
use crate::resources::Resources;

/// Networks and graphs of neighbours converge within this many steps. Meshes take thousands, and have small factors.
const STEPS_BEFORE_FACTORING: usize = 400;
/// A step carries values one hop, and convergence takes about ten crossings. So with nodes this far from every label,
/// the steps above will not be enough.
const HOPS_FOR_FACTORING: usize = STEPS_BEFORE_FACTORING / 10;
/// The steps allowed where no factor is affordable, besides ten crossings. A judgement of how long one waits.
const MAX_STEPS: usize = 5000;
/// A factor is affordable with this many entries for each of the matrix's. That of a planar mesh has about ten.
const MAX_FILL: usize = 32;
/// A factor with this many entries takes about a second, so it is affordable whatever the matrix.
const SMALL_FACTOR: usize = 10_000_000;
/// The values of a factor, and as much again for the work of computing them.
const BYTES_PER_FACTOR_ENTRY: f64 = 16.0;
/// The diagonal is raised by this share before factoring, so that rounding cannot make a pivot negative.
const PIVOT_GUARD: f64 = 16.0 * f64::EPSILON;

/// The matrix L + τD, with what is kept from one solve to the next.
pub(super) struct System<'a> {
    matrix: SparseMatrix,
    operator: Bounded<f64>,
    /// The most hops from a node to the nearest label.
    hops: usize,
    resources: &'a Resources,
    /// Set once iterating has proved slow. It holds `None` if the factor is too large.
    pattern: OnceCell<Option<FactorPattern>>,
    /// The factor of the whole matrix, for solves without a boundary.
    whole_factor: OnceCell<Option<Factor<f64>>>,
}

/// What one solve is asked for.
pub(super) struct Problem<'a> {
    pub right_sides: &'a Block,
    /// The rows that keep their first values, if any do.
    pub boundary: Option<&'a [bool]>,
    /// The largest residual of a row, divided by its diagonal.
    pub tolerance: f64,
    /// The share of all work that is done before this solve.
    pub done: f64,
}

impl Problem<'_> {
    fn is_fixed(&self, row: usize) -> bool {
        self.boundary.is_some_and(|is_fixed| is_fixed[row])
    }
}

impl<'a> System<'a> {
    pub fn new(links: &Links, shift: f64, hops: usize, resources: &'a Resources) -> Self {
        let matrix = links.laplacian(shift);
        let operator = Bounded { matrix: matrix.for_kernel(), bound: matrix.bound() };
        Self { matrix, operator, hops, resources, pattern: OnceCell::new(), whole_factor: OnceCell::new() }
    }

    /// Turns the first guess `x` into the solution, and says whether that has converged.
    pub fn solve(&self, problem: &Problem<'_>, x: &mut Block) -> Result<bool> {
        let may_be_quick = self.hops < HOPS_FOR_FACTORING && self.pattern.get().is_none();
        if may_be_quick && self.iterate(problem, STEPS_BEFORE_FACTORING, x)? {
            return Ok(true);
        }
        self.resources.report("labelling", problem.done)?;
        Ok(self.solve_directly(problem, x)? || self.iterate(problem, MAX_STEPS + 10 * self.hops, x)?)
    }

    fn iterate(&self, problem: &Problem<'_>, max_steps: usize, x: &mut Block) -> Result<bool> {
        let inverse = |i| if problem.is_fixed(i) { 0.0 } else { self.matrix.get(i, i).recip() };
        let inverse_diagonal: Vec<f64> = (0..self.matrix.size()).map(inverse).collect();
        let resources = self.resources;
        let iteration = SimultaneousGradients {
            operator: &self.operator,
            inverse_diagonal: &inverse_diagonal,
            tolerance: problem.tolerance,
            max_steps,
            progress: &|_| resources.report("labelling", problem.done),
        };
        iteration.solve(problem.right_sides, x)
    }

    /// X ← X + M⁻¹(B − MX) on the rows that are not fixed. It says whether there was a factor to do so.
    fn solve_directly(&self, problem: &Problem<'_>, x: &mut Block) -> Result<bool> {
        let own_factor;
        let factor = if problem.boundary.is_some() {
            own_factor = self.factor(problem);
            &own_factor
        } else {
            self.whole_factor.get_or_init(|| self.factor(problem))
        };
        let Some(factor) = factor else { return Ok(false) };

        let mut residuals = problem.right_sides.clone();
        self.operator.step(Step::new(-1.0, 0.0, 1.0), x, &mut residuals)?;
        let free_residual = |i, j| if problem.is_fixed(i) { 0.0 } else { residuals.row(i)[j] };
        let mut correction = Mat::from_fn(x.nrows(), x.ncols(), free_residual);
        factor.solve(correction.as_mut());
        let mut solution = x.as_mat_mut();
        solution += &correction;
        Ok(true)
    }

    /// The factor of the matrix in which the fixed rows and columns keep only their diagonal, if it is affordable.
    fn factor(&self, problem: &Problem<'_>) -> Option<Factor<f64>> {
        let is_affordable = |pattern: &FactorPattern| {
            pattern.entries() <= SMALL_FACTOR.max(MAX_FILL * self.matrix.nonzeros())
                && self.resources.has_room_for(BYTES_PER_FACTOR_ENTRY * pattern.entries() as f64)
        };
        let pattern = self.pattern.get_or_init(|| FactorPattern::of(&self.matrix).filter(is_affordable));
        pattern.as_ref()?.factor(&self.matrix, |i, j, value| {
            if i == j {
                (1.0 + PIVOT_GUARD) * value
            } else if problem.is_fixed(i) || problem.is_fixed(j) {
                0.0
            } else {
                value
            }
        })
    }
}
