//! Solves (M + P)y = b, where the diagonal M is 1 at the readings and 0 in the gaps.
//!
//! M + P = T − N, where T joins each sensor's consecutive times and N joins neighbours. T is tridiagonal, so its
//! Cholesky factor C is bidiagonal. Conjugate gradients run on C⁻¹(M + P)C⁻ᵀ = I − C⁻¹NC⁻ᵀ, for the unknown Cᵀy.
//! Time is thus solved exactly, and a long gap takes no more steps than a short one. A step costs O(edges × times).

use rayon::prelude::*;

use super::penalty::{Coupling, Penalty, Weights};
use crate::analysis::denoise::series::{Series, or_zero};
use crate::error::Result;
use crate::linalg::Block;
use crate::linalg::operator::LinearOperator;
use crate::linalg::recurrence::Step;
use crate::linalg::solve::conjugate_gradients::ConjugateGradients;
use crate::resources::Resources;

/// The system for some gaps and weights. As an operator it is I − C⁻¹NC⁻ᵀ.
pub(super) struct System<'a> {
    penalty: &'a Penalty,
    weights: Weights,
    steps: usize,
    /// One for each sensor.
    factors: Vec<Bidiagonal>,
    resources: &'a Resources,
}

/// When conjugate gradients stop.
#[derive(Clone, Copy)]
pub(super) struct Accuracy {
    pub tolerance: f64,
    pub max_steps: usize,
}

/// One sensor's part of C.
struct Bidiagonal {
    /// 1 / Cₜₜ.
    inverse_diagonal: Vec<f64>,
    /// −Cₜ₊₁,ₜ, and 0 at the last time.
    below: Vec<f64>,
}

impl Bidiagonal {
    /// Factors M + level·I + change·DᵀD for a sensor with these `readings`.
    fn new(readings: &[f64], Coupling { level, change }: Coupling) -> Self {
        let mut inverse_diagonal = Vec::with_capacity(readings.len());
        let mut below = Vec::with_capacity(readings.len());
        // What the earlier times add to the pivot. In this form nothing is subtracted, so nothing cancels.
        let mut carried = 0.0;
        for (t, reading) in readings.iter().enumerate() {
            let excess = f64::from(!reading.is_nan()) + level + carried;
            let onward = if t + 1 < readings.len() { change } else { 0.0 };
            let pivot = excess + onward;
            let inverse = pivot.sqrt().recip();
            inverse_diagonal.push(inverse);
            below.push(onward * inverse);
            carried = onward * excess / pivot;
        }
        Self { inverse_diagonal, below }
    }

    /// x ← C⁻¹x.
    fn solve(&self, x: &mut [f64]) {
        let mut carried = 0.0;
        for ((x, inverse), below) in x.iter_mut().zip(&self.inverse_diagonal).zip(&self.below) {
            *x = (*x + carried) * inverse;
            carried = below * *x;
        }
    }

    /// x ← C⁻ᵀx.
    fn solve_transposed(&self, x: &mut [f64]) {
        let mut later = 0.0;
        for ((x, inverse), below) in x.iter_mut().zip(&self.inverse_diagonal).zip(&self.below).rev() {
            *x = (*x + below * later) * inverse;
            later = *x;
        }
    }

    /// x ← Cᵀx.
    fn multiply_transposed(&self, x: &mut [f64]) {
        let mut later = 0.0;
        for ((x, inverse), below) in x.iter_mut().zip(&self.inverse_diagonal).zip(&self.below).rev() {
            (*x, later) = (*x / inverse - below * later, *x);
        }
    }
}

impl<'a> System<'a> {
    /// The system whose gaps are those of the `readings`.
    pub fn new(penalty: &'a Penalty, weights: Weights, readings: &Series, resources: &'a Resources) -> Self {
        let factor = |i: usize| Bidiagonal::new(readings.row(i), penalty.diagonal(i, &weights));
        let factors = (0..readings.sensors()).into_par_iter().map(factor).collect();
        Self { penalty, weights, steps: readings.steps, factors, resources }
    }

    /// Improves the first guess in `y`, and says whether it has converged. NaN in `b` counts as 0.
    pub fn solve(&self, b: &Series, y: &mut Series, accuracy: Accuracy) -> Result<bool> {
        let mut right_side: Vec<f64> = b.values.iter().copied().map(or_zero).collect();
        self.for_each_sensor(&mut right_side, Bidiagonal::solve);
        self.for_each_sensor(&mut y.values, Bidiagonal::multiply_transposed);
        // In Cᵀy, a gap is smaller than a reading by the root of the weights.
        let gap_scale = self.weights.iter().sum::<f64>().min(1.0).sqrt();
        let iteration = ConjugateGradients {
            operator: self,
            diagonal: &vec![1.0; right_side.len()],
            tolerance: accuracy.tolerance * gap_scale,
            max_steps: accuracy.max_steps,
            progress: &|_| self.resources.check_cancelled(),
        };
        let has_converged = iteration.solve(&right_side, &mut y.values)?;
        self.for_each_sensor(&mut y.values, Bidiagonal::solve_transposed);
        Ok(has_converged)
    }

    fn for_each_sensor(&self, values: &mut [f64], apply: fn(&Bidiagonal, &mut [f64])) {
        values.par_chunks_mut(self.steps).zip(&self.factors).for_each(|(row, factor)| apply(factor, row));
    }

    /// One sensor's part of Ny.
    fn pull_of_neighbors(&self, sensor: usize, y: &[f64]) -> Vec<f64> {
        let mut pull = vec![0.0; self.steps];
        let mut for_changes = vec![0.0; self.steps];
        for link in &self.penalty.links[sensor] {
            let Coupling { level, change } = link.coupling(&self.weights);
            let (level, change) = (link.sign * level, link.sign * change);
            let neighbor = &y[link.neighbor * self.steps..][..self.steps];
            for ((pull, for_changes), y) in pull.iter_mut().zip(&mut for_changes).zip(neighbor) {
                *pull += level * y;
                *for_changes += change * y;
            }
        }
        for t in 1..self.steps {
            let change = for_changes[t] - for_changes[t - 1];
            pull[t - 1] -= change;
            pull[t] += change;
        }
        pull
    }
}

impl LinearOperator for System<'_> {
    fn size(&self) -> usize {
        self.factors.len() * self.steps
    }

    /// T + N is the system of the graph with all signs turned, so it is positive definite too, and T − N ⪯ 2T.
    fn bound(&self) -> f64 {
        2.0
    }

    fn step(&self, step: Step, x: &Block, y: &mut Block) -> Result<()> {
        debug_assert_eq!(x.ncols(), 1, "conjugate gradients take one vector at a time");
        let mut unscaled = x.as_slice().to_vec();
        self.for_each_sensor(&mut unscaled, Bidiagonal::solve_transposed);
        let rows = y.as_mut_slice().par_chunks_mut(self.steps).zip(x.as_slice().par_chunks(self.steps));
        rows.enumerate().for_each(|(sensor, (y, x))| {
            let mut pull = self.pull_of_neighbors(sensor, &unscaled);
            self.factors[sensor].solve(&mut pull);
            for ((y, &x), pull) in y.iter_mut().zip(x).zip(pull) {
                *y = step.combine(x - pull, x, *y);
            }
        });
        Ok(())
    }
}
