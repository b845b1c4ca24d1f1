//! How the eigenvalues are spread, without computing any: the kernel polynomial method.
//!
//! The share of eigenvalues in a bin is tr w(L) / n, where w is the bin's indicator. A damped Chebyshev
//! series stands in for w, and zᴴw(L)z for a random z of ±1 has that trace as its mean (Weiße, Wellein,
//! Alvermann and Fehske, 2006). It costs O(samples · degree · edges).

use super::Propagation;
use super::chebyshev::MAX_DEGREE;
use super::series::damped_window;
use super::walk_form::{Usage, WalkForm};
use crate::error::{Error, Result};
use crate::graph::LaplacianMatrix;
use crate::hash;
use crate::linalg::operator::{LinearOperator, check_bound, check_hermitian, series};
use crate::linalg::recurrence::{Affine, PANEL};
use crate::linalg::sparse::order::Permutation;
use crate::linalg::{Block, Scalar};
use crate::option::OptionName;
use crate::resources::Resources;

const SAMPLES: OptionName = OptionName("samples");
/// More bins than a screen has pixels show nothing new, and each costs a series of the full degree.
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
        let n = laplacian.size();
        let width = options.panel_width::<T>(n)?;
        // Each pass gives two moments.
        let usage = Usage { passes: options.degree / 2, width, has_single_signals: false };
        let WalkForm { operator, order } = WalkForm::<T>::new(laplacian, laplacian.bound(), usage)?;
        let node_at = |row: usize| order.as_ref().map_or(row, |order| order.node(row));
        let mass: Vec<f64> = (0..n).map(|row| laplacian.mass()[node_at(row)]).collect();
        let moments = sample_moments(&operator, &mass, order.as_ref(), width, options)?;
        Self::from_moments(&moments, n, laplacian.bound(), options)
    }

    /// The estimate for any operator, from 0 to its bound, with the default options.
    pub fn of_operator<T: Scalar>(operator: &dyn LinearOperator<T>) -> Result<Self> {
        Self::of_operator_with(operator, &DensityOptions::default())
    }

    /// [`of_operator`](Self::of_operator) with options.
    pub fn of_operator_with<T: Scalar>(
        operator: &dyn LinearOperator<T>,
        options: &DensityOptions,
    ) -> Result<Self> {
        let n = operator.size();
        let width = options.panel_width::<T>(n)?;
        check_hermitian(operator)?;
        check_bound(operator, options.degree, &options.resources)?;
        let moments = sample_moments(operator, &vec![1.0; n], None, width, options)?;
        Self::from_moments(&moments, n, operator.bound(), options)
    }

    /// The histogram of `n` eigenvalues in 0…`bound`, from each sample's Chebyshev moments.
    fn from_moments(samples: &[Vec<f64>], n: usize, bound: f64, options: &DensityOptions) -> Result<Self> {
        let bins = options.bins;
        let bin_width = bound / bins as f64;
        let count = samples.len() as f64;
        let mut result = Self::default();
        let mut share_below = 0.0;
        for bin in 0..bins {
            let window =
                damped_window(bin as f64 * bin_width, (bin + 1) as f64 * bin_width, bound, options.degree);
            let share_in_bin = |moments: &Vec<f64>| {
                window.iter().zip(moments).map(|(c, moment)| c * moment).sum::<f64>() / n as f64
            };
            let shares: Vec<f64> = samples.iter().map(share_in_bin).collect();
            let mean = shares.iter().sum::<f64>() / count;
            let variance = shares.iter().map(|share| (share - mean).powi(2)).sum::<f64>() / (count - 1.0);
            share_below += mean;
            result.eigenvalue.push(bound * (2 * bin + 1) as f64 / (2 * bins) as f64);
            result.density.push(mean.max(0.0) / bin_width);
            result.error.push((variance / count).sqrt() / bin_width);
            result.cumulative.push(share_below.clamp(0.0, 1.0));
        }
        if !share_below.is_finite() {
            return Err(Error::Numerical(
                "the estimate overflows; multiply the weights by a common factor".into(),
            ));
        }
        Ok(result)
    }
}

impl DensityOptions {
    /// How many samples go through the recurrence together on `n` nodes: as many as fit. It changes no result.
    fn panel_width<T>(&self, n: usize) -> Result<usize> {
        // The error is estimated from the spread between samples, which takes two.
        if !(1..=MAX_BINS).contains(&self.bins)
            || !(1..=MAX_DEGREE).contains(&self.degree)
            || self.samples < 2
        {
            return Err(Error::Invalid(format!(
                "a density takes 1 to {MAX_BINS} bins, a degree from 1 to {MAX_DEGREE}, and at least 2 samples"
            )));
        }
        let work = format!("the density of {n} nodes");
        let moments = self.samples as f64 * (self.degree * size_of::<f64>()) as f64;
        self.resources.admit(moments, &work, &format!("take fewer {SAMPLES}"))?;
        let two_blocks = 2 * n * size_of::<T>();
        self.resources.room_for_up_to(
            PANEL.min(self.samples),
            Propagation::<f64>::BYTES_PER_NODE * n + moments as usize,
            two_blocks,
            &work,
        )
    }
}

/// The Chebyshev moments of each random vector, for an `operator` that is self-adjoint in the inner product of `mass`.
/// A vector's sign in a row depends on the row's node, and so not on the `order` of the rows.
fn sample_moments<T: Scalar>(
    operator: &dyn LinearOperator<T>,
    mass: &[f64],
    order: Option<&Permutation>,
    panel: usize,
    options: &DensityOptions,
) -> Result<Vec<Vec<f64>>> {
    let DensityOptions { degree, samples, seed, ref resources, .. } = *options;
    let map = Affine::onto_unit_interval(operator.bound());
    let node_at = |row: usize| order.map_or(row, |order| order.node(row));
    let inverse_roots: Vec<f64> = mass.iter().map(|mass| mass.sqrt().recip()).collect();
    let mut moments = Vec::new();
    for start in (0..samples).step_by(panel) {
        let width = panel.min(samples - start);
        let sign = |row: usize, j: usize| hash::noise(seed, node_at(row), start + j).signum();
        let vectors = Block::from_fn(mass.len(), width, |row, j| T::from(sign(row, j) * inverse_roots[row]));
        let progress = |done: usize| {
            let samples_done = start as f64 + (width * done) as f64 / degree as f64;
            resources.report("estimating the density", samples_done / samples as f64)
        };
        moments.extend(series::moments(operator, map, vectors, mass, degree, &progress)?);
    }
    Ok(moments)
}
