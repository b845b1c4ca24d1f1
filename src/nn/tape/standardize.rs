//! Normalisation γ ⊙ x̂ + β, where x̂ = (x − μ)/σ has the μ and σ of a row or of a column.
//!
//! Either way, with u = γ ⊙ g, the gradient is dx = (u − mean(u) − x̂·mean(u·x̂))/σ, with the means over the same row or
//! column.

use super::rectifier::Rectifier;
use crate::linalg::{Block, Real, dot, in_tiles, sum_tiles, update_and_sum_tiles};

/// Added to a variance, so that σ is never 0. It is PyTorch's default.
const EPSILON: f64 = 1e-5;

/// γ ⊙ x̂ + β, with an entry of each for every channel.
pub(super) struct Scaler<T> {
    /// Only batch normalisation has these.
    pub columns: Option<ColumnMoments<T>>,
    gamma: Vec<T>,
    beta: Vec<T>,
    /// A row's mean is its dot product with this, because `dot` is vectorised and a plain sum is not.
    averaging: Vec<T>,
}

impl<T: Real> Scaler<T> {
    pub fn new(columns: Option<ColumnMoments<T>>, gamma: Vec<T>, beta: Vec<T>) -> Self {
        let averaging = vec![T::of(1.0 / gamma.len() as f64); gamma.len()];
        Self { columns, gamma, beta, averaging }
    }

    /// y ← γ ⊙ x̂ + β, for whole rows.
    #[inline(always)]
    pub fn apply(&self, y: &mut [T], x: &[T]) {
        let width = self.gamma.len();
        for (y, x) in y.chunks_exact_mut(width).zip(x.chunks_exact(width)) {
            match &self.columns {
                Some(columns) => columns.standardize(y, x),
                None => _ = self.standardize_row(y, x),
            }
            for ((y, &gamma), &beta) in y.iter_mut().zip(&self.gamma).zip(&self.beta) {
                *y = gamma * *y + beta;
            }
        }
    }

    /// Writes x̂ by the row's own μ and σ, and returns 1/σ.
    #[inline(always)]
    fn standardize_row(&self, x_hat: &mut [T], x: &[T]) -> T {
        let mean = dot(x, &self.averaging);
        for (x_hat, &x) in x_hat.iter_mut().zip(x) {
            *x_hat = x - mean;
        }
        let scale = inverse_deviation(dot(x_hat, x_hat) * self.averaging[0]);
        for x_hat in x_hat {
            *x_hat *= scale;
        }
        scale
    }

    /// Turns the gradient `g` of the `rectifier`'s result into that of the input `x`. Returns dγ and then dβ.
    pub fn backward(&self, g: &mut Block<T>, x: &[T], rectifier: Rectifier<T>) -> Vec<T> {
        let width = g.width;
        let sums = update_and_sum_tiles(
            g.as_mut_slice(),
            width,
            2 * width,
            #[inline(always)]
            |first, g, sums| {
                rectifier.drop_out(g, first);
                let (dgamma, dbeta) = sums.split_at_mut(width);
                let x_hat = &mut vec![T::ZERO; width];
                for (g, x) in g.chunks_exact_mut(width).zip(x[first..].chunks_exact(width)) {
                    if let Some(columns) = &self.columns {
                        columns.standardize(x_hat, x);
                        self.back_to_x_hat(g, x_hat, rectifier, dgamma, dbeta);
                    } else {
                        let scale = self.standardize_row(x_hat, x);
                        self.back_to_x_hat(g, x_hat, rectifier, dgamma, dbeta);
                        let mean_u = dot(g, &self.averaging);
                        let mean_ux = dot(g, x_hat) * self.averaging[0];
                        for (u, &x_hat) in g.iter_mut().zip(x_hat.iter()) {
                            *u = scale * (*u - mean_u - x_hat * mean_ux);
                        }
                    }
                }
            },
        );
        if let Some(columns) = &self.columns {
            // A column's means of u·x̂ and of u are γ/n times dγ and dβ.
            let share = T::of(1.0 / g.rows as f64);
            let means: Vec<T> = sums
                .iter()
                .zip(self.gamma.iter().cycle())
                .map(|(&sum, &gamma)| share * gamma * sum)
                .collect();
            let (mean_ux, mean_u) = means.split_at(width);
            columns.backward(g, x, mean_u, mean_ux);
        }
        sums
    }

    /// Takes one row's gradient `g` back through ReLU, β and γ, so that it becomes u. Adds its share to dγ and dβ.
    #[inline(always)]
    fn back_to_x_hat(
        &self,
        g: &mut [T],
        x_hat: &[T],
        rectifier: Rectifier<T>,
        dgamma: &mut [T],
        dbeta: &mut [T],
    ) {
        let width = g.len();
        // Slices of one known length need no bounds checks.
        let (x_hat, gamma, beta) = (&x_hat[..width], &self.gamma[..width], &self.beta[..width]);
        let (dgamma, dbeta) = (&mut dgamma[..width], &mut dbeta[..width]);
        for j in 0..width {
            let gated = rectifier.gate(gamma[j] * x_hat[j] + beta[j], g[j]);
            dgamma[j] += gated * x_hat[j];
            dbeta[j] += gated;
            g[j] = gamma[j] * gated;
        }
    }
}

/// Each column's μ, σ² and 1/σ.
pub(super) struct ColumnMoments<T> {
    pub mean: Vec<T>,
    pub variance: Vec<T>,
    scale: Vec<T>,
}

impl<T: Real> ColumnMoments<T> {
    pub fn new(mean: Vec<T>, variance: Vec<T>) -> Self {
        let scale = variance.iter().map(|&variance| inverse_deviation(variance)).collect();
        Self { mean, variance, scale }
    }

    /// Each column's mean, and its variance about that mean.
    pub fn of(x: &Block<T>) -> Self {
        let mean = column_means(x, &vec![T::ZERO; x.width], |x| x);
        let variance = column_means(x, &mean, |deviation| deviation * deviation);
        Self::new(mean, variance)
    }

    /// Writes x̂ for one row.
    #[inline(always)]
    fn standardize(&self, x_hat: &mut [T], x: &[T]) {
        for (((x_hat, &x), &mean), &scale) in x_hat.iter_mut().zip(x).zip(&self.mean).zip(&self.scale) {
            *x_hat = (x - mean) * scale;
        }
    }

    /// Turns u into dx.
    fn backward(&self, u: &mut Block<T>, x: &[T], mean_u: &[T], mean_ux: &[T]) {
        let width = u.width;
        in_tiles(
            u.as_mut_slice(),
            width,
            #[inline(always)]
            |first, u| {
                let (mean, scale) = (&self.mean[..width], &self.scale[..width]);
                let (mean_u, mean_ux) = (&mean_u[..width], &mean_ux[..width]);
                for (u, x) in u.chunks_exact_mut(width).zip(x[first..].chunks_exact(width)) {
                    for j in 0..width {
                        let x_hat = (x[j] - mean[j]) * scale[j];
                        u[j] = scale[j] * (u[j] - mean_u[j] - x_hat * mean_ux[j]);
                    }
                }
            },
        );
    }
}

/// 1/σ.
#[inline(always)]
fn inverse_deviation<T: Real>(variance: T) -> T {
    (variance + T::of(EPSILON)).sqrt().recip()
}

/// The mean of f(xᵢⱼ − cⱼ) for each column j, where c is the `centre`.
fn column_means<T: Real>(x: &Block<T>, centre: &[T], f: impl Fn(T) -> T + Sync) -> Vec<T> {
    let sums = sum_tiles(
        x.as_slice(),
        x.width,
        x.width,
        #[inline(always)]
        |_, rows, sums| {
            for row in rows.chunks_exact(x.width) {
                for ((sum, &x), &centre) in sums.iter_mut().zip(row).zip(centre) {
                    *sum += f(x - centre);
                }
            }
        },
    );
    let share_of_a_row = T::of(1.0 / x.rows as f64);
    sums.into_iter().map(|sum| sum * share_of_a_row).collect()
}
