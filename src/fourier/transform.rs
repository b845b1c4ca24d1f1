//! The graph Fourier transform x̂ = Uᴴx, its inverse x = Ux̂, and convolution. Each costs O(n·k) for
//! one signal and k frequencies. Where a random-walk basis has nodes of tiny degree, the transform is refined.

use faer::{ColRef, Mat, MatRef};

use super::Spectrum;
use crate::error::Result;
use crate::linalg::{Scalar, check_signals, finite, product, scale_rows};

/// Each refinement gains up to 16 digits, and the roots of two degrees differ by at most 300.
const MAX_REFINEMENTS: usize = 20;
/// A signal is given back well enough if it is off by less than this share of its largest value.
const NEGLIGIBLE_SHARE: f64 = 1e-11;

impl<T: Scalar> Spectrum<T> {
    /// x̂ = Uᴴx for each column x, giving a row per frequency. For the random-walk Laplacian it is UᴴDx.
    pub fn transform(&self, signals: MatRef<'_, T>) -> Result<Mat<T>> {
        check_signals(signals, self.nodes().len(), "nodes")?;
        let mut coefficients = self.inner_products(signals);
        let mut former_size = f64::INFINITY;
        for _ in 0..MAX_REFINEMENTS {
            let Some(correction) = self.correction(signals, coefficients.as_ref()) else { break };
            // A correction that does not shrink is only rounding.
            if correction.norm_max() > former_size / 2.0 {
                break;
            }
            former_size = correction.norm_max();
            coefficients += &correction;
        }
        finite(coefficients)
    }

    fn inner_products(&self, signals: MatRef<'_, T>) -> Mat<T> {
        let u = self.eigenvectors();
        match self.weighted(signals) {
            Some(weighted) => product(u.adjoint(), weighted.as_ref()),
            None => product(u.adjoint(), signals),
        }
    }

    /// The diagonal of the mass, if the inner product has one.
    #[cfg(feature = "python")]
    pub(crate) fn mass(&self) -> Option<&[f64]> {
        self.mass.as_deref()
    }

    /// Mx, if the inner product has a mass M.
    fn weighted(&self, signals: MatRef<'_, T>) -> Option<Mat<T>> {
        let by_degrees = self.mass.as_ref().map(|mass| scale_rows(signals.to_owned(), |i| mass[i]));
        by_degrees.or_else(|| self.mass_matrix.as_ref().map(|mass| mass.times(signals)))
    }

    /// What to add to the `coefficients` of some `signals`, if those of a full basis fail to give them back at a faint node.
    ///
    /// A vector that lives on such a node is huge there and has a tiny coefficient, which the rounding of the heavy nodes'
    /// terms swamps. What is left of the signals is 0 at the heavy nodes, so its transform has no such rounding.
    pub(super) fn correction(&self, signals: MatRef<'_, T>, coefficients: MatRef<'_, T>) -> Option<Mat<T>> {
        if self.faint.is_empty() || !self.is_full() {
            return None;
        }
        let given_back = product(self.eigenvectors(), coefficients);
        let mut left = Mat::zeros(signals.nrows(), signals.ncols());
        for (j, signal) in signals.col_iter().enumerate() {
            let negligible = NEGLIGIBLE_SHARE * signal.norm_max();
            for &i in self.faint.iter().filter(|&&i| (signal[i] - given_back[(i, j)]).modulus() > negligible)
            {
                left[(i, j)] = signal[i] - given_back[(i, j)];
            }
        }
        (left.norm_max() > 0.0).then(|| self.inner_products(left.as_ref()))
    }

    /// x = Ux̂ for each column x̂, giving a row per node.
    pub fn inverse(&self, coefficients: MatRef<'_, T>) -> Result<Mat<T>> {
        check_signals(coefficients, self.eigenvalues().len(), "frequencies")?;
        finite(product(self.eigenvectors(), coefficients))
    }

    /// h ∗ x = U((Uᴴh) ⊙ (Uᴴx)) for each column x. Unlike a filter g(L), this depends on the signs
    /// of the basis and on its choice within a repeated eigenvalue.
    pub fn convolve(&self, kernel: ColRef<'_, T>, signals: MatRef<'_, T>) -> Result<Mat<T>> {
        self.apply_gains(self.transform(kernel.as_mat())?.col(0), signals)
    }

    /// U diag(θ) Uᴴx for each column x, factor by factor, with a gain θ for each frequency.
    pub fn apply_gains(&self, gains: ColRef<'_, T>, signals: MatRef<'_, T>) -> Result<Mat<T>> {
        check_signals(gains.as_mat(), self.eigenvalues().len(), "frequencies")?;
        let coefficients = finite(gains.as_diagonal() * self.transform(signals)?)?;
        self.inverse(coefficients.as_ref())
    }

    /// The n×n matrix U diag(ĥ) Uᴴ, whose product with x is [`convolve`](Self::convolve). Forming it
    /// costs O(n²·k).
    ///
    /// ```
    /// use spectral_gcn::{Graph, Laplacian, Spectrum, faer::{col, mat}};
    ///
    /// let graph = Graph::from_edges(3, [(0, 1), (1, 2)])?;
    /// let spectrum = Spectrum::full(&graph.laplacian(Laplacian::Normalized))?;
    /// let (h, x) = (col![1.0, 0.5, 0.0], mat![[3.0], [1.0], [2.0]]);
    /// let by_matrix = spectrum.convolution_matrix(h.as_ref())? * &x;
    /// assert!((by_matrix - spectrum.convolve(h.as_ref(), x.as_ref())?).norm_max() < 1e-12);
    /// # Ok::<(), spectral_gcn::Error>(())
    /// ```
    pub fn convolution_matrix(&self, kernel: ColRef<'_, T>) -> Result<Mat<T>> {
        let u = self.eigenvectors();
        let gains = self.transform(kernel.as_mat())?;
        if !self.faint.is_empty() {
            return self.convolve(kernel, Mat::identity(u.nrows(), u.nrows()).as_ref());
        }
        // Without refinement, the transform is the product with the adjoint of this matrix.
        let analysis = self.weighted(u).unwrap_or_else(|| u.to_owned());
        finite(product((u * gains.col(0).as_diagonal()).as_ref(), analysis.adjoint()))
    }
}
