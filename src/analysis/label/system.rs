//! Solves (L + τD)X = B for all classes at once: by conjugate gradients, or by the solver for networks where they are slow.

use std::cell::{Cell, OnceCell};

use faer::Mat;

use super::links::Links;
use crate::error::{Error, Result};
use crate::linalg::operator::{Bounded, LinearOperator};
use crate::linalg::recurrence::Step;
use crate::linalg::solve::network::{Goal, Network, Solver};
use crate::linalg::solve::simultaneous::SimultaneousGradients;
use crate::linalg::{Block, SparseMatrix};
use crate::resources::Resources;

/// Social networks and graphs of neighbours in many dimensions converge within this many steps. Meshes take thousands.
const PLAIN_STEPS: usize = 400;
/// A step carries values one hop, and convergence takes about ten crossings. So with nodes this far from every label,
/// the steps above will not be enough.
const TOO_MANY_HOPS: usize = PLAIN_STEPS / 10;
/// A correction brings the residual down to this share at least, since a small residual can hide a smooth error.
const LEAST_GAIN: f64 = 1e-3;
/// On a long path rounding may leave this share of the residual, with scores that are right to many more digits than are used.
const ROUNDING_RESIDUAL: f64 = 1e-8;

/// The matrix L + τD, with what is kept from one solve to the next.
pub(super) struct System<'a> {
    links: &'a Links,
    shift: f64,
    operator: Bounded<f64>,
    /// Whether plain conjugate gradients have proved slow, or are sure to be.
    is_slow: Cell<bool>,
    resources: &'a Resources,
    /// The solver for the whole matrix, for solves without a boundary.
    whole_solver: OnceCell<Solver>,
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
    /// `hops` is the most from a node to the nearest label.
    pub fn new(links: &'a Links, shift: f64, hops: usize, resources: &'a Resources) -> Self {
        let matrix = links.laplacian(shift);
        let operator = Bounded { matrix: matrix.for_kernel(), bound: matrix.bound() };
        Self {
            links,
            shift,
            operator,
            is_slow: Cell::new(hops >= TOO_MANY_HOPS),
            resources,
            whole_solver: OnceCell::new(),
        }
    }

    /// Turns the first guess `x` into the solution, and says whether that has converged.
    pub fn solve(&self, problem: &Problem<'_>, x: &mut Block) -> Result<bool> {
        if !self.is_slow.get() && self.iterate(problem, x)? {
            return Ok(true);
        }
        self.is_slow.set(true);
        match self.correct(problem, x) {
            Err(Error::Numerical(_)) => Ok(false),
            other => other,
        }
    }

    fn inverse_diagonal(&self, row: usize) -> f64 {
        ((1.0 + self.shift) * self.links.degrees[row]).recip()
    }

    fn iterate(&self, problem: &Problem<'_>, x: &mut Block) -> Result<bool> {
        let inverse = |i| if problem.is_fixed(i) { 0.0 } else { self.inverse_diagonal(i) };
        let inverse_diagonal: Vec<f64> = (0..self.links.size()).map(inverse).collect();
        let resources = self.resources;
        let iteration = SimultaneousGradients {
            operator: &self.operator,
            inverse_diagonal: &inverse_diagonal,
            tolerance: problem.tolerance,
            max_steps: PLAIN_STEPS,
            progress: &|_| resources.report("labelling", problem.done),
        };
        iteration.solve(problem.right_sides, x)
    }

    /// X ← X + M⁻¹(B − MX) on the rows that are not fixed. It says whether that has converged.
    fn correct(&self, problem: &Problem<'_>, x: &mut Block) -> Result<bool> {
        let own_solver;
        let solver = if problem.boundary.is_some() {
            own_solver = self.solver(problem);
            &own_solver
        } else {
            self.whole_solver.get_or_init(|| self.solver(problem))
        };
        let mut residuals = problem.right_sides.clone();
        self.operator.step(Step::new(-1.0, 0.0, 1.0), x, &mut residuals)?;
        let free_residual = |i, j| if problem.is_fixed(i) { 0.0 } else { residuals.row(i)[j] };
        let mut correction = Mat::from_fn(x.nrows(), x.ncols(), free_residual);

        let (links, resources) = (self.links, self.resources);
        let size = Mat::from_fn(x.nrows(), x.ncols(), |i, j| correction[(i, j)] / links.degrees[i]).norm_l2();
        let goal = Goal {
            tolerance: (problem.tolerance / size).min(LEAST_GAIN),
            row_scale: &|i| links.degrees[i].recip(),
            progress: &|_| resources.report("labelling", problem.done),
        };
        let residual = solver.solve(correction.as_mut(), goal, resources)?.residual;
        let mut solution = x.as_mat_mut();
        solution += &correction;
        Ok(residual <= goal.tolerance.max(ROUNDING_RESIDUAL))
    }

    /// The solver for the matrix in which the fixed rows and columns keep only their diagonal.
    fn solver(&self, problem: &Problem<'_>) -> Solver {
        let Links { weights, degrees } = self.links;
        let is_cut = |i: usize, j: usize| problem.is_fixed(i) || problem.is_fixed(j);
        let free = SparseMatrix::from_rows(weights.size(), |i, row| {
            row.extend(weights.row(i).filter(|&(j, _)| !is_cut(i, j)))
        });
        let excess = |i: usize| {
            let of_cut_edges: f64 =
                weights.row(i).filter(|&(j, _)| is_cut(i, j)).map(|(_, weight)| weight).sum();
            self.shift * degrees[i] + if weights.columns(i).is_empty() { degrees[i] } else { of_cut_edges }
        };
        let network = Network::new(free.csr(), problem.right_sides.ncols(), self.resources);
        network.solver(&(0..weights.size()).map(excess).collect::<Vec<f64>>(), &[])
    }
}
