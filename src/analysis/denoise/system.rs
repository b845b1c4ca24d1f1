//! The linear system of smoothing, (S + τ(D − A))z = b, with a diagonal S ≥ 0.

use crate::graph::LaplacianMatrix;
use crate::linalg::operator::Bounded;
use crate::linalg::recurrence::{RowFactors, ScaledCsr};
use crate::linalg::{SparseMatrix, tabulate};

/// The matrix B of one system.
pub(super) struct System<'a> {
    /// A without its self-loops.
    edges: &'a SparseMatrix,
    pub tau: f64,
    /// The diagonal of B.
    pub diagonal: Vec<f64>,
    /// What that has beyond the sizes of its row's other entries. Kept apart, it is not lost beside them.
    pub excess: Vec<f64>,
}

impl<'a> System<'a> {
    /// S is the `mass` at the nodes that are `known`, and 0 at the others.
    pub fn new(laplacian: &'a LaplacianMatrix, mass: &[f64], known: &[bool], tau: f64) -> Self {
        let n = laplacian.size();
        let diagonal = tabulate(n, |i| mass[i] * (f64::from(known[i]) + tau * laplacian.diagonal()[i]));
        // A positive self-loop cancels in D − A, and a negative one counts twice.
        let of_loop = |i: usize| 2.0 * (-laplacian.loops()[i]).max(0.0) / laplacian.mass()[i];
        let excess = tabulate(n, |i| mass[i] * (f64::from(known[i]) + tau * of_loop(i)));
        Self { edges: laplacian.edges(), tau, diagonal, excess }
    }

    /// B, for fast products.
    pub fn operator(&self) -> Bounded<f64> {
        let neighbors = -self.tau * self.edges.uniform().unwrap_or(1.0);
        let factors = tabulate(self.edges.size(), |i| RowFactors { diagonal: self.diagonal[i], neighbors });
        // The matrix is diagonally dominant.
        let bound = 2.0 * self.diagonal.iter().copied().fold(0.0, f64::max);
        Bounded { matrix: ScaledCsr::new(self.edges.csr().clone(), factors).with_stencil_runs(), bound }
    }

    /// Bz for positive weights, from the differences along the edges, so that a light edge is not lost beside heavy ones.
    pub fn times(&self, z: &[f64]) -> Vec<f64> {
        let flow =
            |i: usize| self.edges.row(i).map(|(j, weight)| self.tau * weight * (z[i] - z[j])).sum::<f64>();
        tabulate(z.len(), |i| self.excess[i] * z[i] + flow(i))
    }
}
