//! Smoothing over the graph and time together: the y that minimises Σ (y − x)² + yᵀPy, for the P of `penalty`.
//!
//! 1. Take each sensor's usual level off its readings, so that a hilltop is not pulled towards the valley.
//! 2. Choose P's weights by hiding readings (`validation`, `descent`). Their sum is the strength τ.
//! 3. Solve (`system`), and put the levels back.

mod descent;
mod penalty;
mod system;
mod validation;

use faer::{Mat, MatRef};

use penalty::{Penalty, Weights};
use system::{Accuracy, System};
use validation::{Validated, Validation};

use super::STRENGTH;
use super::options::{DenoiseOptions, Denoised};
use super::series::{Series, mean, or_zero};
use super::smoother::Smoother;
use crate::error::{Error, Result, counted, quoted};
use crate::graph::LaplacianMatrix;
use crate::linalg::{finite, power_of_two};
use crate::note::{Note, rounded};
use crate::resources::Resources;

/// The accuracy of the result, which is far beyond that of any sensor.
const FINAL: Accuracy = Accuracy { tolerance: 1e-10, max_steps: 50_000 };
/// The least strength. A gap needs some penalty to have an equation, and this much leaves the readings as they are.
const MIN_STRENGTH: f64 = 1e-10;
/// How often the sensors' levels and the network's common course are fitted in turn. Each round shrinks the error
/// by about the share of the gaps.
const LEVEL_ROUNDS: usize = 10;
/// The tolerance to which the level of a silent sensor is filled in from its neighbours'.
const LEVEL_TOLERANCE: f64 = 1e-12;

/// Readings as (x − the sensor's level) / unit.
struct Anomalies {
    series: Series,
    levels: Vec<f64>,
    /// A power of two near the largest distance from a level.
    unit: f64,
}

/// Denoises signals that have been checked, and whose columns are consecutive times.
pub(super) fn smooth_and_fill(
    laplacian: &LaplacianMatrix,
    signals: MatRef<'_, f64>,
    options: &DenoiseOptions,
) -> Result<Denoised> {
    let mut notes = Vec::new();
    let anomalies = Anomalies::new(laplacian, signals, &options.resources, &mut notes)?;
    let validation = Validation::new(laplacian, &anomalies.series, options.seed, &options.resources);
    let validated = validation.choose_weights()?;
    notes.extend(note_on_validation(&validated, anomalies.unit));

    let best_for_gaps = as_shown(validated.weights.iter().sum());
    let (strength, mut tried) = match (options.strength, options.noise) {
        (Some(strength), _) => (strength, Vec::new()),
        (None, Some(noise)) => validation.choose_strength(&validated.weights, noise / anomalies.unit)?,
        (None, None) => (best_for_gaps, Vec::new()),
    };
    for [_, error] in &mut tried {
        *error *= anomalies.unit;
    }
    if options.strength.is_none() {
        let how = if options.noise.is_some() { "for that noise" } else { "by hiding readings" };
        notes.push(Note::remark(format!("chose {} {how}", STRENGTH.set_to(strength))));
    }

    // A strength of 0 keeps the readings. The gaps are still filled best by allowing for their noise.
    let keeps_readings = strength == 0.0;
    let weights = with_strength(&validated.weights, if keeps_readings { best_for_gaps } else { strength });
    let smoothed = anomalies.smoothed(laplacian, weights, &options.resources)?;
    let values = finite(Mat::from_fn(signals.nrows(), signals.ncols(), |i, t| {
        let stays = keeps_readings && !signals[(i, t)].is_nan();
        if stays { signals[(i, t)] } else { smoothed.row(i)[t] * anomalies.unit + anomalies.levels[i] }
    }))?;
    if !keeps_readings {
        notes.push(anomalies.note_on_readings(&smoothed));
    }
    let gaps = smoothed.values.len() - anomalies.series.reading_count();
    if gaps > 0 {
        notes.push(Note::remark(format!("filled {}", counted(gaps, "missing value"))));
    }
    Ok(Denoised { values, strength, tried, holdout: None, scores: None, suspects: Vec::new(), notes })
}

impl Anomalies {
    fn new(
        laplacian: &LaplacianMatrix,
        signals: MatRef<'_, f64>,
        resources: &Resources,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let readings = Series::of(signals);
        let levels = with_silent_sensors(laplacian, usual_levels(&readings), resources, notes)?;
        let mut series = Series::from_fn(levels.len(), readings.steps, |i, t| readings.row(i)[t] - levels[i]);
        // `max` ignores the NaN of a gap.
        let largest = series.values.iter().fold(0.0, |largest, x| x.abs().max(largest));
        // Constant readings have no scale of their own.
        let unit = if largest > 0.0 { power_of_two(largest) } else { 1.0 };
        series.values.iter_mut().for_each(|value| *value /= unit);
        Ok(Self { series, levels, unit })
    }

    fn smoothed(
        &self,
        laplacian: &LaplacianMatrix,
        weights: Weights,
        resources: &Resources,
    ) -> Result<Series> {
        let penalty = Penalty::new(laplacian.edges(), &self.series);
        let system = System::new(&penalty, weights, &self.series, resources);
        let mut smoothed = Series::from_fn(self.levels.len(), self.series.steps, |_, _| 0.0);
        if !system.solve(&self.series, &mut smoothed, FINAL)? {
            return Err(Error::Numerical(format!("smoothing did not converge; choose a smaller {STRENGTH}")));
        }
        Ok(smoothed)
    }

    /// Says how far the measured values were moved.
    fn note_on_readings(&self, smoothed: &Series) -> Note {
        let squares = self.series.values.iter().zip(&smoothed.values).map(|(x, y)| (x - y).powi(2));
        Note::remark(format!(
            "smoothing moved the readings by {} (RMS); {} keeps them and only fills the gaps",
            rounded(mean(squares).sqrt() * self.unit),
            STRENGTH.set_to(0)
        ))
    }
}

/// The aᵢ of the least-squares fit xᵢₜ ≈ aᵢ + cₜ, or NaN for a sensor without readings. A plain mean would be too high
/// for a sensor that only worked in summer.
fn usual_levels(readings: &Series) -> Vec<f64> {
    let levels_given = |course: &[f64]| -> Vec<f64> {
        readings.rows().map(|row| mean(row.iter().zip(course).map(|(x, common)| x - common))).collect()
    };
    let mut levels = levels_given(&vec![0.0; readings.steps]);
    for _ in 0..LEVEL_ROUNDS {
        let common_at = |t: usize| mean(readings.rows().zip(&levels).map(|(row, level)| row[t] - level));
        let course: Vec<f64> = (0..readings.steps).map(common_at).collect();
        levels = levels_given(&course);
    }
    levels
}

/// Gives each sensor without readings the level that is smoothest on the graph, and warns that it is a guess.
fn with_silent_sensors(
    laplacian: &LaplacianMatrix,
    levels: Vec<f64>,
    resources: &Resources,
    notes: &mut Vec<Note>,
) -> Result<Vec<f64>> {
    let silent: Vec<usize> = (0..levels.len()).filter(|&i| levels[i].is_nan()).collect();
    let Some(&first) = silent.first() else { return Ok(levels) };
    notes.push(Note::warning(format!(
        "there is no reading at all for {}, such as {}; those values are guessed from the other nodes",
        counted(silent.len(), "node"),
        quoted(laplacian.nodes().name(first))
    )));
    let mut known: Vec<bool> = levels.iter().map(|level| !level.is_nan()).collect();
    for component in laplacian.graph().components() {
        // A component without any reading takes the mean level.
        if !component.iter().any(|&i| known[i]) {
            known[component[0]] = true;
        }
    }
    let centre = mean(levels.iter().copied());
    let offsets = Mat::from_fn(levels.len(), 1, |i, _| or_zero(levels[i] - centre));
    let filled =
        Smoother::new(laplacian, resources).smooth_checked(&known, 0.0, LEVEL_TOLERANCE, offsets)?.values;
    let level = |(i, &level): (usize, &f64)| if level.is_nan() { centre + filled[(i, 0)] } else { level };
    Ok(levels.iter().enumerate().map(level).collect())
}

/// Sets the validation's error beside that of interpolation, as a warning if it is no better.
fn note_on_validation(validated: &Validated, unit: f64) -> Option<Note> {
    // Either nothing could be hidden, or the readings are constant.
    if validated.interpolation == 0.0 {
        return None;
    }
    let figures = format!(
        "on the {} hidden to choose the strengths, the RMS error is {}, and {} for linear interpolation in time",
        counted(validated.count, "reading"),
        rounded(validated.error * unit),
        rounded(validated.interpolation * unit)
    );
    Some(if validated.error < validated.interpolation {
        Note::remark(figures)
    } else {
        Note::warning(format!("{figures}, so the graph does not help to fill these gaps"))
    })
}

/// The `weights` in the same proportions, with the sum `strength`.
fn with_strength(weights: &Weights, strength: f64) -> Weights {
    let sum: f64 = weights.iter().sum();
    weights.map(|weight| weight / sum * strength.max(MIN_STRENGTH))
}

/// A strength as a note shows it, so that a user who gives that strength repeats the result.
fn as_shown(strength: f64) -> f64 {
    rounded(strength).parse().unwrap_or(strength)
}
