//! The product of a matrix with some of [`Secular`]'s eigenvectors, whose entries are ẑᵢ/(dᵢ − λⱼ).
//!
//! For a pole far from a run of roots, 1/(dᵢ − λ) is so smooth there that a few Chebyshev points give it to rounding.
//! Only the near poles need their entries, which saves most of the arithmetic (after Gu and Eisenstat 1995).

use std::f64::consts::PI;
use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::reborrow::ReborrowMut;
use faer::{Accum, Mat, MatMut, MatRef, Par};

use super::secular::Secular;
use crate::linalg::vectorized;

/// A pole is far from this many radii of the run on. Each point then gains a factor of 4.8, and all 2·10¹⁶.
const FAR: f64 = 2.5;
const POINTS: usize = 24;

/// The unit vectors of a run of roots.
pub(super) struct Vectors<'a> {
    roots: &'a [[f64; 2]],
    scales: Vec<f64>,
}

impl<'a> Vectors<'a> {
    pub fn new(secular: &'a Secular, run: Range<usize>) -> Self {
        Self { scales: run.clone().map(|j| secular.length(j).recip()).collect(), roots: &secular.roots[run] }
    }

    /// `new` ← `old`·S, for the rows S of the vectors that belong to these ascending poles, with their ẑ.
    pub fn multiply(&self, mut new: MatMut<'_, f64>, old: MatRef<'_, f64>, poles: &[f64], z: &[f64]) {
        // Distances are from a pole inside the run, which keeps them exact to rounding however narrow it is.
        let (count, origin) = (self.roots.len(), self.roots[0][0]);
        let place = |j: usize| (self.roots[j][0] - origin) + self.roots[j][1];
        let (middle, radius) = ((place(count - 1) + place(0)) / 2.0, (place(count - 1) - place(0)) / 2.0);
        let [first, end] =
            [-FAR, FAR].map(|side| poles.partition_point(|d| d - origin < middle + side * radius));
        let saved = (poles.len() - (end - first)) * count;
        let near = if saved > 2 * POINTS * (poles.len() + count) { first..end } else { 0..poles.len() };

        let mut entries = Mat::zeros(near.len(), count);
        for (j, (&root, &scale)) in self.roots.iter().zip(&self.scales).enumerate() {
            write(entries.col_as_slice_mut(j), &poles[near.clone()], &z[near.clone()], root, scale);
        }
        matmul(new.rb_mut(), Accum::Replace, old.get(.., near.clone()), entries, 1.0, Par::Seq);
        if near.len() == poles.len() {
            return;
        }
        let points: [f64; POINTS] =
            std::array::from_fn(|p| middle + radius * (PI * p as f64 / (POINTS - 1) as f64).cos());
        let mut field = Mat::zeros(old.nrows(), POINTS);
        for far in [0..near.start, near.end..poles.len()] {
            let mut entries = Mat::zeros(far.len(), POINTS);
            for (p, &point) in points.iter().enumerate() {
                write(
                    entries.col_as_slice_mut(p),
                    &poles[far.clone()],
                    &z[far.clone()],
                    [origin, point],
                    1.0,
                );
            }
            matmul(&mut field, Accum::Add, old.get(.., far), entries, 1.0, Par::Seq);
        }
        let weights: Vec<[f64; POINTS]> =
            (0..count).map(|j| lagrange(&points, place(j), self.scales[j])).collect();
        let weights = MatRef::from_column_major_slice(weights.as_flattened(), POINTS, count);
        matmul(new, Accum::Add, field, weights, 1.0, Par::Seq);
    }
}

/// scale·ẑᵢ/(dᵢ − λ), at λ = origin + offset.
fn write(entries: &mut [f64], poles: &[f64], z: &[f64], [origin, offset]: [f64; 2], scale: f64) {
    vectorized(
        #[inline(always)]
        || {
            for ((entry, d), z) in entries.iter_mut().zip(poles).zip(z) {
                *entry = scale * z / ((d - origin) - offset);
            }
        },
    );
}

/// Each Chebyshev point's share in the value at `x`, by the barycentric formula, times `scale`.
fn lagrange(points: &[f64; POINTS], x: f64, scale: f64) -> [f64; POINTS] {
    let terms: [f64; POINTS] = match points.iter().position(|&point| point == x) {
        Some(hit) => std::array::from_fn(|p| f64::from(p == hit)),
        None => std::array::from_fn(|p| {
            let weight = if p % (POINTS - 1) == 0 { 0.5 } else { 1.0 };
            (if p % 2 == 0 { weight } else { -weight }) / (x - points[p])
        }),
    };
    let total: f64 = terms.iter().sum();
    terms.map(|term| term / total * scale)
}
