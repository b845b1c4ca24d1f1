//! A response as a polynomial of L: its coefficients, its degree, and the error that this leaves.

use faer::{Mat, MatRef};

use super::response::{Response, Shape};
use super::series;
use crate::error::{Error, Result};
use crate::graph::{Laplacian, LaplacianMatrix};
use crate::linalg::recurrence::{Block, PANEL, Stencil};
use crate::linalg::{Scalar, tabulate, zeros};
use crate::resources::Resources;

pub(super) const MAX_DEGREE: usize = 100_000;
/// The fewest samples of a response, so that a narrow peak is not missed.
const MIN_SAMPLES: usize = 2048;

/// A Chebyshev series on 0…`bound` for each band.
#[derive(Clone, Debug)]
pub(super) struct Approximation {
    bands: Vec<Vec<f64>>,
    bound: f64,
    /// The largest error of a gain, over the largest gain if that is above 1.
    pub error: f64,
}

/// The gains to approximate: a response's own or, if `dual`, those that undo it.
pub(super) struct Target<'a> {
    pub response: &'a Response,
    pub dual: bool,
    /// The Laplacian's bound, by which some responses are defined.
    pub bound: f64,
    /// A proven bound on the eigenvalues, which may be tighter.
    pub reach: f64,
}

impl Target<'_> {
    /// Each band's gain at each of these eigenvalues.
    pub fn gains(&self, eigenvalues: &[f64]) -> Result<Vec<Vec<f64>>> {
        let band = |band| self.response.band(band, eigenvalues, self.bound);
        let mut bands: Vec<Vec<f64>> = (0..self.response.bands()).map(band).collect();
        for (at, lambda) in eigenvalues.iter().enumerate() {
            if self.dual {
                // g / Σg² undoes the bands, and leaves out a frequency that none of them passes.
                let total: f64 = bands.iter().map(|gains| gains[at].powi(2)).sum();
                bands
                    .iter_mut()
                    .for_each(|gains| gains[at] = if total == 0.0 { 0.0 } else { gains[at] / total });
            }
            if !bands.iter().all(|gains| gains[at].is_finite()) {
                return Err(Error::Numerical(format!(
                    "the response overflows or is undefined at the eigenvalue {lambda:.6}; try smaller parameters"
                )));
            }
        }
        Ok(bands)
    }

    fn samples(&self, intervals: usize) -> Result<Vec<Vec<f64>>> {
        self.gains(&Vec::from_iter(series::nodes(intervals, self.reach)))
    }

    /// The series itself, if the response is a polynomial.
    pub fn polynomial(&self) -> Option<Approximation> {
        let (series, bound) = match &self.response.0 {
            Shape::Polynomial(alphas) if !self.dual => {
                (series::from_monomials(alphas, self.reach), self.reach)
            }
            Shape::Chebyshev(series) if !self.dual => (series.clone(), self.bound),
            _ => return None,
        };
        Some(Approximation { bands: vec![series], bound, error: 0.0 })
    }

    pub fn of_degree(&self, degree: usize) -> Result<Approximation> {
        if let Some(exact) = self.polynomial().filter(|exact| exact.degree() <= degree) {
            return Ok(exact);
        }
        let intervals = (4 * degree).next_power_of_two().max(MIN_SAMPLES);
        let mut bands = match self.response.passband() {
            Some((low, high)) => vec![series::damped_window(low, high, self.reach, degree)],
            None => self.samples(intervals)?.into_iter().map(series::interpolate).collect(),
        };
        bands.iter_mut().for_each(|series| series.truncate(degree + 1));
        self.measured(bands, intervals)
    }

    /// The lowest degree whose omitted coefficients add up to no more than `tolerance`, if there is one.
    pub fn within(&self, tolerance: f64) -> Result<Option<Approximation>> {
        let mut intervals = MIN_SAMPLES;
        while intervals <= 4 * MAX_DEGREE {
            let samples = self.samples(intervals)?;
            let size = largest(&samples).max(1.0);
            let mut bands: Vec<_> = samples.into_iter().map(series::interpolate).collect();
            // Rounding leaves a floor of noise in the coefficients, which is no part of the function.
            let significant = |c: &f64| if c.abs() > f64::EPSILON * size { c.abs() } else { 0.0 };
            let omitted = |series: &Vec<f64>| {
                let tails = series.iter().rev().scan(0.0, |tail, c| {
                    *tail += significant(c);
                    Some(*tail)
                });
                tails.take_while(|&tail| tail <= tolerance * size).count()
            };
            let degree = intervals.saturating_sub(bands.iter().map(omitted).min().unwrap_or(0));
            if degree <= MAX_DEGREE.min(intervals / 2) {
                bands.iter_mut().for_each(|series| series.truncate(degree + 1));
                let approximation = self.measured(bands, intervals)?;
                if approximation.error <= tolerance {
                    return Ok(Some(approximation));
                }
            }
            intervals *= 2;
        }
        Ok(None)
    }

    /// Compares the series with the response, on twice the points that they were fitted on.
    fn measured(&self, bands: Vec<Vec<f64>>, intervals: usize) -> Result<Approximation> {
        let mut errors = self.samples(2 * intervals)?;
        let size = largest(&errors).max(1.0);
        for (errors, series) in errors.iter_mut().zip(&bands) {
            errors
                .iter_mut()
                .zip(series::sample(series, 2 * intervals))
                .for_each(|(error, value)| *error -= value);
        }
        // Rounding moves an eigenvalue by about ε, and the slope of Tⱼ is up to j².
        let slope = |series: &Vec<f64>| {
            series.iter().enumerate().map(|(j, c)| c.abs() * (1 + j * j) as f64).sum::<f64>()
        };
        let rounding = f64::EPSILON / 2.0 * bands.iter().map(slope).fold(0.0, f64::max);
        Ok(Approximation { bands, bound: self.reach, error: largest(&errors).max(rounding) / size })
    }
}

fn largest(bands: &[Vec<f64>]) -> f64 {
    bands.iter().flatten().fold(0.0, |most, value| value.abs().max(most))
}

/// 2L/`bound` − I, for L in its random-walk form M⁻¹(D − A), which is M^-½ (the Hermitian form) M^½.
pub(super) fn stencil<T: Scalar>(laplacian: &LaplacianMatrix<T>, bound: f64) -> Stencil<'_, T> {
    let (diagonal, mass) = (laplacian.diagonal(), laplacian.mass());
    Stencil::new(laplacian.edges(), |i| [2.0 * diagonal[i] / bound - 1.0, -2.0 / bound / mass[i]])
}

impl Approximation {
    pub fn degree(&self) -> usize {
        self.bands[0].len() - 1
    }

    pub fn gains(&self, lambda: f64) -> Option<Vec<f64>> {
        let x = Some(2.0 * lambda / self.bound - 1.0).filter(|x| x.abs() <= 1.0)?;
        Some(self.bands.iter().map(|series| series::value(series, x)).collect())
    }

    /// Each signal through each band or, if `dual`, each group of bands into one signal.
    pub fn apply<T: Scalar>(
        &self,
        laplacian: &LaplacianMatrix<T>,
        x: MatRef<'_, T>,
        dual: bool,
        resources: &Resources,
    ) -> Result<Mat<T>> {
        let (n, bands) = (x.nrows(), self.bands.len());
        let (signals, columns) =
            if dual { (x.ncols() / bands, x.ncols() / bands) } else { (x.ncols(), x.ncols() * bands) };
        // A bank's sums are as large as its output, so it takes fewer signals at a time.
        let panel = PANEL.min((4 * signals / (bands + 2)).max(1)).min(signals).max(1);
        let bytes = n as f64 * ((columns + (bands + 2) * panel) * size_of::<T>() + 24) as f64;
        resources.admit(
            bytes,
            &format!("filtering {signals} signals on {n} nodes"),
            "filter fewer at a time, with --signal-columns",
        )?;

        let stencil = stencil(laplacian, self.bound).tuned(self.degree() * signals.div_ceil(panel), panel);
        // In a band, a narrower panel takes more degrees on each trip, and leaves fewer new pages to be supplied.
        let panel = if stencil.is_banded() { panel.min(PANEL / 2) } else { panel };
        let normalized = laplacian.kind() == Laplacian::Normalized;
        let roots = tabulate(n, |i| if normalized { laplacian.mass()[i].sqrt() } else { 1.0 });
        let (inverse_roots, mut y, mut spares) =
            (tabulate(n, |i| roots[i].recip()), Mat::zeros(n, 0), Vec::new());
        for start in (0..signals).step_by(panel) {
            let width = panel.min(signals - start);
            let progress = |k: usize| {
                let _ = resources.report(
                    "filtering",
                    (start as f64 + (width * k) as f64 / self.degree().max(1) as f64) / signals as f64,
                );
            };
            let (results, stride) = if dual {
                let band = |band: usize| {
                    Block::from_fn(n, width, |i, j| {
                        x[(i, (start + j) * bands + band)].times(inverse_roots[i])
                    })
                };
                (vec![stencil.combine(&self.bands, (0..bands).map(band).collect(), &progress)], 1)
            } else {
                let mut block = Block::reused(&mut spares, n, width);
                block.load(x.subcols(start, width), &inverse_roots);
                (stencil.series(&self.bands, block, &mut spares, &progress), bands)
            };
            if start + width == signals {
                spares.clear();
            }
            if start == 0 {
                // Made only now, it may take over the memory that the recurrence has just given up.
                y = zeros(n, columns);
            }
            for (band, result) in results.iter().enumerate() {
                result
                    .store(y.get_mut(.., start * stride + band..), stride, |i, entry| entry.times(roots[i]));
            }
            spares.extend(results.into_iter().filter(|_| !dual));
        }
        Ok(y)
    }
}
