//! How unexpected each reading is, in standard deviations.
//!
//! For signals in no order, it is the distance from the neighbours' mean, over the usual such distance. For time series:
//!
//! 1. Predict each sensor from its neighbours, which leaves residuals (`neighbors`).
//! 2. Weigh the evidence that a reading or a stretch is shifted (`shifts`), or that the sensor is stuck (`stuck`).
//!    A reading's score is the root of the evidence against it, or against its stretch.
//! 3. A fault spoils the predictions of the neighbours too. So do it all again, without predicting from the suspects.

mod neighbors;
mod robust;
mod shifts;
mod stuck;
mod suspect;

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use robust::{median, spread};
use shifts::{Innovations, persistence};
use suspect::MIN_SCORE;
pub use suspect::Suspect;

use super::series::{Series, or_zero};
use crate::error::Result;
use crate::graph::LaplacianMatrix;
use crate::linalg::{SparseMatrix, power_of_two};
use crate::note::Note;

/// A node needs this many readings to have a centre and a spread of its own. The spread is then good to a quarter.
const MIN_READINGS: usize = 20;
/// Columns behave like times if a typical node's values are this strongly correlated from one to the next. Among
/// `MIN_READINGS` unrelated columns, that is over three standard deviations.
const MIN_PERSISTENCE: f64 = 0.7;
/// No sensor counts as more precise than this share of the typical one's residuals, or a constant one would have
/// no spread at all. A judgement.
const MIN_SHARE_OF_TYPICAL_SPREAD: f64 = 0.1;
/// The least spread, beside the largest reading. Below it, residuals are rounding errors.
const MIN_RELATIVE_SPREAD: f64 = 1e-9;
/// When the neighbours are restless too, as when a front passes, a sensor's innovations are judged more mildly. Each
/// neighbour's square counts up to this, and this many calm neighbours are added. Judgements.
const MAX_SQUARE: f64 = 9.0;
const CALM_NEIGHBORS: f64 = 2.0;
/// A stretch is another view of a fault that is already known if more than one in this many of its steps are.
const OVERLAP_PART: usize = 4;

/// Fills the gaps in signals whose columns are times.
pub(super) type Fill<'a> = &'a dyn Fn(MatRef<'_, f64>) -> Result<Mat<f64>>;

/// The scores of all readings.
pub(super) struct Scores {
    values: Series,
    /// By descending score.
    pub suspects: Vec<Suspect>,
    /// The readings less their predictions.
    residuals: Series,
}

/// One sensor's scores, and its suspects.
type SensorScores = (Vec<f64>, Vec<Suspect>);

/// Whether the columns of the `signals` follow each other as the values of a time series do.
pub(super) fn behave_like_times(signals: MatRef<'_, f64>) -> bool {
    let persistence_of = |row: &[f64]| {
        let centre = median(row.iter().copied());
        if centre.is_nan() {
            f64::NAN
        } else {
            persistence(&row.iter().map(|x| x - centre).collect::<Vec<_>>())
        }
    };
    signals.ncols() >= MIN_READINGS
        && median(Series::of(signals).rows().map(persistence_of)) >= MIN_PERSISTENCE
}

impl Scores {
    /// Scores each reading against its neighbours in the same signal.
    pub fn of_signals(edges: &SparseMatrix, signals: MatRef<'_, f64>) -> Self {
        let readings = Series::of(signals);
        let first = Self::against_means(edges, &readings, &readings);
        match first.without_culprits(edges, &readings) {
            Some(trusted) => Self::against_means(edges, &readings, &trusted),
            None => first,
        }
    }

    /// Scores readings and stretches of readings, in signals whose columns are times.
    pub fn of_time_series(edges: &SparseMatrix, signals: MatRef<'_, f64>, fill: Fill<'_>) -> Result<Self> {
        // A sensor needs a history to be judged by.
        if signals.ncols() < MIN_READINGS {
            return Ok(Self::of_signals(edges, signals));
        }
        let readings = Series::of(signals);
        let filled = |series: &Series| -> Result<Series> {
            let is_complete = series.reading_count() == series.values.len();
            Ok(if is_complete {
                series.clone()
            } else {
                Series::of(fill(series.to_mat().as_ref())?.as_ref())
            })
        };
        let first = Self::in_time(edges, &readings, &readings, &filled(&readings)?);
        Ok(match first.without_culprits(edges, &readings) {
            Some(trusted) => Self::in_time(edges, &readings, &trusted, &filled(&trusted)?),
            None => first,
        })
    }

    pub fn to_mat(&self) -> Mat<f64> {
        self.values.to_mat()
    }

    /// Names the most suspect stretches and sensors.
    pub fn notes(&self, laplacian: &LaplacianMatrix, signal_names: &[String]) -> Vec<Note> {
        suspect::notes(laplacian.nodes(), signal_names, &self.values, &self.suspects)
    }

    fn new(sensors: Vec<SensorScores>, residuals: Series) -> Self {
        let mut values = Vec::with_capacity(residuals.values.len());
        let mut suspects = Vec::new();
        for (scores, found) in sensors {
            values.extend(scores);
            suspects.extend(found);
        }
        suspects.sort_by(|a, b| b.score.total_cmp(&a.score));
        Self { values: Series { steps: residuals.steps, values }, suspects, residuals }
    }

    /// Scores the `readings` against the means of the `trusted` ones. Each signal has its own spread, since it may
    /// have its own unit.
    fn against_means(edges: &SparseMatrix, readings: &Series, trusted: &Series) -> Self {
        let residuals = neighbors::residuals_from_means(edges, readings, trusted);
        let spread_of = |t: usize| {
            let min_spread = MIN_RELATIVE_SPREAD * unit_of(readings.rows().map(|row| row[t]));
            spread(residuals.rows().map(|row| row[t])).max(min_spread)
        };
        let spreads: Vec<f64> = (0..readings.steps).map(spread_of).collect();
        let scores_at = |node: usize| {
            let row = residuals.row(node);
            let relative: Vec<f64> = row.iter().zip(&spreads).map(|(r, spread)| r / spread).collect();
            let (centre, deviation) = own_centre_and_spread(&relative);
            let scores: Vec<f64> = relative.iter().map(|r| (r - centre).abs() / deviation).collect();
            let suspect = |t: usize| {
                let offset = row[t] - centre * spreads[t];
                Suspect { node, columns: t..t + 1, score: scores[t], offset, is_stuck: false }
            };
            let suspects = (0..row.len()).filter(|&t| scores[t] >= MIN_SCORE).map(suspect).collect();
            (scores, suspects)
        };
        Self::new((0..readings.sensors()).into_par_iter().map(scores_at).collect(), residuals)
    }

    /// Scores the `readings` against predictions from the `trusted` ones, which are `filled`.
    fn in_time(edges: &SparseMatrix, readings: &Series, trusted: &Series, filled: &Series) -> Self {
        let unit = unit_of(readings.values.iter().copied());
        let scaled = |x: &Series| Series::from_fn(x.sensors(), x.steps, |i, t| x.row(i)[t] / unit);
        let residuals =
            neighbors::residuals_from_regression(edges, &scaled(readings), trusted, &scaled(filled));
        let innovations = innovations_of(edges, &residuals, trusted);
        let typical_chance = stuck::typical_chance(readings);
        let scores_at = |sensor: usize| {
            let runs = stuck::runs(readings, sensor, &neighbors::closest(edges, sensor), typical_chance);
            let (scores, mut suspects) = weigh(sensor, residuals.row(sensor), &innovations[sensor], runs);
            suspects.iter_mut().for_each(|suspect| suspect.offset *= unit);
            (scores, suspects)
        };
        Self::new((0..readings.sensors()).into_par_iter().map(scores_at).collect(), residuals)
    }

    /// The `readings` without the suspect ones that lie further off than any suspect neighbour, if there are such
    /// and others are left.
    fn without_culprits(&self, edges: &SparseMatrix, readings: &Series) -> Option<Series> {
        let is_suspect = |i: usize, t: usize| self.values.row(i)[t] >= MIN_SCORE;
        let distance = |i: usize, t: usize| self.residuals.row(i)[t].abs();
        let trusted = Series::from_fn(readings.sensors(), readings.steps, |i, t| {
            let is_culprit = is_suspect(i, t)
                && edges.row(i).all(|(j, _)| !is_suspect(j, t) || distance(j, t) < distance(i, t));
            if is_culprit { f64::NAN } else { readings.row(i)[t] }
        });
        (1..readings.reading_count()).contains(&trusted.reading_count()).then_some(trusted)
    }
}

/// A power of two near the typical size of the `values` that are not 0.
fn unit_of(values: impl Iterator<Item = f64>) -> f64 {
    power_of_two(or_zero(median(values.filter(|&x| x != 0.0).map(f64::abs))))
}

/// The centre and the spread of one node's standardized residuals. With few of them they are everybody's, 0 and 1.
fn own_centre_and_spread(residuals: &[f64]) -> (f64, f64) {
    let count = residuals.iter().filter(|r| !r.is_nan()).count();
    if count < MIN_READINGS {
        return (0.0, 1.0);
    }
    let centre = median(residuals.iter().copied());
    let own = spread(residuals.iter().map(|r| r - centre));
    // Everybody's variance counts as `MIN_READINGS` more readings.
    let share = count as f64 / (count + MIN_READINGS) as f64;
    (centre, (share * own * own + 1.0 - share).sqrt())
}

/// Each sensor's innovations, with a wider spread at the times when its neighbours' are large.
fn innovations_of(edges: &SparseMatrix, residuals: &Series, trusted: &Series) -> Vec<Innovations> {
    let typical = median(residuals.rows().map(|row| spread(row.iter().copied())));
    let fit = |(i, row): (usize, &[f64])| {
        let sound: Vec<f64> =
            row.iter().zip(trusted.row(i)).map(|(&r, x)| if x.is_nan() { f64::NAN } else { r }).collect();
        let has_history = row.iter().filter(|r| !r.is_nan()).count() >= MIN_READINGS;
        let share = if has_history { MIN_SHARE_OF_TYPICAL_SPREAD } else { 1.0 };
        Innovations::new(row, &sound, (share * typical).max(MIN_RELATIVE_SPREAD))
    };
    let mut innovations: Vec<Innovations> =
        residuals.values.par_chunks(residuals.steps).enumerate().map(fit).collect();

    let mut squares = Series::from_fn(residuals.sensors(), residuals.steps, |_, _| 1.0);
    for (row, sensor) in squares.values.chunks_mut(residuals.steps).zip(&innovations) {
        for (t, innovation) in sensor.standardized() {
            row[t] = innovation.powi(2).min(MAX_SQUARE);
        }
    }
    innovations.par_iter_mut().enumerate().for_each(|(i, sensor)| {
        let neighbors = neighbors::closest(edges, i);
        sensor.widen(|t| {
            let sum: f64 = neighbors.iter().map(|&(j, _)| squares.row(j)[t]).sum();
            ((sum + CALM_NEIGHBORS) / (neighbors.len() as f64 + CALM_NEIGHBORS)).max(1.0).sqrt()
        });
    });
    innovations
}

/// Gives each reading of one sensor the score of the strongest fault that it is part of.
fn weigh(node: usize, residuals: &[f64], innovations: &Innovations, runs: Vec<stuck::Run>) -> SensorScores {
    let fault = |columns: Range<usize>, evidence: f64, is_stuck: bool| {
        let offset = median(residuals[columns.clone()].iter().copied());
        Suspect { node, columns, score: evidence.max(0.0).sqrt(), offset, is_stuck }
    };
    let mut scores = vec![f64::NAN; residuals.len()];
    let mut faults = Vec::new();
    for (t, evidence) in innovations.single_readings() {
        scores[t] = evidence.sqrt();
        if scores[t] >= MIN_SCORE {
            faults.push(fault(t..t + 1, evidence, false));
        }
    }
    let shifts = innovations.shifts();
    faults.extend(shifts.iter().map(|shift| fault(shift.times.clone(), shift.evidence, false)));
    for run in runs {
        // A stuck sensor also strays from its neighbours, which is further evidence of the same fault.
        let within = |shift: &&shifts::Shift| {
            let shared = shift.times.start.max(run.times.start)..shift.times.end.min(run.times.end);
            2 * shared.len() > shift.times.len()
        };
        let surprise = innovations.surprise(&run.times).max(0.0);
        let straying = || shifts.iter().filter(within).map(|shift| shift.evidence).fold(surprise, f64::max);
        let is_stuck = run.evidence.sqrt() >= MIN_SCORE;
        faults.push(fault(
            run.times.clone(),
            run.evidence + if is_stuck { straying() } else { 0.0 },
            is_stuck,
        ));
    }

    let mut faults = distinct(faults, residuals.len());
    for fault in &faults {
        for score in scores[fault.columns.clone()].iter_mut().filter(|score| !score.is_nan()) {
            *score = score.max(fault.score);
        }
    }
    faults.retain(|fault| fault.score >= MIN_SCORE);
    (scores, faults)
}

/// The `faults` of one sensor, without those that mostly repeat a stronger one. A stuck stretch always stays.
fn distinct(mut faults: Vec<Suspect>, steps: usize) -> Vec<Suspect> {
    faults.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut is_known = vec![false; steps];
    faults.retain(|fault| {
        let stretch = &mut is_known[fault.columns.clone()];
        let known = stretch.iter().filter(|&&is_known| is_known).count();
        let is_new = fault.is_stuck || known * OVERLAP_PART <= stretch.len();
        if is_new {
            stretch.fill(true);
        }
        is_new
    });
    faults
}
