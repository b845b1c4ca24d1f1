//! How the eigenvalues are spread, without computing any: the kernel polynomial method.
//!
//! The share of eigenvalues in a bin is tr w(L) / n, where w is the bin's indicator. A damped Chebyshev
//! series stands in for w, and zᴴw(L)z for a random z of ±1 has that trace as its mean (Weiße, Wellein,
//! Alvermann and Fehske, 2006). It costs O(samples · degree · edges).

use super::chebyshev::{MAX_DEGREE, stencil};
use super::series::damped_window;
use crate::error::{Error, Result};
use crate::graph::LaplacianMatrix;
use crate::hash;
use crate::linalg::Scalar;
use crate::linalg::recurrence::{Block, PANEL};
use crate::resources::Resources;

const MAX_BINS: usize = 10_000;

/// How finely and how surely to estimate a [`Density`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DensityOptions {
    /// The number of equal bins; 100 by default.
    pub bins: usize,
    /// The polynomial's degree; 200 by default. An eigenvalue is blurred by about bound·π/(2·degree).
    pub degree: usize,
    /// The number of random vectors; 16 by default. The error falls as 1/√(samples · nodes).
    pub samples: usize,
    /// The seed of the random vectors.
    pub seed: u64,
    /// The memory limit and the progress callback.
    pub resources: Resources,
}

impl Default for DensityOptions {
    fn default() -> Self {
        Self { bins: 100, degree: 200, samples: 16, seed: 0, resources: Resources::default() }
    }
}

/// An estimated histogram of a Laplacian's eigenvalues. Each field has an entry per bin.
///
/// ```
/// use spectral_gcn::{Density, Graph, Laplacian};
///
/// let ring = Graph::from_edges(10_000, (0..10_000).map(|i| (i, (i + 1) % 10_000)))?;
/// let density = Density::new(&ring.laplacian(Laplacian::Normalized))?;
/// // Half of a ring's eigenvalues are below 1.
/// assert!((density.cumulative[49] - 0.5).abs() < 0.01);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Density {
    /// The middle of the bin.
    pub eigenvalue: Vec<f64>,
    /// The share of eigenvalues in the bin, over its width.
    pub density: Vec<f64>,
    /// The standard error of that, from the spread between the samples. It leaves out the blur.
    pub error: Vec<f64>,
    /// The share of eigenvalues up to the bin's upper end.
    pub cumulative: Vec<f64>,
}

impl Density {
    /// The estimate with the default options.
    pub fn new<T: Scalar>(laplacian: &LaplacianMatrix<T>) -> Result<Self> {
        Self::with(laplacian, &DensityOptions::default())
    }

    /// The estimate that `options` ask for.
    pub fn with<T: Scalar>(laplacian: &LaplacianMatrix<T>, options: &DensityOptions) -> Result<Self> {
        let DensityOptions { bins, degree, samples, seed, ref resources } = *options;
        if !(1..=MAX_BINS).contains(&bins) || !(1..=MAX_DEGREE).contains(&degree) || samples < 2 {
            return Err(Error::Invalid(format!(
                "a density takes 1 to {MAX_BINS} bins, a degree from 1 to {MAX_DEGREE}, and at least 2 samples"
            )));
        }
        let (n, mass, bound) = (laplacian.size(), laplacian.mass(), laplacian.bound());
        let bytes = n as f64 * (2 * PANEL.min(samples) * size_of::<T>()) as f64
            + samples as f64 * 8.0 * degree as f64;
        resources.admit(bytes, &format!("the density of {n} nodes"), "take fewer --samples")?;
        let (stencil, mut moments) =
            (stencil(laplacian, bound).tuned(degree / 2, PANEL.min(samples)), Vec::new());
        for start in (0..samples).step_by(PANEL) {
            let mut z = Block::zeros(n, PANEL.min(samples - start));
            z.fill(|i, j| T::from(hash::noise(seed, i, start + j).signum() / mass[i].sqrt()));
            let share = z.width as f64 / degree as f64;
            let progress = |k: usize| {
                let _ = resources
                    .report("estimating the density", (start as f64 + share * k as f64) / samples as f64);
            };
            moments.extend(stencil.moments(z, mass, degree, &progress));
        }

        let (width, count, mut result, mut below) =
            (bound / bins as f64, samples as f64, Self::default(), 0.0);
        for bin in 0..bins {
            let window = damped_window(bin as f64 * width, (bin + 1) as f64 * width, bound, degree);
            let share = |moments: &Vec<f64>| {
                window.iter().zip(moments).map(|(c, moment)| c * moment).sum::<f64>() / n as f64
            };
            let shares: Vec<f64> = moments.iter().map(share).collect();
            let mean = shares.iter().sum::<f64>() / count;
            let variance = shares.iter().map(|share| (share - mean).powi(2)).sum::<f64>() / (count - 1.0);
            below += mean;
            result.eigenvalue.push(bound * (2 * bin + 1) as f64 / (2 * bins) as f64);
            result.density.push(mean.max(0.0) / width);
            result.error.push((variance / count).sqrt() / width);
            result.cumulative.push(below.clamp(0.0, 1.0));
        }
        if !below.is_finite() {
            return Err(Error::Numerical(
                "the estimate overflows; multiply the weights by a common factor".into(),
            ));
        }
        Ok(result)
    }
}
