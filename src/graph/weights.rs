//! An adjacency matrix, real or Hermitian, and its degrees.

use std::sync::Arc;

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::linalg::{Scalar, SparseMatrix, tabulate};

/// The most that all degrees may add up to, about 1e307. It leaves room for the small multiples of a degree that
/// Laplacians and their bounds take.
const MAX_TOTAL_WEIGHT: f64 = f64::MAX / 16.0;
/// The fewest weights that are worth handing to another thread to add up.
const WEIGHTS_PER_TASK: usize = 1 << 16;

/// A = `between` + diag(`loops`). Kept apart, loops cancel exactly in D − A, and adding them leaves
/// an unweighted graph with no values to store.
#[derive(Clone, Debug)]
pub(crate) struct Weights<T> {
    /// The edges between different nodes: A without its diagonal.
    pub between: Arc<SparseMatrix<T>>,
    /// The weight of each node's self-loop, or 0.
    pub loops: Arc<[f64]>,
    /// On a mesh, each node's area. Its Laplacians divide by that in place of the degree, and add up weights with their signs.
    pub areas: Option<Arc<[f64]>>,
}

impl<T: Scalar> Weights<T> {
    /// The nonzero entries of row `i` of A, the self-loop first.
    pub fn row(&self, i: usize) -> impl Iterator<Item = (usize, T)> + '_ {
        let self_loop = if self.loops[i] == 0.0 { None } else { Some((i, T::from(self.loops[i]))) };
        self_loop.into_iter().chain(self.between.row(i))
    }

    /// The sum of |A[i][j]| over j ≠ i.
    pub fn outflow(&self, i: usize) -> f64 {
        match self.between.uniform() {
            Some(weight) => weight.modulus() * self.between.columns(i).len() as f64,
            None => self.between.row(i).fold(0.0, |sum, (_, weight)| sum + weight.modulus()),
        }
    }

    /// The row sums of |A|.
    pub fn degrees(&self) -> Vec<f64> {
        tabulate(self.loops.len(), |i| self.outflow(i) + self.loops[i].abs())
    }

    /// The column sums of |A|.
    pub fn in_degrees(&self) -> Vec<f64> {
        let mut degrees: Vec<f64> = self.loops.iter().map(|weight| weight.abs()).collect();
        for i in 0..degrees.len() {
            for (j, weight) in self.between.row(i) {
                degrees[j] += weight.modulus();
            }
        }
        degrees
    }

    /// (D − A)[i][i], without subtracting a heavy self-loop from a sum that holds it.
    pub fn laplacian_diagonal(&self, i: usize) -> f64 {
        if self.areas.is_some() {
            return self.between.row(i).map(|(_, weight)| weight.re()).sum();
        }
        self.outflow(i) + (self.loops[i].abs() - self.loops[i])
    }

    /// What the normalized and random-walk Laplacians divide by: the degrees, or a mesh's areas.
    pub fn masses(&self) -> Vec<f64> {
        self.areas.as_deref().map_or_else(|| self.degrees(), Vec::from)
    }

    /// Refuses weights whose sums could overflow, so that no matrix made from them does.
    pub fn check_range(&self) -> Result<()> {
        let between = match self.between.uniform() {
            Some(weight) => weight.modulus() * self.between.nonzeros() as f64,
            None => self
                .between
                .values()
                .par_iter()
                .with_min_len(WEIGHTS_PER_TASK)
                .map(|weight| weight.modulus())
                .sum(),
        };
        if between + self.loops.iter().map(|weight| weight.abs()).sum::<f64>() <= MAX_TOTAL_WEIGHT {
            return Ok(());
        }
        Err(Error::Invalid("the weights add up to more than 1e307; divide them by a common factor".into()))
    }
}
