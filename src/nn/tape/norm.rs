//! Standardisation y = (x − μ)/σ, over each row or over each column.
//!
//! Either way the gradient is dx = (g − mean(g) − y·mean(g·y))/σ, with the means over the same row or column.

use super::{Tape, Var};
use crate::linalg::Block;
use crate::linalg::{Real, dot, in_tiles, sum_tiles};

/// Added to a variance, so that σ is never 0. It is PyTorch's default.
const EPSILON: f64 = 1e-5;

/// The parameters in which batch normalisation keeps each channel's mean and variance over past batches.
#[derive(Clone, Copy)]
pub(crate) struct RunningMoments {
    pub mean: Var,
    pub variance: Var,
}

impl<T: Real> Tape<'_, T> {
    /// Standardises each row (Ba et al. 2016).
    pub fn layer_norm(&mut self, x: Var) -> Var {
        let result = self.next_var();
        let mut y = self.block_like(x);
        let input = self.value(x).as_slice();
        let width = y.width;
        // A mean is taken as a dot product with this row, because `dot` is vectorised and a plain sum is not.
        let share = T::of(1.0 / width as f64);
        let averaging = vec![share; width];
        in_tiles(y.as_mut_slice(), width, |first, y| {
            for (y, x) in y.chunks_exact_mut(width).zip(input[first..].chunks_exact(width)) {
                centre(y, x, &averaging);
                let scale = inverse_deviation(dot(y, y) * share);
                for y in y {
                    *y *= scale;
                }
            }
        });
        self.record(y, [x], move |back, mut g| {
            let input = back.value(x);
            let output = back.value(result);
            in_tiles(g.as_mut_slice(), width, |first, g| {
                let mut centred = vec![T::ZERO; width];
                for (g, i) in g.chunks_exact_mut(width).zip(first / width..) {
                    centre(&mut centred, input.row(i), &averaging);
                    let scale = inverse_deviation(dot(&centred, &centred) * share);
                    let y = output.row(i);
                    let mean_g = dot(g, &averaging);
                    let mean_gy = dot(g, y) * share;
                    for (g, &y) in g.iter_mut().zip(y) {
                        *g = scale * (*g - mean_g - y * mean_gy);
                    }
                }
            });
            back.add(x, g);
        })
    }

    /// Standardises each column (Ioffe and Szegedy 2015): in training by the batch's mean and variance, and
    /// otherwise by the `running` ones. In place of a gradient those get the batch's figures, which the optimiser
    /// averages into them.
    pub fn batch_norm(&mut self, x: Var, running: RunningMoments) -> Var {
        let result = self.next_var();
        let mut y = self.block_like(x);
        let input = self.value(x).as_slice();
        let width = y.width;
        let (mean, variance) = if self.training_seed.is_some() {
            column_moments(self.value(x))
        } else {
            (self.value(running.mean).as_slice().to_vec(), self.value(running.variance).as_slice().to_vec())
        };
        let scale: Vec<T> = variance.iter().map(|&variance| inverse_deviation(variance)).collect();
        in_tiles(y.as_mut_slice(), width, |first, y| {
            for (y, x) in y.chunks_exact_mut(width).zip(input[first..].chunks_exact(width)) {
                for (((y, &x), &mean), &scale) in y.iter_mut().zip(x).zip(&mean).zip(&scale) {
                    *y = (x - mean) * scale;
                }
            }
        });
        self.record(y, [x, running.mean], move |back, mut g| {
            let rows = g.rows as f64;
            batch_norm_backward(&mut g, back.value(result).as_slice(), &scale);
            back.add(x, g);
            // As in PyTorch, the running variance is the unbiased estimate.
            let bessel_correction = T::of(rows / (rows - 1.0).max(1.0));
            let unbiased: Vec<T> = variance.iter().map(|&variance| bessel_correction * variance).collect();
            back.add_partial_sums(running.mean, &mean);
            back.add_partial_sums(running.variance, &unbiased);
        })
    }
}

/// y ← x − mean(x). Every entry of `averaging` is 1/length.
#[inline(always)]
fn centre<T: Real>(y: &mut [T], x: &[T], averaging: &[T]) {
    let mean = dot(x, averaging);
    for (y, &x) in y.iter_mut().zip(x) {
        *y = x - mean;
    }
}

/// 1/σ.
#[inline(always)]
fn inverse_deviation<T: Real>(variance: T) -> T {
    (variance + T::of(EPSILON)).sqrt().recip()
}

/// Turns the gradient `g` of the output `y` into that of the input. `scale` is each column's 1/σ.
fn batch_norm_backward<T: Real>(g: &mut Block<T>, y: &[T], scale: &[T]) {
    let width = g.width;
    let mean_g = column_means(g.as_slice(), y, width, |g, _| g);
    let mean_gy = column_means(g.as_slice(), y, width, |g, y| g * y);
    in_tiles(g.as_mut_slice(), width, |first, g| {
        for (g, y) in g.chunks_exact_mut(width).zip(y[first..].chunks_exact(width)) {
            for ((((g, &y), &mean_g), &mean_gy), &scale) in
                g.iter_mut().zip(y).zip(&mean_g).zip(&mean_gy).zip(scale)
            {
                *g = scale * (*g - mean_g - y * mean_gy);
            }
        }
    });
}

/// Each column's mean, and its variance about that mean.
fn column_moments<T: Real>(x: &Block<T>) -> (Vec<T>, Vec<T>) {
    let entries = x.as_slice();
    let mean = column_means(entries, entries, x.width, |x, _| x);
    let mean_in_each_row = mean.repeat(x.rows);
    let variance = column_means(entries, &mean_in_each_row, x.width, |x, mean| (x - mean) * (x - mean));
    (mean, variance)
}

/// The mean of f(aᵢⱼ, bᵢⱼ) for each column j.
fn column_means<T: Real>(a: &[T], b: &[T], width: usize, f: impl Fn(T, T) -> T + Sync) -> Vec<T> {
    let sums = sum_tiles(a, width, width, |first, a, sums| {
        for (a, b) in a.chunks_exact(width).zip(b[first..].chunks_exact(width)) {
            for ((sum, &a), &b) in sums.iter_mut().zip(a).zip(b) {
                *sum += f(a, b);
            }
        }
    });
    let share_of_a_row = T::of(width as f64 / a.len() as f64);
    sums.into_iter().map(|sum| sum * share_of_a_row).collect()
}
