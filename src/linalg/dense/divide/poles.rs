//! Sums Σ wᵢ/(dᵢ − λ) over poles dᵢ. Solving a secular equation is nearly all this.

use pulp::{Arch, Simd, WithSimd};

use crate::linalg::arch;
use crate::linalg::dense::lanes::MAX_LANES;

/// Where the poles of weight 0 lie that fill the last vectors: beyond every root of a matrix whose norm is near 1.
const FAR_AWAY: f64 = 1e30;

/// The number λ = origin + offset, where the origin is a pole near it.
#[derive(Clone, Copy)]
pub(super) struct Root {
    pub origin: f64,
    pub offset: f64,
}

impl Root {
    pub fn value(self) -> f64 {
        self.origin + self.offset
    }

    /// `pole` − λ, without the cancellation that rounding λ first would cause.
    #[inline(always)]
    pub fn subtracted_from(self, pole: f64) -> f64 {
        (pole - self.origin) - self.offset
    }

    /// λ − `pole`, likewise.
    #[inline(always)]
    pub fn relative_to(self, pole: f64) -> f64 {
        (self.origin - pole) + self.offset
    }
}

/// Ascending poles with positive weights.
pub(super) struct Poles {
    /// Both are padded to whole pairs of vectors.
    places: Vec<f64>,
    weights: Vec<f64>,
    arch: Arch,
}

/// The terms of the poles below λ and of those above it, each added up, and their derivatives by λ. The term of λ's origin is left out.
pub(super) struct PoleSums {
    pub below: f64,
    pub above: f64,
    pub slope_below: f64,
    pub slope_above: f64,
}

impl Poles {
    pub fn new(places: &[f64], weights: &[f64]) -> Self {
        let padded = |values: &[f64], filling: f64| {
            let mut values = values.to_vec();
            values.resize(values.len().next_multiple_of(2 * MAX_LANES), filling);
            values
        };
        Self { places: padded(places, FAR_AWAY), weights: padded(weights, 0.0), arch: arch() }
    }

    #[inline]
    pub fn sums_at(&self, lambda: Root) -> PoleSums {
        self.arch.dispatch(Summation { poles: self, lambda })
    }
}

/// The kernel of [`Poles::sums_at`].
struct Summation<'a> {
    poles: &'a Poles,
    lambda: Root,
}

impl WithSimd for Summation<'_> {
    type Output = PoleSums;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> PoleSums {
        let places = S::as_simd_f64s(&self.poles.places).0.as_chunks::<2>().0;
        let weights = S::as_simd_f64s(&self.poles.weights).0.as_chunks::<2>().0;
        let (origin, offset) = (simd.splat_f64s(self.lambda.origin), simd.splat_f64s(self.lambda.offset));
        let (zero, one) = (simd.splat_f64s(0.0), simd.splat_f64s(1.0));
        let [mut below, mut above, mut slope_below, mut slope_above] = [zero; 4];
        for (places, weights) in places.iter().zip(weights) {
            let first = simd.sub_f64s(simd.sub_f64s(places[0], origin), offset);
            let second = simd.sub_f64s(simd.sub_f64s(places[1], origin), offset);
            // Division bounds the speed, so one serves two terms: 1/a = b/(ab).
            let inverse_of_both = simd.div_f64s(one, simd.mul_f64s(first, second));
            for (k, other) in [second, first].into_iter().enumerate() {
                let inverse = simd.mul_f64s(other, inverse_of_both);
                let term = simd.select_f64s(
                    simd.equal_f64s(places[k], origin),
                    zero,
                    simd.mul_f64s(weights[k], inverse),
                );
                // A term's sign tells on which side its pole lies.
                let (negative, positive) = (simd.min_f64s(term, zero), simd.max_f64s(term, zero));
                below = simd.add_f64s(below, negative);
                above = simd.add_f64s(above, positive);
                slope_below = simd.mul_add_e_f64s(negative, inverse, slope_below);
                slope_above = simd.mul_add_e_f64s(positive, inverse, slope_above);
            }
        }
        PoleSums {
            below: simd.reduce_sum_f64s(below),
            above: simd.reduce_sum_f64s(above),
            slope_below: simd.reduce_sum_f64s(slope_below),
            slope_above: simd.reduce_sum_f64s(slope_above),
        }
    }
}
