//! Solves (M + τL)y = Mx, where the diagonal M is 1 at the nodes that have a value and 0 at the gaps.
//!
//! All three Laplacians are (D − A) over a diagonal mass, so the system is always the symmetric
//! (M·mass + τ(D − A))z = M·mass·x. For the normalized one, x and y are z times √mass.
//!
//! A large graph starts with conjugate gradients. A small one, or one on which they are slow, takes a sparse
//! Cholesky factor. Where the factor does not fit in memory, conjugate gradients go on for much longer.

use std::sync::OnceLock;

use faer::Mat;

use super::STRENGTH;
use crate::error::{Error, Result};
use crate::graph::{Laplacian, LaplacianMatrix};
use crate::linalg::operator::Bounded;
use crate::linalg::recurrence::{RowFactors, ScaledCsr};
use crate::linalg::solve::cholesky::FactorPattern;
use crate::linalg::solve::conjugate_gradients::ConjugateGradients;
use crate::linalg::{SparseMatrix, scale_rows, tabulate};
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
/// An estimate of the memory of a factorization, by the entries of the factor and of the matrix.
const BYTES_PER_FACTOR_ENTRY: f64 = 12.0;
const BYTES_PER_MATRIX_ENTRY: f64 = 32.0;

/// Smooths signals on one graph, at any strength and with any gaps.
pub(super) struct Smoother<'a> {
    pub laplacian: &'a LaplacianMatrix,
    /// The mean of L's diagonal, or 1 without edges. A strength is large or small beside its inverse.
    pub mean_diagonal: f64,
    resources: &'a Resources,
    /// Made when a factor is first wanted. It holds `None` if the factor does not fit in memory.
    symbolic: OnceLock<Option<SymbolicFactor>>,
}

/// What the factors of all systems on a graph share, since neither τ nor the gaps move any nonzero entry.
struct SymbolicFactor {
    /// −A with 1 on its diagonal.
    matrix: SparseMatrix,
    pattern: FactorPattern,
}

/// One system (diag(`diagonal`) − τA)z = b, where A is the adjacency matrix without its self-loops.
struct System {
    tau: f64,
    diagonal: Vec<f64>,
    /// The relative tolerance of conjugate gradients.
    tolerance: f64,
}

impl System {
    /// The system's matrix, for a graph with these `edges`.
    fn operator(&self, edges: &SparseMatrix) -> Bounded<f64> {
        let neighbors = -self.tau * edges.uniform().unwrap_or(1.0);
        let factors = tabulate(edges.size(), |i| RowFactors { diagonal: self.diagonal[i], neighbors });
        // The matrix is diagonally dominant.
        let bound = 2.0 * self.diagonal.iter().copied().fold(0.0, f64::max);
        Bounded { matrix: ScaledCsr::new(edges.csr().clone(), factors).for_single_signals(), bound }
    }
}

impl<'a> Smoother<'a> {
    pub fn new(laplacian: &'a LaplacianMatrix, resources: &'a Resources) -> Self {
        let mean = laplacian.diagonal().iter().sum::<f64>() / laplacian.size() as f64;
        let mean_diagonal = if mean > 0.0 { mean } else { 1.0 };
        Self { laplacian, mean_diagonal, resources, symbolic: OnceLock::new() }
    }

    /// Smooths the columns of `x`, which are 0 where they are not `known`. Every component needs a known node.
    pub fn smooth(&self, known: &[bool], strength: f64, tolerance: f64, x: Mat<f64>) -> Result<Mat<f64>> {
        let mass = self.laplacian.mass();
        let is_normalized = self.laplacian.kind() == Laplacian::Normalized;
        let y_over_z = |i: usize| if is_normalized { mass[i].sqrt() } else { 1.0 };
        let system = self.system(known, strength, tolerance);
        let right_sides = scale_rows(x, |i| mass[i] / y_over_z(i));
        Ok(scale_rows(self.solve(&system, right_sides)?, y_over_z))
    }

    /// The symmetric system for these gaps and this strength.
    fn system(&self, known: &[bool], strength: f64, tolerance: f64) -> System {
        let laplacian = self.laplacian;
        let tau = strength.max(MIN_RELATIVE_STRENGTH / self.mean_diagonal);
        let diagonal = (0..laplacian.size())
            .map(|i| laplacian.mass()[i] * (f64::from(known[i]) + tau * laplacian.diagonal()[i]))
            .collect();
        // The error can exceed the residual by the condition number, which grows like this with τ.
        let condition = 1.0 + tau * self.mean_diagonal;
        System { tau, diagonal, tolerance: (tolerance / condition).max(MIN_TOLERANCE) }
    }

    /// Replaces each of the `columns`, a right-hand side, by its solution.
    fn solve(&self, system: &System, mut columns: Mat<f64>) -> Result<Mat<f64>> {
        let width = columns.ncols();
        let mut solved = 0;
        let has_factored_before = matches!(self.symbolic.get(), Some(Some(_)));
        if self.laplacian.size() > MAX_NODES_TO_FACTOR_AT_ONCE && !has_factored_before {
            solved = self.iterate(system, &mut columns, 0, STEPS_BEFORE_FACTORING)?;
        }
        if solved == width {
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

        if self.iterate(system, &mut columns, solved, MAX_STEPS)? < width {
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
        system: &System,
        columns: &mut Mat<f64>,
        first: usize,
        max_steps: usize,
    ) -> Result<usize> {
        let iteration = ConjugateGradients {
            operator: &system.operator(self.laplacian.edges()),
            diagonal: &system.diagonal,
            tolerance: system.tolerance,
            max_steps,
            progress: &|_| self.resources.check_cancelled(),
        };
        for j in first..columns.ncols() {
            let column = columns.col_as_slice_mut(j);
            // The first guess is the signal itself.
            let mut z: Vec<f64> =
                column.iter().zip(self.laplacian.mass()).map(|(b, mass)| b / mass).collect();
            if !iteration.solve(column, &mut z)? {
                return Ok(j);
            }
            column.copy_from_slice(&z);
        }
        Ok(columns.ncols())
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
