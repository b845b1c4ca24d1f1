//! Chooses the penalty's weights from the data.
//!
//! Some readings are hidden, and the weights w minimise the squared error E at them. With y = (M + P)⁻¹Mx and the
//! errors r, one more solve gives the adjoint a = (M + P)⁻¹r, and with it all of the gradient: ∂E/∂wₖ = −2aᵀPₖy.
//!
//! If the noise σ is known, the weights keep their proportions, and their sum τ minimises Stein's unbiased estimate
//! of the error at the readings.

use std::array::from_fn;

use super::descent::{MAX_EVALUATIONS, Point, minimize};
use super::penalty::{Penalty, Weights};
use super::system::{Accuracy, System};
use super::{MIN_STRENGTH, as_shown, with_strength};
use crate::analysis::denoise::gaps::Gaps;
use crate::analysis::denoise::series::{Series, mean, or_zero};
use crate::error::Result;
use crate::graph::LaplacianMatrix;
use crate::hash;
use crate::linalg::dot;
use crate::resources::Resources;

/// Where the search starts: changes matter far more than levels, and readings far more than either.
const FIRST_WEIGHTS: Weights = [0.003, 0.003, 0.003, 0.1, 0.1, 0.1];
/// The standard deviation of a weight's logarithm about its start, as a prior. It holds the weights in place when
/// there are only a few readings to go by, and is negligible otherwise.
const PRIOR_DEVIATION: f64 = 3.0;
/// The range of a weight. Below it a term has no effect, and above it the term is as good as a constraint.
const MIN_WEIGHT: f64 = 1e-8;
const MAX_WEIGHT: f64 = 1e3;
/// The share of the readings that is hidden in gaps like the data's own. A judgement: more would make the trial
/// much harder than the real task.
const SHARE_IN_GAPS: f64 = 0.12;
/// The share that is hidden one by one. Long gaps alone say little about how noisy a reading is.
const SHARE_ALONE: f64 = 0.04;
/// The weights are chosen on consecutive time steps with about this many values in all, but on no fewer steps than
/// this. Judgements, which bound the time of the search.
const SAMPLE_VALUES: usize = 500_000;
const MIN_SAMPLE_STEPS: usize = 48;
/// Errors are only compared, so they need few digits, and a gradient needs fewer still. A solve that is cut short
/// shows as a larger error, which steers the search away from it.
const TRIAL: Accuracy = Accuracy { tolerance: 1e-5, max_steps: 500 };
const ADJOINT: Accuracy = Accuracy { tolerance: 1e-3, max_steps: 500 };
/// The factors by which the strength for a known noise is sought, coarse to fine, and how often each may be applied.
const STRENGTH_FACTORS: [f64; 3] = [10.0, 3.0, 1.5];
const MAX_MOVES: usize = 6;
/// About how many random signs estimate a trace, which makes it good to a percent, and the most vectors for them.
const PROBE_ENTRIES: usize = 20_000;
const MAX_PROBES: usize = 32;

/// What weights are chosen from.
pub(super) struct Validation<'a> {
    laplacian: &'a LaplacianMatrix,
    /// The time steps that are used.
    sample: Series,
    /// The gaps of all time steps.
    gaps: Gaps,
    seed: u64,
    resources: &'a Resources,
}

/// The weights that filled the hidden readings best.
pub(super) struct Validated {
    pub weights: Weights,
    /// How many readings were hidden.
    pub count: usize,
    /// The root mean square error at them, and that of linear interpolation.
    pub error: f64,
    pub interpolation: f64,
}

impl<'a> Validation<'a> {
    pub fn new(
        laplacian: &'a LaplacianMatrix,
        readings: &Series,
        seed: u64,
        resources: &'a Resources,
    ) -> Self {
        let gaps = Gaps::of(laplacian.nodes(), readings);
        Self { laplacian, sample: fullest_window(readings), gaps, seed, resources }
    }

    /// Hides readings, and finds the weights that fill them best.
    pub fn choose_weights(&self) -> Result<Validated> {
        let shown = self.with_readings_hidden();
        let count = self.sample.reading_count() - shown.reading_count();
        let penalty = Penalty::new(self.laplacian.edges(), &shown);
        let mut filled = shown.interpolated();
        let interpolation = self.errors(&shown, &filled);
        filled.values.iter_mut().for_each(|value| *value = or_zero(*value));

        let start = FIRST_WEIGHTS.map(f64::ln);
        let prior = 1.0 / (count.max(1) as f64 * PRIOR_DEVIATION.powi(2));
        let offsets = |position: &Weights| -> Weights { from_fn(|k| position[k] - start[k]) };
        let prior_cost = |position: &Weights| prior * offsets(position).iter().map(|x| x * x).sum::<f64>();
        let mut evaluations = 0;
        let best = minimize(start, |position| {
            evaluations += 1;
            self.resources.report("choosing the strengths", evaluations as f64 / MAX_EVALUATIONS as f64)?;
            let position = position.map(|x| x.clamp(MIN_WEIGHT.ln(), MAX_WEIGHT.ln()));
            let point = self.log_error(&penalty, position, &shown, &mut filled)?;
            let gradient = from_fn(|k| point.gradient[k] + 2.0 * prior * offsets(&position)[k]);
            Ok(Point { position, value: point.value + prior_cost(&position), gradient })
        })?;

        let rms = |squares: f64| (squares / count.max(1) as f64).sqrt();
        Ok(Validated {
            weights: best.position.map(f64::exp),
            count,
            error: rms((best.value - prior_cost(&best.position)).exp()),
            interpolation: rms(dot(&interpolation.values, &interpolation.values)),
        })
    }

    fn with_readings_hidden(&self) -> Series {
        let count = |share: f64| (share * self.sample.reading_count() as f64).ceil() as usize;
        let mut shown = self.sample.clone();
        self.gaps.hide(&mut shown, count(SHARE_IN_GAPS), hash::pair(self.seed, hash::text("gaps")));
        self.gaps.single().hide(&mut shown, count(SHARE_ALONE), hash::pair(self.seed, hash::text("alone")));
        shown
    }

    /// The errors of `filled` at the hidden readings, and 0 elsewhere.
    fn errors(&self, shown: &Series, filled: &Series) -> Series {
        Series::from_fn(shown.sensors(), shown.steps, |i, t| {
            if shown.row(i)[t].is_nan() { or_zero(filled.row(i)[t] - self.sample.row(i)[t]) } else { 0.0 }
        })
    }

    /// ln E and its gradient, by the logarithms of the weights. `filled` is the last solution, as a first guess.
    fn log_error(
        &self,
        penalty: &Penalty,
        position: Weights,
        shown: &Series,
        filled: &mut Series,
    ) -> Result<Point> {
        let weights = position.map(f64::exp);
        let system = System::new(penalty, weights, shown, self.resources);
        system.solve(shown, filled, TRIAL)?;
        let errors = self.errors(shown, filled);
        let squares = dot(&errors.values, &errors.values).max(f64::MIN_POSITIVE);
        let mut adjoint = Series::from_fn(shown.sensors(), shown.steps, |_, _| 0.0);
        system.solve(&errors, &mut adjoint, ADJOINT)?;
        let forms = penalty.forms(&adjoint, filled);
        Ok(Point {
            position,
            value: squares.ln(),
            gradient: from_fn(|k| -2.0 * weights[k] * forms[k] / squares),
        })
    }

    /// The strength for readings with this `noise`, and all that were tried with their estimated errors.
    pub fn choose_strength(&self, weights: &Weights, noise: f64) -> Result<(f64, Vec<[f64; 2]>)> {
        let penalty = Penalty::new(self.laplacian.edges(), &self.sample);
        let mut tried: Vec<[f64; 2]> = Vec::new();
        let mut risk_at = |strength: f64| -> Result<f64> {
            if let Some([_, risk]) = tried.iter().find(|trial| trial[0] == strength) {
                return Ok(*risk);
            }
            let risk = self.stein_risk(&penalty, with_strength(weights, strength), noise)?;
            tried.push([strength, risk]);
            Ok(risk)
        };
        let mut best = as_shown(weights.iter().sum());
        for factor in STRENGTH_FACTORS.into_iter().flat_map(|factor| [factor, factor.recip()]) {
            for _ in 0..MAX_MOVES {
                let next = as_shown((best * factor).clamp(MIN_STRENGTH, MAX_WEIGHT));
                if risk_at(next)? >= risk_at(best)? {
                    break;
                }
                best = next;
            }
        }
        tried.sort_by(|a, b| a[0].total_cmp(&b[0]));
        Ok((best, tried.into_iter().map(|[strength, risk]| [strength, risk.max(0.0).sqrt()]).collect()))
    }

    /// The mean over the readings of (x − y)² − 2σ²(I − H)ᵢᵢ + σ², where y = Hx. Random signs estimate the trace.
    fn stein_risk(&self, penalty: &Penalty, weights: Weights, noise: f64) -> Result<f64> {
        let system = System::new(penalty, weights, &self.sample, self.resources);
        let residuals = |x: &Series| -> Result<Vec<f64>> {
            let mut y = Series::from_fn(x.sensors(), x.steps, |i, t| or_zero(x.row(i)[t]));
            system.solve(x, &mut y, TRIAL)?;
            Ok(x.values.iter().zip(&y.values).map(|(x, y)| x - y).collect())
        };
        let probes = PROBE_ENTRIES.div_ceil(self.sample.values.len()).min(MAX_PROBES);
        let mut trace = 0.0;
        for probe in 0..probes {
            let signs = self.random_signs(hash::pair(self.seed, probe as u64));
            trace += mean(residuals(&signs)?.iter().zip(&signs.values).map(|(r, z)| r * z)) / probes as f64;
        }
        let squared_residual = mean(residuals(&self.sample)?.iter().map(|r| r * r));
        Ok(squared_residual + noise * noise * (1.0 - 2.0 * trace))
    }

    /// ±1 in place of each reading. A sensor's signs follow from its name, so the order of the nodes does not matter.
    fn random_signs(&self, stream: u64) -> Series {
        let names: Vec<u64> = self.laplacian.nodes().iter().map(hash::text).collect();
        Series::from_fn(names.len(), self.sample.steps, |i, t| {
            if self.sample.row(i)[t].is_nan() {
                f64::NAN
            } else {
                hash::noise(stream, names[i] as usize, t).signum()
            }
        })
    }
}

/// The consecutive time steps, as many as the sample may have, that hold the most readings.
fn fullest_window(readings: &Series) -> Series {
    let steps = (SAMPLE_VALUES / readings.sensors()).max(MIN_SAMPLE_STEPS).min(readings.steps);
    let mut before = vec![0];
    for t in 0..readings.steps {
        before.push(before[t] + readings.rows().filter(|row| !row[t].is_nan()).count());
    }
    let start = (0..=readings.steps - steps).max_by_key(|&t| before[t + steps] - before[t]).unwrap_or(0);
    Series::from_fn(readings.sensors(), steps, |i, t| readings.row(i)[start + t])
}
