//! Chebyshev series Σ cⱼTⱼ(x) on −1…1.
//!
//! With x = cos θ, Tⱼ(x) = cos jθ. So a cosine transform turns a function's values at evenly spaced
//! angles into coefficients, and back, in O(N log N).

use std::f64::consts::PI;
use std::sync::Arc;

use rustdct::Dct1;
use rustdct::algorithm::{Dct1ConvertToFft, Dct1Naive};
use rustdct::rustfft::FftDirection;
use rustdct::rustfft::algorithm::Radix4;

/// The series at x, by Clenshaw's recurrence.
pub(super) fn value(series: &[f64], x: f64) -> f64 {
    // bₖ = cₖ + 2x·bₖ₊₁ − bₖ₊₂, from the highest k down.
    let mut latest = 0.0;
    let mut earlier = 0.0;
    for coefficient in series.iter().rev() {
        (latest, earlier) = (coefficient + 2.0 * x * latest - earlier, latest);
    }
    latest - x * earlier
}

/// The eigenvalues at the angles πi/N for i = 0…N, which run from `bound` down to 0.
pub(crate) fn nodes(intervals: usize, bound: f64) -> impl Iterator<Item = f64> {
    (0..=intervals).map(move |i| bound * (PI * (intervals - i) as f64 / (2 * intervals) as f64).sin().powi(2))
}

/// The DCT of type I. A response is sampled on a power of two of intervals, and only a layer's few coefficients are not.
/// So the two algorithms are named here, where rustdct's planner would compile dozens.
fn cosine_transform(mut values: Vec<f64>) -> Vec<f64> {
    let intervals = values.len() - 1;
    if intervals.is_power_of_two() {
        Dct1ConvertToFft::new(Arc::new(Radix4::new(2 * intervals, FftDirection::Forward)))
            .process_dct1(&mut values);
    } else {
        Dct1Naive::new(values.len()).process_dct1(&mut values);
    }
    values
}

/// The series that takes these values at the [`nodes`].
pub(crate) fn interpolate(values: Vec<f64>) -> Vec<f64> {
    let n = values.len() - 1;
    let mut series = cosine_transform(values);
    for (j, coefficient) in series.iter_mut().enumerate() {
        let weight = if j == 0 || j == n { 1.0 } else { 2.0 };
        *coefficient *= weight / n as f64;
    }
    series
}

/// The values at the [`nodes`] of a series whose degree is below `intervals`.
pub(super) fn sample(series: &[f64], intervals: usize) -> Vec<f64> {
    let mut padded = series.to_vec();
    padded.resize(intervals + 1, 0.0);
    padded[0] *= 2.0;
    cosine_transform(padded)
}

/// The series of Σ αⱼλʲ, where λ = b(1 + x)/2, by Horner's rule with xTⱼ = (Tⱼ₊₁ + T|ⱼ₋₁|)/2.
pub(crate) fn from_monomials(alphas: &[f64], bound: f64) -> Vec<f64> {
    alphas.iter().rev().fold(Vec::new(), |series: Vec<f64>, alpha| {
        let mut product = vec![0.0; series.len() + 1];
        for (j, c) in series.iter().enumerate() {
            product[j] += bound * c / 2.0;
            product[j + 1] += bound * c / 4.0;
            product[j.abs_diff(1)] += bound * c / 4.0;
        }
        product[0] += alpha;
        product
    })
}

/// The series of the indicator of `low`…`high` within 0…`bound`, with Jackson's damping. That averages
/// the step with a positive kernel, so the polynomial stays within 0…1 and does not ring.
pub(super) fn damped_window(low: f64, high: f64, bound: f64, degree: usize) -> Vec<f64> {
    let angle_of = |edge: f64| (2.0 * edge / bound - 1.0).clamp(-1.0, 1.0).acos();
    // The angle falls as the eigenvalue rises.
    let from = angle_of(high);
    let to = angle_of(low);
    let m = (degree + 2) as f64;
    let step = PI / m;
    let coefficient = |j: f64| {
        let undamped =
            if j == 0.0 { (to - from) / PI } else { 2.0 * ((j * to).sin() - (j * from).sin()) / (PI * j) };
        let jackson_times_m = (m - j) * (j * step).cos() + (j * step).sin() / step.tan();
        undamped * jackson_times_m / m
    };
    (0..=degree).map(|j| coefficient(j as f64)).collect()
}
