//! A response as a Chebyshev series: its coefficients, its degree, and the error that this leaves.
//!
//! The response is sampled at far more Chebyshev points than the degree, a cosine transform gives its series, and the
//! series is cut short. The error is then measured on twice as many points.

use super::response::Shape;
use super::series;
use super::target::{Direction, Target};
use crate::error::Result;

/// The highest degree. The rounding error grows with its square, and here may reach 1e-6.
pub(super) const MAX_DEGREE: usize = 100_000;
/// The fewest intervals between a response's samples, so that a narrow peak is not missed.
const MIN_INTERVALS: usize = 2048;
/// A user's function may have a peak anywhere, so it is checked on this many intervals. That takes about a millisecond.
pub(super) const FUNCTION_INTERVALS: usize = 1 << 15;
/// A series of a given degree is taken from this many times as many samples, so that aliasing does not reach it.
const OVERSAMPLING: usize = 4;

/// A Chebyshev series on 0…`bound` for each band.
#[derive(Clone, Debug)]
pub(super) struct Approximation {
    pub bands: Vec<Vec<f64>>,
    pub bound: f64,
    /// The largest error of a gain, over the largest gain if that is above 1.
    pub error: f64,
    /// The most that a gain changes as the eigenvalue's place in −1…1 does, in the same unit.
    slope: f64,
}

impl Approximation {
    /// The series itself, if the response is a polynomial.
    pub fn exact(target: &Target<'_>) -> Option<Self> {
        if target.direction == Direction::Synthesis {
            return None;
        }
        let (series, bound) = match &target.response.0 {
            Shape::Polynomial(alphas) => {
                (series::from_monomials(alphas, target.tight_bound), target.tight_bound)
            }
            Shape::Chebyshev(series) => (series.clone(), target.bound),
            _ => return None,
        };
        let size = series.iter().map(|c| c.abs()).sum::<f64>().max(1.0);
        Some(Self { slope: slope(&series) / size, bands: vec![series], bound, error: 0.0 })
    }

    /// A bound on the size of its gains, and at least 1.
    pub fn largest_gain(&self) -> f64 {
        self.bands.iter().map(|series| series.iter().map(|c| c.abs()).sum()).fold(1.0, f64::max)
    }

    /// The series of this degree, or of a lower one that is exact.
    pub fn of_degree(target: &Target<'_>, degree: usize) -> Result<Self> {
        if let Some(exact) = Self::exact(target).filter(|exact| exact.degree() <= degree) {
            return Ok(exact);
        }
        let intervals = (OVERSAMPLING * degree).next_power_of_two().max(MIN_INTERVALS);
        let mut samples = Samples::new(target, 2 * intervals)?;
        let bands = match target.response.passband() {
            Some((low, high)) => vec![series::damped_window(low, high, target.tight_bound, degree)],
            None => samples.on(intervals)?.into_iter().map(series::interpolate).collect(),
        };
        Self::truncated(&mut samples, bands, degree, intervals)
    }

    /// The series of the lowest degree whose omitted coefficients add up to no more than `tolerance`, if there is one.
    pub fn within(target: &Target<'_>, tolerance: f64) -> Result<Option<Self>> {
        let mut intervals = MIN_INTERVALS;
        let mut samples = Samples::new(target, 2 * intervals)?;
        while intervals <= OVERSAMPLING * MAX_DEGREE {
            let gains = samples.on(intervals)?;
            let size = largest(&gains).max(1.0);
            let bands: Vec<_> = gains.into_iter().map(series::interpolate).collect();
            let omitted =
                bands.iter().map(|series| negligible_tail(series, tolerance, size)).min().unwrap_or(0);
            let degree = intervals.saturating_sub(omitted);
            // Only a series that has died down by half of its length is known to be resolved by the samples.
            if degree <= MAX_DEGREE.min(intervals / 2) {
                let approximation = Self::truncated(&mut samples, bands, degree, intervals)?;
                if approximation.error <= tolerance {
                    return Ok(Some(approximation));
                }
            }
            intervals *= 2;
        }
        Ok(None)
    }

    /// Cuts the series at the `degree`, and compares them with the response on at least twice the `intervals` of the fit.
    fn truncated(
        samples: &mut Samples<'_>,
        mut bands: Vec<Vec<f64>>,
        degree: usize,
        intervals: usize,
    ) -> Result<Self> {
        let checked = samples.intervals.max(2 * intervals);
        let mut errors = samples.on(checked)?;
        let size = largest(&errors).max(1.0);
        for (errors, series) in errors.iter_mut().zip(&mut bands) {
            series.truncate(degree + 1);
            for (error, value) in errors.iter_mut().zip(series::sample(series, checked)) {
                *error -= value;
            }
        }
        let steepest = bands.iter().map(|series| slope(series)).fold(0.0, f64::max);
        // Rounding moves an eigenvalue by about ε/2.
        let error = largest(&errors).max(f64::EPSILON / 2.0 * steepest) / size;
        Ok(Self { bands, bound: samples.target.tight_bound, error, slope: steepest / size })
    }

    pub fn degree(&self) -> usize {
        self.bands[0].len() - 1
    }

    /// The error if the recurrence runs on numbers of this `precision`.
    pub fn error_in(&self, precision: f64) -> f64 {
        if precision > f64::EPSILON { self.error.max(precision / 2.0 * self.slope) } else { self.error }
    }

    /// Each band's value at an eigenvalue within the series' interval.
    pub fn gains(&self, eigenvalue: f64) -> Option<Vec<f64>> {
        let x = 2.0 * eigenvalue / self.bound - 1.0;
        (x.abs() <= 1.0).then(|| self.bands.iter().map(|series| series::value(series, x)).collect())
    }
}

/// Each band's gains at the Chebyshev points. Those for a power of two of intervals are among those for the next, so the
/// finest so far serve for all.
struct Samples<'a> {
    target: &'a Target<'a>,
    intervals: usize,
    bands: Vec<Vec<f64>>,
}

impl<'a> Samples<'a> {
    fn new(target: &'a Target<'a>, intervals: usize) -> Result<Self> {
        let intervals =
            if target.response.is_function() { intervals.max(FUNCTION_INTERVALS) } else { intervals };
        let bands = target.gains(&Vec::from_iter(series::nodes(intervals, target.tight_bound)))?;
        Ok(Self { target, intervals, bands })
    }

    fn on(&mut self, intervals: usize) -> Result<Vec<Vec<f64>>> {
        if intervals > self.intervals {
            *self = Self::new(self.target, intervals)?;
        }
        Ok(self
            .bands
            .iter()
            .map(|gains| gains.iter().step_by(self.intervals / intervals).copied().collect())
            .collect())
    }
}

/// How many of the last coefficients add up to no more than `tolerance` times the response's `size`.
fn negligible_tail(series: &[f64], tolerance: f64, size: f64) -> usize {
    let mut sum = 0.0;
    for (count, coefficient) in series.iter().rev().enumerate() {
        // Rounding leaves a floor of noise in the coefficients, which is no part of the function.
        if coefficient.abs() > f64::EPSILON * size {
            sum += coefficient.abs();
        }
        if sum > tolerance * size {
            return count;
        }
    }
    series.len()
}

/// A bound on the series' value and slope together. The slope of Tⱼ is up to j².
fn slope(series: &[f64]) -> f64 {
    series.iter().enumerate().map(|(j, c)| c.abs() * (1 + j * j) as f64).sum()
}

fn largest(bands: &[Vec<f64>]) -> f64 {
    bands.iter().flatten().fold(0.0, |most, value| value.abs().max(most))
}
