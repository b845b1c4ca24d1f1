//! Gaussian elimination of a diagonally dominant matrix without any subtraction (Grassmann, Taksar and Heyman 1985).
//!
//! The matrix has −wᵢⱼ off its diagonal, and sᵢ + Σⱼ|wᵢⱼ| on it. sᵢ ≥ 0 is the row's *excess*. Cholesky's method updates the
//! diagonal by subtracting, which loses an excess or a weight that is 10¹⁶ times smaller than its neighbours. Here the
//! diagonal is never stored. Eliminating row k, whose pivot is dₖ = sₖ + Σⱼ|wⱼₖ|, only adds:
//!
//! wᵢⱼ ← wᵢⱼ + wᵢₖwⱼₖ/dₖ and sᵢ ← sᵢ + |wᵢₖ|sₖ/dₖ.
//!
//! So every weight and every pivot keeps nearly all its digits, whatever their sizes. Only weights of opposite signs can cancel;
//! see `Column::take`. That is what this file is for. Without them, `FactorPattern::of_network` does the same several times faster.

use faer::MatMut;
use rayon::prelude::*;

use crate::error::Result;
use crate::linalg::sparse::SparseMatrix;
use crate::resources::Resources;

/// The factors LDLᵀ, with rows and columns in the order of their elimination.
pub(crate) struct Elimination {
    /// The matrix's row at each place of that order.
    order: Vec<usize>,
    pivots: Vec<f64>,
    /// The multipliers of L. For each row k, they are the later rows i that it was joined to when it was eliminated, ascending, each with wᵢₖ/dₖ.
    shares: Vec<Vec<(u32, f64)>>,
}

impl Elimination {
    /// The bytes that it holds for each entry of L.
    pub const BYTES_PER_ENTRY: f64 = 16.0;

    /// Eliminates the rows in this `order`. The weights are `scale` times the entries of `weights`, which is symmetric and
    /// has no diagonal. It is `None` if the matrix is singular.
    pub fn new(
        weights: &SparseMatrix,
        scale: f64,
        excess: &[f64],
        order: Vec<usize>,
        resources: &Resources,
    ) -> Result<Option<Self>> {
        let n = order.len();
        let mut place_of = vec![0; n];
        for (place, &row) in order.iter().enumerate() {
            place_of[row] = place;
        }
        let mut excess: Vec<f64> = order.iter().map(|&row| excess[row]).collect();
        let mut pivots: Vec<f64> = Vec::with_capacity(n);
        let mut shares: Vec<Vec<(u32, f64)>> = Vec::with_capacity(n);
        // For each row, the earlier rows whose next share is in it, and where in their lists that share is.
        let mut waiting: Vec<Vec<(u32, u32)>> = vec![Vec::new(); n];
        let mut column = Column::new(n);

        for j in 0..n {
            resources.check_cancelled()?;
            for (i, weight) in weights.row(order[j]).filter(|&(i, _)| place_of[i] > j) {
                column.add(place_of[i], scale * weight);
            }
            for (k, at) in std::mem::take(&mut waiting[j]) {
                let (&(_, share), later) =
                    shares[k as usize][at as usize..].split_first().expect("it waits for this row");
                excess[j] += share.abs() * excess[k as usize];
                let weight = share * pivots[k as usize];
                for &(i, other_share) in later {
                    column.add(i as usize, other_share * weight);
                }
                if let Some(&(next, _)) = later.first() {
                    waiting[next as usize].push((k, at + 1));
                }
            }

            let mut entries = column.take(j, &mut excess);
            let pivot = excess[j] + entries.iter().map(|(_, weight)| weight.abs()).sum::<f64>();
            if !pivot.is_normal() {
                return Ok(None);
            }
            for (_, weight) in &mut entries {
                *weight /= pivot;
            }
            if let Some(&(first, _)) = entries.first() {
                waiting[first as usize].push((j as u32, 0));
            }
            pivots.push(pivot);
            shares.push(entries);
        }
        Ok(Some(Self { order, pivots, shares }))
    }

    /// Replaces each column, a right-hand side, by its solution.
    pub fn solve(&self, columns: MatMut<'_, f64>) {
        columns.par_col_iter_mut().for_each(|mut column| {
            let mut x: Vec<f64> = self.order.iter().map(|&row| column[row]).collect();
            for (k, shares) in self.shares.iter().enumerate() {
                for &(i, share) in shares {
                    x[i as usize] += share * x[k];
                }
            }
            for (k, shares) in self.shares.iter().enumerate().rev() {
                x[k] = x[k] / self.pivots[k]
                    + shares.iter().map(|&(i, share)| share * x[i as usize]).sum::<f64>();
            }
            for (&row, value) in self.order.iter().zip(x) {
                column[row] = value;
            }
        });
    }
}

/// Collects the weights between one row and the later ones. Positive and negative terms are summed apart.
struct Column {
    sums: Vec<[f64; 2]>,
    /// The rows whose sums are not zero.
    rows: Vec<u32>,
}

impl Column {
    fn new(size: usize) -> Self {
        Self { sums: vec![[0.0; 2]; size], rows: Vec::new() }
    }

    #[inline]
    fn add(&mut self, row: usize, weight: f64) {
        let sums = &mut self.sums[row];
        if *sums == [0.0; 2] && weight != 0.0 {
            self.rows.push(row as u32);
        }
        sums[usize::from(weight < 0.0)] += weight.abs();
    }

    /// The weights of row `j`, after which the column is empty. What positive and negative terms cancel goes to the
    /// `excess` of both rows, since p(x − y)² + q(x + y)² = (p − q)(x − y)² + 2q(x² + y²).
    fn take(&mut self, j: usize, excess: &mut [f64]) -> Vec<(u32, f64)> {
        self.rows.sort_unstable();
        let mut entries = Vec::with_capacity(self.rows.len());
        for i in self.rows.drain(..) {
            let [positive, negative] = std::mem::take(&mut self.sums[i as usize]);
            let cancelled = 2.0 * positive.min(negative);
            excess[i as usize] += cancelled;
            excess[j] += cancelled;
            entries.push((i, positive - negative));
        }
        entries
    }
}
