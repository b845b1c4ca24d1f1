//! How far a vector is from orthogonal to many others, at the cost of a few inner products.

use faer::Mat;
use pulp::{Simd, WithSimd};

use super::SKETCH_STREAM;
use crate::hash::noise;
use crate::linalg::dense::lanes::Lanes;
use crate::linalg::{Scalar, arch};

/// The number of sketches. The mean of four Gaussian squares is 100 times too low, and so the estimate ten times, with a
/// probability of 2·10⁻⁴.
const COUNT: usize = 4;

/// A few sums of all vectors so far, each with its own random weights.
pub(super) struct Sketches<T> {
    sums: Mat<T>,
    vectors: usize,
}

impl<T: Scalar> Sketches<T> {
    /// For vectors of this padded `length`.
    pub fn new(length: usize) -> Self {
        Self { sums: Mat::zeros(length, COUNT), vectors: 0 }
    }

    /// Adds a vector, and estimates the length of its part along those that were added before.
    pub fn add(&mut self, vector: &[T]) -> f64 {
        self.vectors += 1;
        arch().dispatch(Addition { sketches: self, vector })
    }
}

/// The kernel of [`Sketches::add`].
struct Addition<'a, T> {
    sketches: &'a mut Sketches<T>,
    vector: &'a [T],
}

impl<T: Scalar> WithSimd for Addition<'_, T> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let Self { sketches, vector } = self;
        let lanes = Lanes::<T, S>::new(simd);
        let mut squares = 0.0;
        for s in 0..COUNT {
            let sum = sketches.sums.col_as_slice_mut(s);
            squares += lanes.inner(sum, vector).modulus().powi(2);
            lanes.add(sum, [(T::from(noise(SKETCH_STREAM, sketches.vectors, s)), vector)]);
        }
        // The weights have a variance of ⅓, so each square is on average ⅓ of Σ|qⱼᴴx|².
        (3.0 * squares / COUNT as f64).sqrt()
    }
}
