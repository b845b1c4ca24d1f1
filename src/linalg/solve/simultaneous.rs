//! Conjugate gradients for MX = B, with all columns of X taken through each product with M together.
//!
//! Each column has its own α and β, so its iterates are those of `conjugate_gradients.rs`. The preconditioner D⁻¹ may
//! have zeros. No search direction then moves those rows of X, so they are a Dirichlet boundary: the other rows of the
//! system are solved, and M need be positive definite only on them.

use rayon::prelude::*;

use crate::error::Result;
use crate::linalg::block::Block;
use crate::linalg::operator::LinearOperator;
use crate::linalg::recurrence::{Progress, Step};

/// Sums are taken over this many rows and then added in order, so they do not depend on the number of threads.
const ROWS_PER_CHUNK: usize = 2048;

/// A system's matrix, and when to stop.
pub(crate) struct SimultaneousGradients<'a> {
    pub operator: &'a dyn LinearOperator,
    /// D⁻¹, with 0 for each row that keeps its first value.
    pub inverse_diagonal: &'a [f64],
    /// A column has converged once no entry of D⁻¹(b − Mx) exceeds this. A norm would overlook rows of tiny weight.
    pub tolerance: f64,
    pub max_steps: usize,
    pub progress: Progress<'a>,
}

/// The size of each column's residual r.
struct Residuals {
    /// ρ = rᵀD⁻¹r.
    rho: Vec<f64>,
    /// The largest entry of |D⁻¹r|.
    largest: Vec<f64>,
}

impl SimultaneousGradients<'_> {
    /// Improves the first guess in `x`, and says whether all columns have converged.
    pub fn solve(&self, b: &Block, x: &mut Block) -> Result<bool> {
        let zeros = vec![0.0; x.width];
        let mut r = b.clone();
        self.operator.step(Step::new(-1.0, 0.0, 1.0), x, &mut r)?;
        let mut p = Block::zeros(x.rows, x.width);
        let mut q = Block::zeros(x.rows, x.width);
        let mut residuals = self.advance(&zeros, &p, &q, x, &mut r);
        let mut beta = zeros;

        for done in 0..self.max_steps {
            (self.progress)(done)?;
            let is_active: Vec<bool> = residuals.largest.iter().map(|&size| size > self.tolerance).collect();
            if !is_active.contains(&true) {
                return Ok(true);
            }
            self.redirect(&beta, &r, &mut p);
            self.operator.step(Step::PRODUCT, &p, &mut q)?;
            let curvatures = column_dots(&p, &q);
            if curvatures.iter().zip(&is_active).any(|(&curvature, &active)| active && curvature <= 0.0) {
                // M is not positive definite to rounding.
                return Ok(false);
            }
            let alpha = ratios(&residuals.rho, &curvatures, &is_active);
            let next = self.advance(&alpha, &p, &q, x, &mut r);
            beta = ratios(&next.rho, &residuals.rho, &is_active);
            residuals = next;
        }
        Ok(false)
    }

    /// p ← D⁻¹r + βp.
    fn redirect(&self, beta: &[f64], r: &Block, p: &mut Block) {
        let rows = (p.as_mut_slice().par_chunks_mut(r.width), r.as_slice().par_chunks(r.width));
        let rows = rows.into_par_iter().zip(self.inverse_diagonal).with_min_len(ROWS_PER_CHUNK);
        rows.for_each(|((p, r), inverse)| {
            for ((p, r), beta) in p.iter_mut().zip(r).zip(beta) {
                *p = inverse * r + beta * *p;
            }
        });
    }

    /// x ← x + αp and r ← r − αq, with the new residuals measured in the same pass.
    fn advance(&self, alpha: &[f64], p: &Block, q: &Block, x: &mut Block, r: &mut Block) -> Residuals {
        let width = alpha.len();
        let length = ROWS_PER_CHUNK * width;
        let chunks = (
            x.as_mut_slice().par_chunks_mut(length),
            r.as_mut_slice().par_chunks_mut(length),
            p.as_slice().par_chunks(length),
            q.as_slice().par_chunks(length),
            self.inverse_diagonal.par_chunks(ROWS_PER_CHUNK),
        );
        let parts = chunks.into_par_iter().map(|(x, r, p, q, inverses)| {
            let mut rho = vec![0.0; width];
            let mut largest = vec![0.0; width];
            let moved = x.chunks_exact_mut(width).zip(r.chunks_exact_mut(width));
            let directions = p.chunks_exact(width).zip(q.chunks_exact(width));
            for (((x, r), (p, q)), inverse) in moved.zip(directions).zip(inverses) {
                for j in 0..width {
                    x[j] += alpha[j] * p[j];
                    r[j] -= alpha[j] * q[j];
                    let z = inverse * r[j];
                    rho[j] += z * r[j];
                    largest[j] = z.abs().max(largest[j]);
                }
            }
            Residuals { rho, largest }
        });
        let mut total = Residuals { rho: vec![0.0; width], largest: vec![0.0; width] };
        for part in parts.collect::<Vec<Residuals>>() {
            for j in 0..width {
                total.rho[j] += part.rho[j];
                total.largest[j] = total.largest[j].max(part.largest[j]);
            }
        }
        total
    }
}

/// The quotient for each active column, and 0 for the others, which then stay as they are.
fn ratios(numerators: &[f64], denominators: &[f64], is_active: &[bool]) -> Vec<f64> {
    (0..is_active.len()).map(|j| if is_active[j] { numerators[j] / denominators[j] } else { 0.0 }).collect()
}

/// The inner product of each column of `a` with the same column of `b`.
fn column_dots(a: &Block, b: &Block) -> Vec<f64> {
    let width = a.width;
    let length = ROWS_PER_CHUNK * width;
    let parts = a.as_slice().par_chunks(length).zip(b.as_slice().par_chunks(length)).map(|(a, b)| {
        let mut sums = vec![0.0; width];
        for (a, b) in a.chunks_exact(width).zip(b.chunks_exact(width)) {
            for ((sum, a), b) in sums.iter_mut().zip(a).zip(b) {
                *sum += a * b;
            }
        }
        sums
    });
    let parts: Vec<Vec<f64>> = parts.collect();
    (0..width).map(|j| parts.iter().map(|part| part[j]).sum()).collect()
}
