//! The gains that a filter is to have: a response's own, or those that undo it.

use faer::{Mat, MatRef};

use super::response::{Response, Shape};
use crate::error::{Error, Result};
use crate::fourier::Spectrum;
use crate::linalg::{Element, Scalar, check_signals, finite};
use crate::option::COUNT;

/// Which way a bank of filters is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    /// From each signal to its bands.
    Analysis,
    /// From each signal's bands back to the signal.
    Synthesis,
}

impl Direction {
    /// Refuses an input that is not whole signals, or whole groups of `bands`, on `size` nodes.
    pub fn check_input<T: Element>(self, input: MatRef<'_, T>, size: usize, bands: usize) -> Result<()> {
        let columns = input.ncols();
        if self == Self::Synthesis && !columns.is_multiple_of(bands) {
            return Err(Error::Invalid(format!(
                "each signal has {bands} bands, so {columns} columns do not make whole signals"
            )));
        }
        check_signals(input, size, "nodes")
    }
}

/// A response on the spectrum of one matrix.
pub(super) struct Target<'a> {
    pub response: &'a Response,
    pub direction: Direction,
    /// The matrix's conventional bound, by which wavelets and Chebyshev series are defined.
    pub bound: f64,
    /// The least proven bound on its eigenvalues, up to which a polynomial must fit.
    pub tight_bound: f64,
}

impl<'a> Target<'a> {
    pub fn new(response: &'a Response, direction: Direction, bound: f64, tight_bound: f64) -> Result<Self> {
        response.check()?;
        Ok(Self { response, direction, bound, tight_bound })
    }

    /// Each band's gain at each of these eigenvalues.
    pub fn gains(&self, eigenvalues: &[f64]) -> Result<Vec<Vec<f64>>> {
        let band = |band| self.response.band(band, eigenvalues, self.bound);
        let mut bands: Vec<Vec<f64>> = (0..self.response.bands()).map(band).collect();
        for (at, lambda) in eigenvalues.iter().enumerate() {
            if self.direction == Direction::Synthesis {
                // The dual frame g / Σg² undoes the bands, and leaves out a frequency that none of them passes.
                let total: f64 = bands.iter().map(|gains| gains[at].powi(2)).sum();
                for gains in &mut bands {
                    gains[at] = if total == 0.0 { 0.0 } else { gains[at] / total };
                }
            }
            if !bands.iter().all(|gains| gains[at].is_finite()) {
                return Err(Error::Numerical(format!(
                    "the response overflows or is undefined at the eigenvalue {lambda:.6}; try smaller parameters"
                )));
            }
        }
        Ok(bands)
    }

    /// Refuses a free θ that does not have one gain for each of the `frequencies`.
    pub fn check_free_gains(&self, frequencies: usize) -> Result<()> {
        match &self.response.0 {
            Shape::Gains(theta) if theta.len() != frequencies => Err(Error::Invalid(format!(
                "there are {} gains for {frequencies} frequencies; give one for each, or set {COUNT} to their number",
                theta.len()
            ))),
            _ => Ok(()),
        }
    }

    /// The gains at a basis's frequencies.
    pub fn gains_in<T: Scalar>(&self, spectrum: &Spectrum<T>) -> Result<BasisGains> {
        self.check_free_gains(spectrum.eigenvalues().len())?;
        let mut bands = self.gains(spectrum.eigenvalues())?;
        // A vector that lives on one faint node has the eigenvalue 1, and the least accurate coefficient. In a full basis,
        // g(L)x = g(1)x + (g(L) − g(1))x does without it.
        let mut constants = Vec::new();
        if !spectrum.faint.is_empty() && spectrum.is_full() && !self.response.is_free() {
            constants = self.gains(&[1.0]).unwrap_or_default().concat();
        }
        for (gains, constant) in bands.iter_mut().zip(&constants) {
            gains.iter_mut().for_each(|gain| *gain -= constant);
        }
        Ok(BasisGains { bands, constants, direction: self.direction })
    }
}

/// Each band's gain at each frequency of a basis.
pub(super) struct BasisGains {
    bands: Vec<Vec<f64>>,
    /// For each band, a gain that has been taken out of all its others and is applied without the basis. It may be empty.
    constants: Vec<f64>,
    direction: Direction,
}

impl BasisGains {
    /// The largest size of a band's gain at this frequency.
    pub fn largest_at(&self, frequency: usize) -> f64 {
        self.bands.iter().map(|gains| gains[frequency].abs()).fold(0.0, f64::max)
    }

    /// U g(Λ) Uᴴx, in the basis that the gains were made for.
    pub fn apply<T: Scalar>(&self, spectrum: &Spectrum<T>, x: MatRef<'_, T>) -> Result<Mat<T>> {
        let gains = &self.bands;
        let bands = gains.len();
        let coefficients = spectrum.transform(x)?;
        let (frequencies, columns) = coefficients.shape();
        let filtered = match self.direction {
            Direction::Analysis => Mat::from_fn(frequencies, columns * bands, |k, j| {
                coefficients[(k, j / bands)].times(gains[j % bands][k])
            }),
            Direction::Synthesis => Mat::from_fn(frequencies, columns / bands, |k, j| {
                (0..bands).map(|band| coefficients[(k, j * bands + band)].times(gains[band][k])).sum()
            }),
        };
        let mut y = spectrum.inverse(finite(filtered)?.as_ref())?;
        for (band, &constant) in self.constants.iter().enumerate() {
            for signal in 0..x.ncols().min(y.ncols()) {
                let (from, to) = match self.direction {
                    Direction::Analysis => (signal, signal * bands + band),
                    Direction::Synthesis => (signal * bands + band, signal),
                };
                for (y, x) in y.col_as_slice_mut(to).iter_mut().zip(x.col(from).iter()) {
                    *y += x.times(constant);
                }
            }
        }
        Ok(y)
    }
}
