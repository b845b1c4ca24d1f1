//! y = g(L)x in one call: the filter is prepared for these signals, applied, and dropped.

use faer::{Mat, MatRef};

use super::chebyshev::Approximation;
use super::graded;
use super::options::FilterOptions;
use super::prepared::PreparedFilter;
use super::response::Response;
use super::target::{Direction, Target};
use crate::error::{Error, Result};
use crate::fourier::Spectrum;
use crate::graph::LaplacianMatrix;
use crate::linalg::Scalar;
use crate::note::Note;

/// Filtered signals, and how they were made.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Filtered<T = f64> {
    /// A row per node. A bank gives each signal's bands side by side.
    pub values: Mat<T>,
    /// The polynomial's degree, or `None` if the basis or a solver was used.
    pub degree: Option<usize>,
    /// For a polynomial, the largest error of a gain, over the largest gain if that is above 1. It
    /// bounds ‖y − g(L)x‖ / ‖x‖ in the same way. For the basis, its residual, and for a solver, the tolerance, unless a warning says otherwise.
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
    /// by side. To filter again and again, [`prepare`](Self::prepare) once.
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
        self.filter_once(Direction::Analysis, laplacian, signals, options)
    }

    /// U g(Λ) Uᴴx in a basis that is at hand, full or partial.
    pub fn apply_in<T: Scalar>(&self, spectrum: &Spectrum<T>, signals: MatRef<'_, T>) -> Result<Mat<T>> {
        self.filter_in(Direction::Analysis, spectrum, signals)
    }

    /// The warnings that [`apply_with`](Self::apply_with) would give, for filtering these `signals` in a `spectrum` of this
    /// `laplacian`: of nodes that double precision does not resolve, and of an offset that the Laplacian does not keep.
    pub fn warnings_in<T: Scalar>(
        &self,
        laplacian: &LaplacianMatrix<T>,
        spectrum: &Spectrum<T>,
        signals: MatRef<'_, T>,
    ) -> Result<Vec<Note>> {
        if spectrum.nodes().len() != laplacian.size() {
            return Err(Error::Invalid("the basis belongs to another graph".into()));
        }
        let target = Target::new(self, Direction::Analysis, spectrum.bound, spectrum.bound)?;
        let mut warnings = graded::doubt_in_basis(&target, laplacian, spectrum, &target.gains_in(spectrum)?)?;
        warnings.extend(laplacian.warning_about_offset(signals));
        Ok(warnings)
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
        self.filter_once(Direction::Synthesis, laplacian, bands, options)
    }

    /// [`synthesize`](Self::synthesize) in a basis that is at hand.
    pub fn synthesize_in<T: Scalar>(&self, spectrum: &Spectrum<T>, bands: MatRef<'_, T>) -> Result<Mat<T>> {
        self.filter_in(Direction::Synthesis, spectrum, bands)
    }

    fn filter_once<T: Scalar>(
        &self,
        direction: Direction,
        laplacian: &LaplacianMatrix<T>,
        input: MatRef<'_, T>,
        options: &FilterOptions,
    ) -> Result<Filtered<T>> {
        let target = Target::new(self, direction, laplacian.bound(), laplacian.tight_bound())?;
        direction.check_input(input, laplacian.size(), self.bands())?;
        let filter = PreparedFilter::<T>::on_laplacian(&target, laplacian, Some(input.ncols()), options)?;
        let mut notes = filter.notes().to_vec();
        if direction == Direction::Analysis {
            notes.extend(laplacian.warning_about_offset(input));
        }
        Ok(Filtered {
            values: filter.apply_unchecked(input, &options.resources)?.tell(&mut notes),
            degree: filter.degree(),
            error: filter.error(),
            notes,
            polynomial: filter.polynomial().cloned(),
        })
    }

    fn filter_in<T: Scalar>(
        &self,
        direction: Direction,
        spectrum: &Spectrum<T>,
        input: MatRef<'_, T>,
    ) -> Result<Mat<T>> {
        let target = Target::new(self, direction, spectrum.bound, spectrum.bound)?;
        direction.check_input(input, spectrum.nodes().len(), self.bands())?;
        target.gains_in(spectrum)?.apply(spectrum, input)
    }
}
