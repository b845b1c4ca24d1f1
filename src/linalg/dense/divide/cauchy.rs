//! The product of a matrix with some of [`Secular`]'s eigenvectors, which form the Cauchy-like matrix ẑᵢ/(dᵢ − λⱼ).
//!
//! For a pole dᵢ far from a run of roots, 1/(dᵢ − λ) is so smooth there that its values at a few Chebyshev points give
//! it to rounding. Only the near poles need their entries, which saves most of the arithmetic (after Gu and Eisenstat
//! 1995).

use std::f64::consts::PI;
use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::reborrow::ReborrowMut;
use faer::{Accum, Mat, MatMut, MatRef, Par};

use super::secular::{Root, Secular};
use crate::linalg::vectorized;

/// A pole is far if it lies this many radii of the run from its middle. Each interpolation point then divides the error
/// by 2.5 + √(2.5² − 1) = 4.8.
const FAR: f64 = 2.5;
/// The interpolation points. 4.8²⁴ is 2·10¹⁶, so they reach the level of rounding.
const POINTS: usize = 24;

/// The unit eigenvectors of a run of consecutive roots. Their entries are made when they are needed.
pub(super) struct CauchyColumns<'a> {
    roots: &'a [Root],
    /// The factor that gives each vector the length 1.
    scales: Vec<f64>,
    /// The first root's pole. Positions are measured from it, which keeps them accurate however narrow the run is.
    origin: f64,
    /// The position of the run's middle, and half its length.
    middle: f64,
    radius: f64,
}

impl<'a> CauchyColumns<'a> {
    pub fn new(secular: &'a Secular, run: Range<usize>) -> Self {
        let scales = run.clone().map(|j| secular.vector_length(j).recip()).collect();
        let roots = &secular.roots[run];
        let origin = roots[0].origin;
        let lowest = roots[0].relative_to(origin);
        let highest = roots[roots.len() - 1].relative_to(origin);
        Self { roots, scales, origin, middle: (highest + lowest) / 2.0, radius: (highest - lowest) / 2.0 }
    }

    /// `result` ← Q·S, for the rows S of these vectors that belong to the given ascending `poles`, with their ẑ.
    pub fn multiply(&self, mut result: MatMut<'_, f64>, q: MatRef<'_, f64>, poles: &[f64], z_hat: &[f64]) {
        let near = self.near_poles(poles);
        let mut entries = Mat::zeros(near.len(), self.roots.len());
        for (j, (&root, &scale)) in self.roots.iter().zip(&self.scales).enumerate() {
            write_column(
                entries.col_as_slice_mut(j),
                &poles[near.clone()],
                &z_hat[near.clone()],
                root,
                scale,
            );
        }
        matmul(result.rb_mut(), Accum::Replace, q.get(.., near.clone()), entries, 1.0, Par::Seq);
        if near.len() < poles.len() {
            self.add_far_poles(result, q, poles, z_hat, near);
        }
    }

    /// The poles whose entries are written out: the near ones, or all if interpolating the others would save little.
    fn near_poles(&self, poles: &[f64]) -> Range<usize> {
        let poles_below = |position: f64| poles.partition_point(|pole| pole - self.origin < position);
        let near = poles_below(self.middle - FAR * self.radius)..poles_below(self.middle + FAR * self.radius);
        // These count multiplications for each row of Q. Narrow products are slower, so by judgement they count twice.
        let saved = (poles.len() - near.len()) * self.roots.len();
        let spent = POINTS * (poles.len() + self.roots.len());
        if saved > 2 * spent { near } else { 0..poles.len() }
    }

    /// Adds what the poles outside `near` give, by evaluating it at the Chebyshev points and interpolating to the roots.
    fn add_far_poles(
        &self,
        result: MatMut<'_, f64>,
        q: MatRef<'_, f64>,
        poles: &[f64],
        z_hat: &[f64],
        near: Range<usize>,
    ) {
        let points: [f64; POINTS] =
            std::array::from_fn(|p| self.middle + self.radius * (PI * p as f64 / (POINTS - 1) as f64).cos());
        let mut at_points = Mat::zeros(q.nrows(), POINTS);
        for far in [0..near.start, near.end..poles.len()] {
            let mut entries = Mat::zeros(far.len(), POINTS);
            for (p, &offset) in points.iter().enumerate() {
                let point = Root { origin: self.origin, offset };
                write_column(
                    entries.col_as_slice_mut(p),
                    &poles[far.clone()],
                    &z_hat[far.clone()],
                    point,
                    1.0,
                );
            }
            matmul(&mut at_points, Accum::Add, q.get(.., far), entries, 1.0, Par::Seq);
        }
        let mut weights = Vec::with_capacity(self.roots.len());
        for (root, &scale) in self.roots.iter().zip(&self.scales) {
            weights.push(interpolation_weights(&points, root.relative_to(self.origin), scale));
        }
        let weights = MatRef::from_column_major_slice(weights.as_flattened(), POINTS, self.roots.len());
        matmul(result, Accum::Add, at_points, weights, 1.0, Par::Seq);
    }
}

/// Writes scale·ẑᵢ/(dᵢ − λ) for each pole dᵢ.
fn write_column(entries: &mut [f64], poles: &[f64], z_hat: &[f64], lambda: Root, scale: f64) {
    vectorized(
        #[inline(always)]
        || {
            for ((entry, &pole), z) in entries.iter_mut().zip(poles).zip(z_hat) {
                *entry = scale * z / lambda.subtracted_from(pole);
            }
        },
    );
}

/// Each Chebyshev point's share in the interpolant at `x`, times `scale`.
///
/// By the barycentric formula the shares are proportional to (−1)ᵖ/(x − xₚ), halved at the two ends.
fn interpolation_weights(points: &[f64; POINTS], x: f64, scale: f64) -> [f64; POINTS] {
    let mut terms = [0.0; POINTS];
    if let Some(hit) = points.iter().position(|&point| point == x) {
        terms[hit] = 1.0;
    } else {
        for (p, term) in terms.iter_mut().enumerate() {
            let size = if p == 0 || p == POINTS - 1 { 0.5 } else { 1.0 };
            let weight = if p % 2 == 0 { size } else { -size };
            *term = weight / (x - points[p]);
        }
    }
    let total: f64 = terms.iter().sum();
    terms.map(|term| term / total * scale)
}
