//! Conjugate gradients for Mx = b, with a positive definite M and its diagonal D as the preconditioner.
//!
//! With the preconditioned residual z = D⁻¹(b − Mx) and ρ = zᵀDz, each iteration is:
//!
//! 1. q = Mp and α = ρ / pᵀq, for the search direction p.
//! 2. x ← x + αp and z ← z − αD⁻¹q.
//! 3. p ← z + (ρ_new / ρ)·p.

use rayon::prelude::*;

use crate::error::Result;
use crate::linalg::block::Block;
use crate::linalg::operator::{LinearOperator, apply_operator};
use crate::linalg::pages::tabulate;
use crate::linalg::recurrence::{Progress, Step};

/// Sums are taken over chunks of this length and then added in order, so they do not depend on the number of threads.
const CHUNK: usize = 4096;

/// A system's matrix, and when to stop.
pub(crate) struct ConjugateGradients<'a> {
    pub operator: &'a dyn LinearOperator,
    /// D, which must be positive.
    pub diagonal: &'a [f64],
    /// The iteration has converged once ‖z‖ ≤ `tolerance`·‖x‖.
    pub tolerance: f64,
    pub max_steps: usize,
    pub progress: Progress<'a>,
}

/// The sums that an update leaves.
#[derive(Clone, Copy, Default)]
struct Sums {
    /// ρ = zᵀDz.
    rho: f64,
    z_squared: f64,
    x_squared: f64,
}

impl ConjugateGradients<'_> {
    /// Improves the first guess in `x`, and says whether it has converged.
    pub fn solve(&self, b: &[f64], x: &mut [f64]) -> Result<bool> {
        let mut p = Block::zeros(x.len(), 1);
        p.as_mut_slice().copy_from_slice(x);
        let mut q = apply_operator(self.operator, &p)?;
        let mut z = tabulate(x.len(), |i| (b[i] - q.as_slice()[i]) / self.diagonal[i]);
        p.as_mut_slice().copy_from_slice(&z);
        let mut rho: f64 = z.iter().zip(self.diagonal).map(|(z, d)| z * z * d).sum();

        for done in 0..self.max_steps {
            (self.progress)(done)?;
            self.operator.step(Step::PRODUCT, &p, &mut q)?;
            let curvature = dot(q.as_slice(), p.as_slice());
            if curvature <= 0.0 {
                // Either p is 0 because x is exact, or M is not positive definite to rounding.
                return Ok(rho == 0.0);
            }
            let sums = self.update(rho / curvature, p.as_slice(), q.as_slice(), x, &mut z);
            if sums.z_squared <= self.tolerance * self.tolerance * sums.x_squared {
                return Ok(true);
            }
            let beta = sums.rho / rho;
            rho = sums.rho;
            p.as_mut_slice().par_iter_mut().zip(&z).with_min_len(CHUNK).for_each(|(p, z)| *p = z + beta * *p);
        }
        Ok(false)
    }

    /// x ← x + αp and z ← z − αD⁻¹q, with the new sums taken in the same pass.
    fn update(&self, alpha: f64, p: &[f64], q: &[f64], x: &mut [f64], z: &mut [f64]) -> Sums {
        let chunks = (
            x.par_chunks_mut(CHUNK),
            z.par_chunks_mut(CHUNK),
            p.par_chunks(CHUNK),
            q.par_chunks(CHUNK),
            self.diagonal.par_chunks(CHUNK),
        );
        let parts = chunks.into_par_iter().map(|(x, z, p, q, d)| {
            let mut sums = Sums::default();
            for i in 0..x.len() {
                x[i] += alpha * p[i];
                z[i] -= alpha * q[i] / d[i];
                sums.rho += z[i] * z[i] * d[i];
                sums.z_squared += z[i] * z[i];
                sums.x_squared += x[i] * x[i];
            }
            sums
        });
        let mut total = Sums::default();
        for part in parts.collect::<Vec<Sums>>() {
            total.rho += part.rho;
            total.z_squared += part.z_squared;
            total.x_squared += part.x_squared;
        }
        total
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let parts = a.par_chunks(CHUNK).zip(b.par_chunks(CHUNK)).map(|(a, b)| crate::linalg::real::dot(a, b));
    parts.collect::<Vec<f64>>().iter().sum()
}
