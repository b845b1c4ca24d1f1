//! The polynomial bases P₀…P_K that a filter Σ αⱼPⱼ(λ) is learned in, for λ from 0 to a bound b.

use std::f64::consts::PI;

use crate::filter::series;
use crate::nn::prepare::NORMALIZED_BOUND;

/// A basis, with how its coefficients start and are learned.
pub(super) struct PolynomialBasis {
    /// Each of its polynomials as a Chebyshev series on 0…b.
    pub series: Vec<Vec<f64>>,
    /// The coefficients before training.
    pub start: Vec<f64>,
    pub learning: Learning,
}

/// What training may do to the coefficients.
#[derive(Clone, Copy)]
pub(super) enum Learning {
    /// They keep their starting values.
    Fixed,
    /// They may take any value.
    Free,
    /// They are cut off at 0.
    NonNegative,
    /// Each degree also has a learned factor within ±`limit`, which all higher degrees share.
    Damped { limit: f64 },
}

impl PolynomialBasis {
    /// A basis from its values, by interpolation at Chebyshev points. `values_at(λ)` lists P₀(λ), P₁(λ), ….
    fn from_values(
        start: Vec<f64>,
        learning: Learning,
        bound: f64,
        values_at: &dyn Fn(f64) -> Vec<f64>,
    ) -> Self {
        // Interpolation needs two points, even for a constant.
        let degree = start.len().max(2) - 1;
        let samples: Vec<Vec<f64>> = series::nodes(degree, bound).map(values_at).collect();
        let series_of = |j: usize| series::interpolate(samples.iter().map(|values| values[j]).collect());
        Self { series: (0..start.len()).map(series_of).collect(), start, learning }
    }

    /// λʲ. It starts as the low-pass filter (1 − λ/b)ᴷ.
    pub fn monomials(degree: usize, bound: f64) -> Self {
        let mut start = binomials(degree);
        for (coefficient, power) in start.iter_mut().zip(powers(-1.0 / bound, degree)) {
            *coefficient *= power;
        }
        let series_of = |j: usize| {
            let mut monomial = vec![0.0; j + 1];
            monomial[j] = 1.0;
            let mut chebyshev = series::from_monomials(&monomial, bound);
            chebyshev.resize(degree + 1, 0.0);
            chebyshev
        };
        Self { series: (0..=degree).map(series_of).collect(), start, learning: Learning::Free }
    }

    /// Âʲ = (1 − λ)ʲ, from the weights α(1 − α)ʲ of personalised PageRank. APPNP keeps them (Gasteiger et
    /// al. 2019), and GPR-GNN learns them (Chien et al. 2021).
    pub fn page_rank(degree: usize, alpha: f64, learning: Learning) -> Self {
        // The last weight is the sum (1 − α)ᴷ of all that would follow, so that the weights add up to 1.
        let mut start = powers(1.0 - alpha, degree);
        for weight in &mut start[..degree] {
            *weight *= alpha;
        }
        Self::from_values(start, learning, NORMALIZED_BOUND, &|lambda| powers(1.0 - lambda, degree))
    }

    /// C(K, j)·(λ/b)ʲ(1 − λ/b)ᴷ⁻ʲ (He et al. 2021). None is negative, so neither is the response.
    pub fn bernstein(degree: usize, bound: f64) -> Self {
        let binomials = binomials(degree);
        Self::from_values(vec![1.0; degree + 1], Learning::NonNegative, bound, &|lambda| {
            let t = lambda / bound;
            let polynomial = |j: usize| binomials[j] * t.powi(j as i32) * (1.0 - t).powi((degree - j) as i32);
            (0..=degree).map(polynomial).collect()
        })
    }

    /// Lagrange's polynomials at the Chebyshev nodes, so a coefficient is the gain at its node (He et al. 2022).
    pub fn interpolation(degree: usize) -> Self {
        let terms = (degree + 1) as f64;
        // For the node cos φ, the polynomial is (1 + 2 Σₖ cos kφ·Tₖ)/(K + 1). The nodes ascend with j.
        let series_of = |j: usize| {
            let angle = PI * ((degree - j) as f64 + 0.5) / terms;
            let mut chebyshev = vec![1.0 / terms];
            chebyshev.extend((1..=degree).map(|k| 2.0 * (k as f64 * angle).cos() / terms));
            chebyshev
        };
        Self {
            series: (0..=degree).map(series_of).collect(),
            start: vec![1.0; degree + 1],
            learning: Learning::NonNegative,
        }
    }

    /// Jacobi's Pⱼ^(a,b)(1 − 2λ/bound), with each degree's factor within ±`limit` (Wang and Zhang 2022).
    pub fn jacobi(degree: usize, a: f64, b: f64, limit: f64, bound: f64) -> Self {
        Self::from_values(vec![1.0; degree + 1], Learning::Damped { limit }, bound, &|lambda| {
            jacobi_polynomials(degree, a, b, 1.0 - 2.0 * lambda / bound)
        })
    }
}

/// Pⱼ^(a,b)(x) for j = 0, 1, …, `degree`, by the textbook's three-term recurrence.
fn jacobi_polynomials(degree: usize, a: f64, b: f64, x: f64) -> Vec<f64> {
    let mut p = vec![1.0, (a - b) / 2.0 + (a + b + 2.0) * x / 2.0];
    for j in 2..=degree {
        let k = j as f64;
        let s = 2.0 * k + a + b;
        let from_last = (s - 1.0) * (s * (s - 2.0) * x + a * a - b * b) * p[j - 1];
        let from_second_last = 2.0 * (k + a - 1.0) * (k + b - 1.0) * s * p[j - 2];
        p.push((from_last - from_second_last) / (2.0 * k * (k + a + b) * (s - 2.0)));
    }
    p
}

/// 1, x, x², …, up to this `degree`.
fn powers(x: f64, degree: usize) -> Vec<f64> {
    (0..=degree as i32).map(|j| x.powi(j)).collect()
}

/// C(n, 0), …, C(n, n).
fn binomials(n: usize) -> Vec<f64> {
    let mut row = vec![1.0];
    for j in 0..n {
        row.push(row[j] * (n - j) as f64 / (j + 1) as f64);
    }
    row
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts that Σ αⱼPⱼ(λ) is `gain`, for a basis on 0…2.
    #[track_caller]
    fn assert_gain(basis: &PolynomialBasis, alpha: &[f64], lambda: f64, gain: f64) {
        let angle = (lambda - 1.0).acos();
        let value = |series: &Vec<f64>| {
            series.iter().zip(0..).map(|(c, k)| c * (f64::from(k) * angle).cos()).sum::<f64>()
        };
        let found: f64 = basis.series.iter().zip(alpha).map(|(series, alpha)| alpha * value(series)).sum();
        assert!((found - gain).abs() < 1e-12, "{found} is not {gain}");
    }

    #[test]
    fn each_basis_has_its_closed_form() {
        let rank = PolynomialBasis::page_rank(400, 0.1, Learning::Fixed);
        assert_gain(&rank, &rank.start, 0.7, 0.1 / (0.1 + 0.9 * 0.7));
        assert_gain(&PolynomialBasis::bernstein(3, 2.0), &[0.0, 1.0], 0.5, 3.0 * 0.25 * 0.75 * 0.75);
        assert_gain(&PolynomialBasis::bernstein(0, 2.0), &[1.0], 0.5, 1.0);
        assert_gain(&PolynomialBasis::interpolation(2), &[3.0, 5.0, 7.0], 1.0 - 0.75f64.sqrt(), 3.0);
        assert_gain(&PolynomialBasis::interpolation(2), &[3.0, 5.0, 7.0], 1.0, 5.0);
        // Legendre's P₃, and Pⱼ(1) = C(j + a, j), which tells the sign of the term a² − b².
        assert_gain(&PolynomialBasis::jacobi(3, 0.0, 0.0, 1.0, 2.0), &[0.0, 0.0, 0.0, 1.0], 0.5, -0.4375);
        assert_gain(&PolynomialBasis::jacobi(3, 2.0, -0.25, 1.0, 2.0), &[0.0, 0.0, 0.0, 1.0], 0.0, 10.0);
    }
}
