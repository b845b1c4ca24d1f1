//! The frequency response g(λ) of learned coefficients, as it is reported after training.

use crate::linalg::{Real, dot};
use crate::nn::prepare::Domain;

/// The gain Σₖ bₖcₖ for each row b of `basis_values`. Each coefficient cₖ has a value per channel. With several
/// channels, the result is the root mean square of their gains.
pub(super) fn gains<T: Real>(
    coefficients: &[&[T]],
    basis_values: impl Iterator<Item = Vec<f64>>,
) -> Vec<f64> {
    let channels = coefficients[0].len();
    if channels == 1 {
        let gain = |b: Vec<f64>| b.iter().zip(coefficients).map(|(b, c)| b * c[0].wide()).sum();
        return basis_values.map(gain).collect();
    }
    // The mean square is bᵀGb for the Gram matrix Gⱼₖ = ⟨cⱼ, cₖ⟩/channels, so the channels are summed only once.
    let mut gram: Vec<Vec<f64>> = Vec::new();
    for cj in coefficients {
        gram.push(coefficients.iter().map(|ck| dot(cj, ck).wide() / channels as f64).collect());
    }
    let root_mean_square = |b: Vec<f64>| {
        let mean_square: f64 = gram.iter().zip(&b).map(|(row, bj)| bj * dot(row, &b)).sum();
        mean_square.max(0.0).sqrt()
    };
    basis_values.map(root_mean_square).collect()
}

/// The [`gains`] of a Chebyshev series at the domain's frequencies, by Tₖ(cos φ) = cos kφ.
pub(super) fn chebyshev_gains<T: Real>(coefficients: &[&[T]], domain: &Domain<T>) -> Vec<f64> {
    let polynomials_at = |lambda: f64| {
        let angle = (2.0 * lambda / domain.bound - 1.0).acos();
        (0..coefficients.len()).map(|k| (k as f64 * angle).cos()).collect()
    };
    gains(coefficients, domain.frequencies().into_iter().map(polynomials_at))
}
