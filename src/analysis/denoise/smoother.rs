//! Solves (M + τL)y = Mx, where the diagonal M is 1 at the nodes that have a value and 0 at the gaps.
//!
//! All three Laplacians are (D − A) over a diagonal mass, so the system is always the symmetric
//! (M·mass + τ(D − A))z = M·mass·x. For the normalized one, x and y are z times √mass.
//!
//! A large graph starts with conjugate gradients. A small one, or one on which they are slow, takes a sparse
//! Cholesky factor. Where the factor does not fit in memory, conjugate gradients go on for much longer.
//!
//! Both can be far off where weights differ greatly, with a tiny residual. There the error of the final answer is bounded
//! node by node, and if the bound is too large the system is eliminated without subtraction.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use faer::Mat;

use super::STRENGTH;
use super::system::System;
use crate::error::{Error, Result};
use crate::graph::{Laplacian, LaplacianMatrix};
use crate::linalg::solve::cholesky::FactorPattern;
use crate::linalg::solve::conjugate_gradients::ConjugateGradients;
use crate::linalg::solve::elimination::Elimination;
use crate::linalg::{SparseMatrix, scale_rows};
use crate::option::MAX_MEMORY;
use crate::resources::Resources;

/// Up to this many nodes the factor is taken at once, because even a dense one is cheap. A judgement.
const MAX_NODES_TO_FACTOR_AT_ONCE: usize = 1000;
/// The steps of conjugate gradients after which a factor is tried instead. A judgement.
const STEPS_BEFORE_FACTORING: usize = 1500;
/// The steps after which conjugate gradients give up, where there is no factor to turn to. A judgement.
const MAX_STEPS: usize = 200_000;
/// The least τ, times the mean of L's diagonal. With τ = 0 a gap would have no equation, and this much is below
/// the rounding of a known value.
const MIN_RELATIVE_STRENGTH: f64 = 1e-17;
/// The least tolerance that conjugate gradients are asked for: a few units of rounding.
const MIN_TOLERANCE: f64 = 1e-15;
/// The tolerance of the solve behind a bound on the error. It has to be right at each node only to a factor of 2.
const BOUND_TOLERANCE: f64 = 1e-7;
/// The largest bound on the error, for signals of size 1, at which an answer is accepted.
const MAX_ERROR: f64 = 1e-7;
/// Once weights differ by this factor, a Cholesky pivot can lose half of its digits, so elimination takes its place.
const SPREAD_TO_ELIMINATE: f64 = 1e8;
/// Elimination is affordable with this many entries in the factor for each of the matrix's, of which a planar graph needs
/// about ten, or with this many in all, which take some seconds.
const MAX_FILL: usize = 32;
const SMALL_FACTOR: usize = 5_000_000;
/// An estimate of the memory of a factorization, by the entries of the factor and of the matrix.
const BYTES_PER_FACTOR_ENTRY: f64 = 12.0;
const BYTES_PER_MATRIX_ENTRY: f64 = 32.0;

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
    /// Made when a factor is first wanted. It holds `None` if the factor does not fit in memory.
    symbolic: OnceLock<Option<SymbolicFactor>>,
    /// Set once conjugate gradients have been too slow, and there is a factor to turn to.
    is_slow: AtomicBool,
}

/// What the factors of all systems on a graph share, since neither τ nor the gaps move any nonzero entry.
struct SymbolicFactor {
    /// −A with 1 on its diagonal.
    matrix: SparseMatrix,
    pattern: FactorPattern,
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
            symbolic: OnceLock::new(),
            is_slow: AtomicBool::new(false),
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
        let elimination = if self.prefers_factor() { self.eliminate(&system)? } else { None };
        if let Some(elimination) = elimination {
            elimination.solve(z.as_mut());
        } else {
            let right_sides = z;
            z = self.solve(&system, tolerance, right_sides.clone())?;
            unresolved = self.unresolved_nodes(&system, &right_sides, &z)?;
            if !unresolved.is_empty()
                && let Some(elimination) = self.eliminate(&system)?
            {
                z = right_sides;
                elimination.solve(z.as_mut());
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

    /// Whether the graph is small, or conjugate gradients have proved slow on it.
    fn prefers_factor(&self) -> bool {
        self.laplacian.size() <= MAX_NODES_TO_FACTOR_AT_ONCE || self.is_slow.load(Ordering::Relaxed)
    }

    /// Replaces each of the `columns`, a right-hand side, by its solution.
    fn solve(&self, system: &System<'_>, tolerance: f64, mut columns: Mat<f64>) -> Result<Mat<f64>> {
        let width = columns.ncols();
        let mut solved = 0;
        if !self.prefers_factor() {
            solved = self.iterate(system, tolerance, &mut columns, 0, STEPS_BEFORE_FACTORING)?;
        }
        if solved == width {
            return Ok(columns);
        }

        self.is_slow.store(self.symbolic_factor().is_some(), Ordering::Relaxed);
        if self.weight_spread > SPREAD_TO_ELIMINATE
            && let Some(elimination) = self.eliminate(system)?
        {
            elimination.solve(columns.get_mut(.., solved..));
            return Ok(columns);
        }
        let entry =
            |i: usize, j: usize, value: f64| if i == j { system.diagonal[i] } else { system.tau * value };
        if let Some(SymbolicFactor { matrix, pattern }) = self.symbolic_factor()
            && let Some(factor) = pattern.factor(matrix, entry)
        {
            factor.solve(columns.get_mut(.., solved..));
            return Ok(columns);
        }

        if self.iterate(system, tolerance, &mut columns, solved, MAX_STEPS)? < width {
            return Err(Error::Numerical(format!(
                "smoothing did not converge; choose a smaller {STRENGTH}, or raise {MAX_MEMORY}"
            )));
        }
        Ok(columns)
    }

    /// Replaces the right-hand sides from column `first` on by their solutions, with conjugate gradients. Returns the
    /// first column that does not converge within `max_steps`, or the number of columns if all do.
    fn iterate(
        &self,
        system: &System<'_>,
        tolerance: f64,
        columns: &mut Mat<f64>,
        first: usize,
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
        for j in first..columns.ncols() {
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
        if self.iterate(system, BOUND_TOLERANCE, &mut h, 0, STEPS_BEFORE_FACTORING)? == 0 {
            return Ok((0..n).collect());
        }
        let h = h.col_as_slice(0);
        let products = system.times(h);
        let is_resolved =
            |i: usize| products[i] >= s[i] / 2.0 && 2.0 * rho * h[i] * self.y_over_z(i) <= MAX_ERROR;
        Ok((0..n).filter(|&i| !is_resolved(i)).collect())
    }

    /// The system's factors by elimination without subtraction, if they are affordable.
    fn eliminate(&self, system: &System<'_>) -> Result<Option<Elimination>> {
        let Some(SymbolicFactor { matrix, pattern }) = self.symbolic_factor() else { return Ok(None) };
        let is_affordable = pattern.entries() <= SMALL_FACTOR.max(MAX_FILL * matrix.nonzeros())
            && self.resources.has_room_for(Elimination::BYTES_PER_ENTRY * pattern.entries() as f64);
        if !is_affordable {
            return Ok(None);
        }
        Elimination::new(self.laplacian.edges(), system.tau, &system.excess, pattern.order(), self.resources)
    }

    /// The symbolic factor, which is computed on first use, unless the numeric one would not fit in memory.
    fn symbolic_factor(&self) -> Option<&SymbolicFactor> {
        if let Some(symbolic) = self.symbolic.get() {
            return symbolic.as_ref();
        }
        // Parallel work inside the cell's lock could deadlock with a task that this thread steals.
        let symbolic = SymbolicFactor::new(self.laplacian.edges(), self.resources);
        self.symbolic.get_or_init(|| symbolic).as_ref()
    }
}

impl SymbolicFactor {
    fn new(edges: &SparseMatrix, resources: &Resources) -> Option<Self> {
        let matrix = SparseMatrix::from_rows(edges.size(), |i, row| {
            row.extend(edges.row(i).map(|(j, weight)| (j, -weight)));
            row.push((i, 1.0));
        });
        let pattern = FactorPattern::of(&matrix)?;
        let bytes = BYTES_PER_FACTOR_ENTRY * pattern.entries() as f64
            + BYTES_PER_MATRIX_ENTRY * matrix.nonzeros() as f64;
        if resources.has_room_for(bytes) { Some(Self { matrix, pattern }) } else { None }
    }
}
