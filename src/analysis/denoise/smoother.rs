//! Solves (M + τL)y = Mx, where the diagonal M is 1 at the nodes that have a value and 0 at the gaps.
//!
//! All three Laplacians are (D − A) over a diagonal mass, so the system is always the symmetric
//! (M·mass + τ(D − A))z = M·mass·x. For the normalized one, x and y are z times √mass.
//!
//! A large graph starts with conjugate gradients. A small one, or one on which they are slow, takes the solver for networks.
//!
//! Both can be far off where weights differ greatly, with a tiny residual. There the error of the final answer is bounded
//! node by node, and if the bound is too large the system is eliminated without subtraction.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use faer::{Mat, MatMut};

use super::system::System;
use crate::error::Result;
use crate::graph::{Laplacian, LaplacianMatrix};
use crate::linalg::factor::{FactorPattern, Survey};
use crate::linalg::scale_rows;
use crate::linalg::solve::conjugate_gradients::ConjugateGradients;
use crate::linalg::solve::elimination::Elimination;
use crate::linalg::solve::network::{Goal, Network};
use crate::resources::{Resources, cached};

/// Up to this many nodes the factor is taken at once, because even a dense one is cheap. A judgement.
const MAX_NODES_TO_FACTOR_AT_ONCE: usize = 1000;
/// The steps of plain conjugate gradients that take about as long as a solve by multigrid with its set-up.
const PLAIN_STEPS: usize = 300;
/// The steps allowed to the solve behind a bound on the error. A judgement.
const BOUND_STEPS: usize = 1500;
/// The least τ, times the mean of L's diagonal. With τ = 0 a gap would have no equation, and this much is below
/// the rounding of a known value.
const MIN_RELATIVE_STRENGTH: f64 = 1e-17;
/// The least tolerance that conjugate gradients are asked for: a few units of rounding.
const MIN_TOLERANCE: f64 = 1e-15;
/// The tolerance of the solve behind a bound on the error. It has to be right at each node only to a factor of 2.
const BOUND_TOLERANCE: f64 = 1e-7;
/// The largest bound on the error, for signals of size 1, at which an answer is accepted.
const MAX_ERROR: f64 = 1e-7;
/// Once weights differ by this factor, an iteration can lose half of its digits, so elimination takes its place.
const SPREAD_TO_ELIMINATE: f64 = 1e8;
/// Elimination is affordable with this many multiplications for each entry of the matrix, which is enough for a planar graph
/// of a million nodes.
const MULTIPLICATIONS_PER_ENTRY: f64 = 5000.0;
/// It may take this many besides, which is about a second.
const QUICK_MULTIPLICATIONS: f64 = 1e10;

/// Smooths signals on one graph, at any strength and with any gaps.
pub(super) struct Smoother<'a> {
    pub laplacian: &'a LaplacianMatrix,
    /// The mean of L's diagonal, or 1 without edges. A strength is large or small beside its inverse.
    pub mean_diagonal: f64,
    /// The Laplacian's mass, except that a node without edges has the largest of the others'. It could have any, and with
    /// that one it does not outweigh them in a norm, whatever the unit of the weights.
    mass: Vec<f64>,
    weight_spread: f64,
    resources: &'a Resources,
    /// What all systems on the graph share, since neither τ nor the gaps move any entry. Each is made when it is first
    /// wanted. The pattern is `None` if elimination is not affordable.
    network: OnceLock<Network>,
    pattern: OnceLock<Option<Arc<FactorPattern>>>,
    /// The bits of the least τ at which conjugate gradients have been too slow. Those of positive numbers sort as they do.
    slow_from: AtomicU64,
}

/// Smoothed signals, and the nodes at which they could not be shown to be right.
pub(super) struct Smoothed {
    pub values: Mat<f64>,
    pub unresolved: Vec<usize>,
}

impl<'a> Smoother<'a> {
    pub fn new(laplacian: &'a LaplacianMatrix, resources: &'a Resources) -> Self {
        let mean = laplacian.diagonal().iter().sum::<f64>() / laplacian.size() as f64;
        let mean_diagonal = if mean > 0.0 { mean } else { 1.0 };
        let is_alone = |i: usize| laplacian.edges().columns(i).is_empty();
        let nodes = 0..laplacian.size();
        let largest = nodes.clone().filter(|&i| !is_alone(i)).map(|i| laplacian.mass()[i]).reduce(f64::max);
        let mass =
            nodes.map(|i| if is_alone(i) { largest.unwrap_or(1.0) } else { laplacian.mass()[i] }).collect();
        let weight_spread = laplacian.weight_spread();
        Self {
            laplacian,
            mean_diagonal,
            mass,
            weight_spread,
            resources,
            network: OnceLock::new(),
            pattern: OnceLock::new(),
            slow_from: AtomicU64::new(u64::MAX),
        }
    }

    /// Smooths the columns of `x`, which are 0 where they are not `known`. Every component needs a known node.
    pub fn smooth(&self, known: &[bool], strength: f64, tolerance: f64, x: Mat<f64>) -> Result<Mat<f64>> {
        let z = self.solve(&self.system(known, strength), tolerance, self.right_sides(x))?;
        Ok(scale_rows(z, |i| self.y_over_z(i)))
    }

    /// The same for signals of size 1, with the result checked at each node if the weights are graded.
    pub fn smooth_checked(
        &self,
        known: &[bool],
        strength: f64,
        tolerance: f64,
        x: Mat<f64>,
    ) -> Result<Smoothed> {
        if !self.laplacian.is_graded() {
            return Ok(Smoothed {
                values: self.smooth(known, strength, tolerance, x)?,
                unresolved: Vec::new(),
            });
        }
        let system = self.system(known, strength);
        let mut z = self.right_sides(x);
        let mut unresolved = Vec::new();
        if !(self.is_slow(&system) && self.eliminate(&system, z.as_mut())?) {
            let mut right_sides = z;
            z = self.solve(&system, tolerance, right_sides.clone())?;
            unresolved = self.unresolved_nodes(&system, &right_sides, &z)?;
            if !unresolved.is_empty() && self.eliminate(&system, right_sides.as_mut())? {
                z = right_sides;
                unresolved.clear();
            }
        }
        Ok(Smoothed { values: scale_rows(z, |i| self.y_over_z(i)), unresolved })
    }

    fn y_over_z(&self, i: usize) -> f64 {
        if self.laplacian.kind() == Laplacian::Normalized { self.mass[i].sqrt() } else { 1.0 }
    }

    fn right_sides(&self, x: Mat<f64>) -> Mat<f64> {
        scale_rows(x, |i| self.mass[i] / self.y_over_z(i))
    }

    /// The symmetric system for these gaps and this strength.
    fn system(&self, known: &[bool], strength: f64) -> System<'a> {
        System::new(
            self.laplacian,
            &self.mass,
            known,
            strength.max(MIN_RELATIVE_STRENGTH / self.mean_diagonal),
        )
    }

    /// Whether the graph is small, or conjugate gradients have proved slow at a strength no higher than this system's.
    fn is_slow(&self, system: &System<'_>) -> bool {
        self.laplacian.size() <= MAX_NODES_TO_FACTOR_AT_ONCE
            || system.tau.to_bits() >= self.slow_from.load(Ordering::Relaxed)
    }

    /// Replaces each of the `columns`, a right-hand side, by its solution.
    fn solve(&self, system: &System<'_>, tolerance: f64, mut columns: Mat<f64>) -> Result<Mat<f64>> {
        let solved = if self.is_slow(system) {
            0
        } else {
            self.iterate(system, tolerance, &mut columns, PLAIN_STEPS)?
        };
        if solved == columns.ncols() {
            return Ok(columns);
        }
        self.slow_from.fetch_min(system.tau.to_bits(), Ordering::Relaxed);
        let mut rest = columns.get_mut(.., solved..);
        if !(self.weight_spread > SPREAD_TO_ELIMINATE && self.eliminate(system, rest.as_mut())?) {
            self.solve_as_network(system, tolerance, rest)?;
        }
        Ok(columns)
    }

    /// The same for the system divided by τ, whose weights are the graph's.
    fn solve_as_network(
        &self,
        system: &System<'_>,
        tolerance: f64,
        mut columns: MatMut<'_, f64>,
    ) -> Result<()> {
        let edges = self.laplacian.edges();
        let network =
            cached(&self.network, || Ok(Network::new(edges.csr(), columns.ncols(), self.resources)))?;
        // The signed Laplacian has |w| on its diagonal, which for a negative weight is 2|w| more than w.
        let is_signed = self.laplacian.graph().is_signed();
        let of_signs = |i: usize| {
            if is_signed { edges.row(i).map(|(_, weight)| weight.abs() - weight).sum() } else { 0.0 }
        };
        let excess: Vec<f64> =
            (0..edges.size()).map(|i| system.excess[i] / system.tau + of_signs(i)).collect();
        let diagonal = &system.diagonal;
        let goal = Goal {
            tolerance: tolerance.max(MIN_TOLERANCE),
            row_scale: &|i| diagonal[i].recip(),
            progress: &|_| self.resources.check_cancelled(),
        };
        // A residual above the tolerance is only the rounding of z itself, which a large τ magnifies.
        network.solver(&excess, &[]).solve(columns.as_mut(), goal, self.resources)?;
        columns /= system.tau;
        Ok(())
    }

    /// Replaces the right-hand sides by their solutions, with conjugate gradients. Returns the
    /// first column that does not converge within `max_steps`, or the number of columns if all do.
    fn iterate(
        &self,
        system: &System<'_>,
        tolerance: f64,
        columns: &mut Mat<f64>,
        max_steps: usize,
    ) -> Result<usize> {
        // The error can exceed the residual by the condition number, which grows like this with τ.
        let condition = 1.0 + system.tau * self.mean_diagonal;
        let iteration = ConjugateGradients {
            operator: &system.operator(),
            diagonal: &system.diagonal,
            tolerance: (tolerance / condition).max(MIN_TOLERANCE),
            max_steps,
            progress: &|_| self.resources.check_cancelled(),
        };
        for j in 0..columns.ncols() {
            let column = columns.col_as_slice_mut(j);
            // The first guess is the signal itself.
            let mut z: Vec<f64> = column.iter().zip(&self.mass).map(|(b, mass)| b / mass).collect();
            if !iteration.solve(column, &mut z)? {
                return Ok(j);
            }
            column.copy_from_slice(&z);
        }
        Ok(columns.ncols())
    }

    /// The nodes at which the solutions `z` may be off by more than [`MAX_ERROR`].
    ///
    /// Without negative weights, the inverse of the system's matrix B has no negative entry. So if the residual is at most
    /// ρ·s at each node, and Bh ≥ s/2 for some h, then the error is at most 2ρh. Where Bh falls short there is no bound at
    /// all, and those nodes are named as the cause.
    fn unresolved_nodes(
        &self,
        system: &System<'_>,
        right_sides: &Mat<f64>,
        z: &Mat<f64>,
    ) -> Result<Vec<usize>> {
        let n = self.laplacian.size();
        if self.laplacian.graph().is_signed() {
            // There is no such bound then, and only weights that cost the other solvers half their digits are doubted.
            return Ok(if self.weight_spread > SPREAD_TO_ELIMINATE { (0..n).collect() } else { Vec::new() });
        }
        let s: Vec<f64> = (0..n).map(|i| system.diagonal[i] / self.y_over_z(i)).collect();
        let mut rho = f64::EPSILON;
        for j in 0..z.ncols() {
            let products = system.times(z.col_as_slice(j));
            rho = (0..n).map(|i| (right_sides[(i, j)] - products[i]).abs() / s[i]).fold(rho, f64::max);
        }
        let mut h = Mat::from_fn(n, 1, |i, _| s[i]);
        if self.iterate(system, BOUND_TOLERANCE, &mut h, BOUND_STEPS)? == 0 {
            return Ok((0..n).collect());
        }
        let h = h.col_as_slice(0);
        let products = system.times(h);
        let is_resolved =
            |i: usize| products[i] >= s[i] / 2.0 && 2.0 * rho * h[i] * self.y_over_z(i) <= MAX_ERROR;
        Ok((0..n).filter(|&i| !is_resolved(i)).collect())
    }

    /// Replaces the right-hand sides in the `columns` by their solutions, by elimination without subtraction. It says whether
    /// that was affordable.
    fn eliminate(&self, system: &System<'_>, columns: MatMut<'_, f64>) -> Result<bool> {
        let edges = self.laplacian.edges();
        let affordable = MULTIPLICATIONS_PER_ENTRY * edges.nonzeros() as f64 + QUICK_MULTIPLICATIONS;
        let survey = || Survey::of(edges.csr()).factor_within(affordable, 0.0, self.resources);
        let Some(pattern) = cached(&self.pattern, || Ok(survey()))? else { return Ok(false) };
        let order = &pattern.order;
        if !self.laplacian.graph().is_signed() {
            let excess = order.gather(&system.excess);
            let factor =
                pattern.of_network(&order.reorder(edges.csr()), system.tau, &excess, self.resources)?;
            return Ok(factor.is_positive_definite().then(|| factor.solve(columns)).is_some());
        }
        if !self.resources.has_room_for(Elimination::BYTES_PER_ENTRY * pattern.entries() as f64) {
            return Ok(false);
        }
        let order = order.nodes.iter().map(|&node| node as usize).collect();
        let elimination = Elimination::new(edges, system.tau, &system.excess, order, self.resources)?;
        Ok(elimination.map(|elimination| elimination.solve(columns)).is_some())
    }
}
