//! Chooses an engine for y = g(L)x, and runs it.

use faer::{Mat, MatRef};

use super::chebyshev::{Approximation, MAX_DEGREE, Target};
use super::response::{Response, Shape};
use crate::error::{Error, Result};
use crate::fourier::{Spectrum, SpectrumOptions};
use crate::graph::LaplacianMatrix;
use crate::linalg::{Scalar, check_signals, finite};
use crate::named::named_enum;
use crate::note::Note;
use crate::resources::Resources;

/// No engine can promise less error than this in `f64`.
const LEAST_TOLERANCE: f64 = 1e-14;
/// Above this many nodes, `auto` turns to the basis only if no polynomial will do. The choice must not
/// depend on free memory, and a basis of this size fits almost anywhere.
const MODEST: usize = 5000;

named_enum! {
    /// Which engine applies a filter.
    #[derive(Default)]
    pub enum Method {
        /// The cheaper one that meets the tolerance.
        #[default]
        Auto = "auto",
        /// U g(Λ) Uᴴx, in the Fourier basis.
        Exact = "exact",
        /// A polynomial of L, by K products with the sparse matrix.
        Chebyshev = "chebyshev",
    }
}

/// How to apply a filter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FilterOptions {
    /// The engine.
    pub method: Method,
    /// A polynomial of this degree, whatever its error. It reaches this many hops.
    pub degree: Option<usize>,
    /// The largest error allowed in a gain, where no degree is given; 1e-8 by default.
    pub tolerance: f64,
    /// The memory limit and the progress callback.
    pub resources: Resources,
}

impl Default for FilterOptions {
    fn default() -> Self {
        Self { method: Method::Auto, degree: None, tolerance: 1e-8, resources: Resources::default() }
    }
}

/// Filtered signals, and how they were made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Filtered<T = f64> {
    /// A row per node. A bank gives each signal's bands side by side.
    pub values: Mat<T>,
    /// The polynomial's degree, or `None` if the basis was used.
    pub degree: Option<usize>,
    /// For a polynomial, the largest error of a gain, over the largest gain if that is above 1. It
    /// bounds ‖y − g(L)x‖ / ‖x‖ in the same way. For the basis, its residual.
    pub error: f64,
    /// What was done, and a warning if a given degree leaves a large error.
    pub notes: Vec<Note>,
    polynomial: Option<Approximation>,
}

impl<T> Filtered<T> {
    /// Each band's gain at `eigenvalue` in the polynomial that stood for the response, if one did.
    pub fn gains(&self, eigenvalue: f64) -> Option<Vec<f64>> {
        self.polynomial.as_ref()?.gains(eigenvalue)
    }
}

impl Response {
    /// g(L)x for each column x, to 1e-8, by the cheaper engine. A bank gives each signal's bands side
    /// by side.
    pub fn apply<T: Scalar>(&self, laplacian: &LaplacianMatrix<T>, signals: MatRef<'_, T>) -> Result<Mat<T>> {
        Ok(self.apply_with(laplacian, signals, &FilterOptions::default())?.values)
    }

    /// [`apply`](Self::apply) with options, and with the error that was reached.
    pub fn apply_with<T: Scalar>(
        &self,
        laplacian: &LaplacianMatrix<T>,
        signals: MatRef<'_, T>,
        options: &FilterOptions,
    ) -> Result<Filtered<T>> {
        self.target(false, laplacian.bound(), laplacian.reach())?.run(laplacian, signals, options)
    }

    /// U g(Λ) Uᴴx in a basis that is at hand, full or partial.
    pub fn apply_in<T: Scalar>(&self, spectrum: &Spectrum<T>, signals: MatRef<'_, T>) -> Result<Mat<T>> {
        self.target(false, spectrum.bound, spectrum.bound)?.in_basis(spectrum, signals)
    }

    /// The signals whose bands these are: the inverse of [`apply`](Self::apply), in the sense of least squares.
    ///
    /// ```
    /// use spectral_gcn::{Graph, Laplacian, Response, faer::mat};
    ///
    /// let laplacian = Graph::from_edges(3, [(0, 1), (1, 2)])?.laplacian(Laplacian::Normalized);
    /// let (bank, x) = (Response::mexican_hat(4), mat![[3.0], [1.0], [2.0]]);
    /// let bands = bank.apply(&laplacian, x.as_ref())?;
    /// assert!((bank.synthesize(&laplacian, bands.as_ref())? - &x).norm_max() < 1e-6);
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn synthesize<T: Scalar>(
        &self,
        laplacian: &LaplacianMatrix<T>,
        bands: MatRef<'_, T>,
    ) -> Result<Mat<T>> {
        Ok(self.synthesize_with(laplacian, bands, &FilterOptions::default())?.values)
    }

    /// [`synthesize`](Self::synthesize) with options, and with the error that was reached.
    pub fn synthesize_with<T: Scalar>(
        &self,
        laplacian: &LaplacianMatrix<T>,
        bands: MatRef<'_, T>,
        options: &FilterOptions,
    ) -> Result<Filtered<T>> {
        self.target(true, laplacian.bound(), laplacian.reach())?.run(laplacian, bands, options)
    }

    /// [`synthesize`](Self::synthesize) in a basis that is at hand.
    pub fn synthesize_in<T: Scalar>(&self, spectrum: &Spectrum<T>, bands: MatRef<'_, T>) -> Result<Mat<T>> {
        self.target(true, spectrum.bound, spectrum.bound)?.in_basis(spectrum, bands)
    }

    fn target(&self, dual: bool, bound: f64, reach: f64) -> Result<Target<'_>> {
        self.check().map(|()| Target { response: self, dual, bound, reach })
    }
}

impl Target<'_> {
    fn run<T: Scalar>(
        &self,
        laplacian: &LaplacianMatrix<T>,
        x: MatRef<'_, T>,
        options: &FilterOptions,
    ) -> Result<Filtered<T>> {
        self.check(x, laplacian.size())?;
        let Some(polynomial) = self.choose(laplacian, x.ncols(), options)? else {
            self.check_gains(laplacian.size())?;
            let spectrum = Spectrum::with(
                laplacian,
                &SpectrumOptions { resources: options.resources.clone(), ..SpectrumOptions::default() },
            );
            let spectrum = spectrum.map_err(|error| self.advised(error))?;
            let error = spectrum.checks().residual.unwrap_or(0.0);
            let notes =
                vec![Note::remark(format!("filtered exactly, in a basis whose residual is {error:.1e}"))];
            return Ok(Filtered {
                values: self.in_basis(&spectrum, x)?,
                degree: None,
                error,
                notes,
                polynomial: None,
            });
        };
        let values = finite(polynomial.apply(laplacian, x, self.dual, &options.resources)?)?;
        let (degree, error) = (polynomial.degree(), polynomial.error);
        let done = format!("filtered by a Chebyshev polynomial of degree {degree}");
        let note = if self.response.passband().is_some() {
            let blur = std::f64::consts::PI * self.reach / (degree + 2) as f64;
            Note::remark(format!(
                "{done}, damped against ringing; the cut-off is blurred by up to ±{blur:.2e}, with an error of {error:.1e} at it"
            ))
        } else if error > options.tolerance.max(1e-3) {
            Note::warning(format!(
                "{done}, with an error of {error:.1e}; raise --degree, or give --tol in its place"
            ))
        } else {
            Note::remark(format!("{done}, with an error of {error:.1e}"))
        };
        Ok(Filtered { values, degree: Some(degree), error, notes: vec![note], polynomial: Some(polynomial) })
    }

    /// The polynomial to use, or none if the basis is to be.
    fn choose<T: Scalar>(
        &self,
        laplacian: &LaplacianMatrix<T>,
        columns: usize,
        options: &FilterOptions,
    ) -> Result<Option<Approximation>> {
        let FilterOptions { method, degree, tolerance, .. } = *options;
        let invalid = |message: &str| Err(Error::Invalid(message.into()));
        let (free, ideal) = (matches!(self.response.0, Shape::Gains(_)), self.response.passband().is_some());
        match (method, degree) {
            _ if !(LEAST_TOLERANCE..1.0).contains(&tolerance) => {
                invalid(&format!("a tolerance of {tolerance:e} cannot be met; choose a --tol from {LEAST_TOLERANCE:e} to below 1"))
            }
            (Method::Exact, Some(_)) => invalid("an exact filter has no degree; leave out --degree or --method"),
            (Method::Chebyshev, _) | (_, Some(_)) if free => invalid("a free θ is no polynomial and needs the basis; give --method exact"),
            (_, Some(degree)) if degree > MAX_DEGREE => invalid(&format!("the degree {degree} is past the limit of {MAX_DEGREE}")),
            (_, Some(degree)) => self.of_degree(degree).map(Some),
            (Method::Chebyshev, None) if ideal => invalid("no polynomial meets a tolerance on an ideal cut-off; give --degree, or --method exact"),
            (Method::Exact, None) => Ok(None),
            _ if free || ideal => Ok(None),
            _ if self.polynomial().is_some() => Ok(self.polynomial()),
            (Method::Chebyshev, None) => self.within(tolerance)?.map(Some).ok_or_else(|| {
                Error::Numerical(format!(
                    "no polynomial up to degree {MAX_DEGREE} meets a tolerance of {tolerance:e} on this response; \
                     try a larger --tol, a --degree, or --method exact"
                ))
            }),
            (Method::Auto, None) => Ok(self.within(tolerance)?.filter(|polynomial| {
                // The basis takes about 4n³ operations, which run some twenty times as fast as sparse ones.
                let (n, entries) = (laplacian.size() as f64, laplacian.edges().nonzeros() as f64);
                let recurrence = polynomial.degree() as f64 * (entries + 3.0 * n) * columns as f64;
                // A function that seems constant may have a peak between its samples.
                let is_doubtful = matches!(self.response.0, Shape::Function(_)) && polynomial.degree() == 0;
                laplacian.size() > MODEST || !is_doubtful && recurrence < 0.2 * n * n * (n + columns as f64)
            })),
        }
    }

    /// A basis that does not fit, with the ways round it that a filter has.
    fn advised(&self, mut error: Error) -> Error {
        if let Error::Memory { advice, .. } = &mut error
            && !matches!(self.response.0, Shape::Gains(_))
        {
            *advice = "give --degree K for a polynomial in its place (or, for a smooth response, --method chebyshev \
                       and a larger --tol), or -k for the lowest frequencies only".into();
        }
        error
    }

    fn check<T: Scalar>(&self, x: MatRef<'_, T>, n: usize) -> Result<()> {
        let (columns, bands) = (x.ncols(), self.response.bands());
        if self.dual && columns % bands != 0 {
            return Err(Error::Invalid(format!(
                "each signal has {bands} bands, so {columns} columns do not make whole signals"
            )));
        }
        check_signals(x, n, "nodes")
    }

    fn check_gains(&self, frequencies: usize) -> Result<()> {
        match &self.response.0 {
            Shape::Gains(theta) if theta.len() != frequencies => Err(Error::Invalid(format!(
                "there are {} gains for {frequencies} frequencies; give one for each, or set -k to their number",
                theta.len()
            ))),
            _ => Ok(()),
        }
    }

    fn in_basis<T: Scalar>(&self, spectrum: &Spectrum<T>, x: MatRef<'_, T>) -> Result<Mat<T>> {
        let (eigenvalues, bands) = (spectrum.eigenvalues(), self.response.bands());
        self.check(x, spectrum.nodes().len())?;
        self.check_gains(eigenvalues.len())?;
        let gains = self.gains(eigenvalues)?;
        let (c, k) = (spectrum.transform(x)?, eigenvalues.len());
        let filtered = match self.dual {
            false => Mat::from_fn(k, c.ncols() * bands, |k, j| c[(k, j / bands)].times(gains[j % bands][k])),
            true => Mat::from_fn(k, c.ncols() / bands, |k, j| {
                (0..bands).map(|b| c[(k, j * bands + b)].times(gains[b][k])).sum()
            }),
        };
        spectrum.inverse(finite(filtered)?.as_ref())
    }
}
