//! What a filter does to each frequency.

use std::fmt;
use std::sync::Arc;

use super::bank;
use crate::error::{Error, Result};

/// An eigenvalue this close to a cut-off, relative to the bound, lies on it. It is the accuracy of a dense
/// decomposition, so rounding never decides which side an eigenvalue is on.
const ON_THE_EDGE: f64 = 1e-12;
/// Bands an octave apart span all of double precision before there are this many.
const MAX_BANDS: usize = 64;

/// A gain g(λ) for each eigenvalue λ, or a bank of several such bands.
///
/// ```
/// use spectral_gcn::{Graph, Laplacian, Response, faer::mat};
///
/// let laplacian = Graph::from_edges(3, [(0, 1), (1, 2)])?.laplacian(Laplacian::Combinatorial);
/// let warmed = Response::heat(1.0).apply(&laplacian, mat![[1.0], [0.0], [0.0]].as_ref())?;
/// assert!((warmed[(2, 0)] - 0.15769).abs() < 1e-5);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
///
/// A response also parses from the command line's form, such as `"heat:1"`. Parameters out of range
/// are errors when it is parsed or applied.
#[derive(Clone, Debug)]
pub struct Response(pub(super) Shape);

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Heat(f64),
    Tikhonov(f64),
    PageRank(f64),
    Lowpass(f64),
    Highpass(f64),
    Bandpass(f64, f64),
    Polynomial(Vec<f64>),
    Chebyshev(Vec<f64>),
    Gains(Vec<f64>),
    MexicanHat(usize),
    Meyer(usize),
    Function(Function),
}

#[derive(Clone)]
pub(super) struct Function(Arc<InPlace>);

/// Replaces each eigenvalue by its gain.
type InPlace = dyn Fn(&mut [f64]) + Send + Sync;

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("g")
    }
}

impl Response {
    /// exp(−tλ): diffusion for the time `t`.
    pub fn heat(t: f64) -> Self {
        Self(Shape::Heat(t))
    }

    /// 1/(1 + τλ), which minimises ‖y − x‖² + τ·yᴴLy. τ must not be negative.
    pub fn tikhonov(strength: f64) -> Self {
        Self(Shape::Tikhonov(strength))
    }

    /// α/(α + (1 − α)λ): personalized PageRank, with a restart probability α in (0, 1].
    pub fn ppr(alpha: f64) -> Self {
        Self(Shape::PageRank(alpha))
    }

    /// 1 up to and including `cutoff`, and 0 above.
    pub fn lowpass(cutoff: f64) -> Self {
        Self(Shape::Lowpass(cutoff))
    }

    /// The complement of [`lowpass`](Self::lowpass).
    pub fn highpass(cutoff: f64) -> Self {
        Self(Shape::Highpass(cutoff))
    }

    /// 1 from `low` to `high`, both included, and 0 elsewhere.
    pub fn bandpass(low: f64, high: f64) -> Self {
        Self(Shape::Bandpass(low, high))
    }

    /// Σ αⱼλʲ, from α₀ on.
    pub fn polynomial(coefficients: impl Into<Vec<f64>>) -> Self {
        Self(Shape::Polynomial(coefficients.into()))
    }

    /// Σ cⱼTⱼ(2λ/b − 1), from c₀ on and with no halved term. b is the Laplacian's
    /// [`bound`](crate::LaplacianMatrix::bound).
    pub fn chebyshev(coefficients: impl Into<Vec<f64>>) -> Self {
        Self(Shape::Chebyshev(coefficients.into()))
    }

    /// A free gain θ for each frequency, by index. It needs the basis, and depends on its choice.
    pub fn theta(gains: impl Into<Vec<f64>>) -> Self {
        Self(Shape::Gains(gains.into()))
    }

    /// A low-pass band and `bands` − 1 wavelets sλ·exp(−sλ), at scales s spaced evenly in ratio.
    pub fn mexican_hat(bands: usize) -> Self {
        Self(Shape::MexicanHat(bands))
    }

    /// A low-pass band and `bands` − 1 Meyer wavelets an octave apart, whose squares add up to 1.
    pub fn meyer(bands: usize) -> Self {
        Self(Shape::Meyer(bands))
    }

    /// Any function of λ. The recurrence needs it to be smooth from 0 to the Laplacian's bound. It is
    /// judged by 32,769 samples, so a peak narrower than a ten-thousandth of that needs the exact method.
    pub fn from_fn(gain: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        Self::from_batches(move |values| values.iter_mut().for_each(|value| *value = gain(*value)))
    }

    /// A function that replaces many eigenvalues by their gains at once.
    pub(crate) fn from_batches(gains: impl Fn(&mut [f64]) + Send + Sync + 'static) -> Self {
        Self(Shape::Function(Function(Arc::new(gains))))
    }

    /// The number of bands, which is 1 unless this is a bank.
    pub fn bands(&self) -> usize {
        match self.0 {
            Shape::MexicanHat(bands) | Shape::Meyer(bands) => bands,
            _ => 1,
        }
    }

    /// Each band's gain at `eigenvalue`, for a Laplacian with this `bound`. A free θ has none.
    pub fn gains(&self, eigenvalue: f64, bound: f64) -> Result<Vec<f64>> {
        self.check()?;
        if self.is_free() {
            return Err(Error::Invalid(
                "a free θ has a gain for each index, and none for an eigenvalue".into(),
            ));
        }
        Ok((0..self.bands()).map(|band| self.band(band, &[eigenvalue], bound)[0]).collect())
    }

    /// One band's gain at each of these eigenvalues. For a free θ they must be the basis's, in order.
    pub(super) fn band(&self, band: usize, eigenvalues: &[f64], bound: f64) -> Vec<f64> {
        let each = |gain: &dyn Fn(f64) -> f64| eigenvalues.iter().map(|&lambda| gain(lambda)).collect();
        let edge = ON_THE_EDGE * bound;
        match &self.0 {
            Shape::Heat(t) => each(&|lambda| (-t * lambda).exp()),
            Shape::Tikhonov(tau) => each(&|lambda| 1.0 / (1.0 + tau * lambda)),
            Shape::PageRank(alpha) => each(&|lambda| alpha / (alpha + (1.0 - alpha) * lambda)),
            Shape::Lowpass(cutoff) => each(&|lambda| f64::from(lambda <= cutoff + edge)),
            Shape::Highpass(cutoff) => each(&|lambda| f64::from(lambda > cutoff + edge)),
            Shape::Bandpass(low, high) => {
                each(&|lambda| f64::from((low - edge..=high + edge).contains(&lambda)))
            }
            Shape::Polynomial(alphas) => {
                each(&|lambda| alphas.iter().rev().fold(0.0, |sum, alpha| sum * lambda + alpha))
            }
            Shape::Chebyshev(series) => {
                each(&|lambda| super::series::value(series, 2.0 * lambda / bound - 1.0))
            }
            Shape::Gains(theta) => theta.clone(),
            Shape::MexicanHat(bands) => each(&|lambda| bank::mexican_hat(band, *bands, lambda / bound)),
            Shape::Meyer(bands) => each(&|lambda| bank::meyer(band, *bands, lambda / bound)),
            Shape::Function(Function(apply)) => {
                let mut gains = eigenvalues.to_vec();
                apply(&mut gains);
                gains
            }
        }
    }

    /// Whether it is a free θ, which has a gain for each index and is no function of λ.
    pub(super) fn is_free(&self) -> bool {
        matches!(self.0, Shape::Gains(_))
    }

    /// Whether it is a user's function, of which nothing is known but its values.
    pub(super) fn is_function(&self) -> bool {
        matches!(self.0, Shape::Function(_))
    }

    /// The eigenvalues that an ideal filter passes.
    pub(super) fn passband(&self) -> Option<(f64, f64)> {
        match self.0 {
            Shape::Lowpass(cutoff) => Some((f64::NEG_INFINITY, cutoff)),
            Shape::Highpass(cutoff) => Some((cutoff, f64::INFINITY)),
            Shape::Bandpass(low, high) => Some((low, high)),
            _ => None,
        }
    }

    /// Refuses parameters that are out of range.
    pub(super) fn check(&self) -> Result<()> {
        let fault = match &self.0 {
            Shape::Heat(value) | Shape::Lowpass(value) | Shape::Highpass(value) if !value.is_finite() => {
                "the parameter must be a finite number".into()
            }
            Shape::Tikhonov(tau) if !(0.0..f64::INFINITY).contains(tau) => {
                "the strength of tikhonov must be 0 or more".into()
            }
            Shape::PageRank(alpha) if !(*alpha > 0.0 && *alpha <= 1.0) => {
                "the α of ppr must be above 0 and at most 1".into()
            }
            Shape::Bandpass(low, high) if !(*low..=f64::INFINITY).contains(high) => {
                "the band of bandpass must run from low to high".into()
            }
            Shape::Polynomial(values) | Shape::Chebyshev(values) | Shape::Gains(values)
                if values.is_empty() || !values.iter().all(|value| value.is_finite()) =>
            {
                "there must be one or more coefficients, all finite".into()
            }
            Shape::MexicanHat(bands) | Shape::Meyer(bands) if !(2..=MAX_BANDS).contains(bands) => {
                format!("a bank has from 2 to {MAX_BANDS} bands")
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(fault))
    }
}
