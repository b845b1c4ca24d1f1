//! Estimates how many eigenvalues lie below a value, by the kernel polynomial method.
//!
//! An eigenvalue is written as bound·sin²(angle/2), because Chebyshev polynomials resolve all angles equally well.

use std::f64::consts::PI;

use crate::error::Result;
use crate::linalg::block::Block;
use crate::linalg::lowest::request::Request;
use crate::linalg::operator::series::moments;
use crate::linalg::orthogonalize::random;
use crate::linalg::recurrence::Affine;
use crate::linalg::scalar::Scalar;

/// A filter lets about this many times the wanted eigenvalues through.
pub(super) const PASSED_OVER_WANTED: usize = 4;

pub(crate) struct EigenvalueCounter {
    /// For each random vector, its share of the traces of Tₖ(I − 2B/bound).
    moments: Vec<Vec<f64>>,
}

impl EigenvalueCounter {
    /// A rough count is enough, so the degree and the number of random vectors are small.
    const MOMENTS: usize = 56;
    const SAMPLES: usize = 4;

    pub fn new<T: Scalar>(request: &Request<'_, T>) -> Result<Self> {
        let n = request.operator.size();
        let samples = Block::from_fn(n, Self::SAMPLES, |i, j| random(n, i, j));
        let weights = vec![n as f64 / Self::SAMPLES as f64; n];
        let map = Affine { scale: -2.0 / request.bound, shift: 1.0 };
        Ok(Self { moments: moments(request.operator, map, samples, &weights, Self::MOMENTS, &|_| Ok(()))? })
    }

    /// Whether a few times `count` eigenvalues lie too near 0 for the moments to tell them from it. A polynomial that
    /// favours the lowest `count` then needs a high degree.
    pub fn crowd_at_zero(&self, count: usize) -> bool {
        /// The moments resolve about π / `MOMENTS` = 0.056. This is twice that.
        const RESOLVED_ANGLE: f64 = 0.12;
        self.angle_with(PASSED_OVER_WANTED * count).is_some_and(|angle| angle <= RESOLVED_ANGLE)
    }

    /// The trace of a step function's Chebyshev series, damped by Hann's window.
    fn count_below(&self, angle: f64) -> f64 {
        let coefficient = |k: f64| if k == 0.0 { angle / PI } else { 2.0 * (k * angle).sin() / (k * PI) };
        let window = |k: f64| (PI * k / (2 * Self::MOMENTS + 2) as f64).cos().powi(2);
        let terms = self.moments.iter().flat_map(|sample| sample.iter().enumerate());
        terms.map(|(k, moment)| coefficient(k as f64) * window(k as f64) * moment).sum()
    }

    /// The least angle with this many eigenvalues below it. Angles up to 1 are tried, which is the lowest quarter of
    /// the interval, in steps of a tenth of the resolution.
    pub(super) fn angle_with(&self, count: usize) -> Option<f64> {
        const STEP: f64 = 0.005;
        const STEPS: u32 = 200;
        (1..STEPS).map(|i| f64::from(i) * STEP).find(|&angle| self.count_below(angle) >= count as f64)
    }
}
