//! Finds stretches in which a sensor repeats one value.
//!
//! Readings are rounded, so sound sensors repeat themselves too. If a value is followed by itself with the chance p,
//! then k repeats have the evidence −2k·ln p. A repeat counts by the share of the neighbours that changed meanwhile,
//! so a dry week is no fault of a rain gauge.

use std::ops::Range;

use super::robust::median;
use crate::analysis::denoise::series::{Series, mean, times_of_readings};

/// A sensor's chance of repeating is drawn towards the network's, which counts as this many runs. A judgement.
const PRIOR_RUNS: f64 = 10.0;

/// Consecutive readings with the same value.
pub(super) struct Run {
    pub times: Range<usize>,
    pub evidence: f64,
}

/// The chance that a value which has come twice comes a third time, drawn towards `prior` by a number of `runs`.
/// Each run counts once, however long, so a stuck sensor does not excuse itself.
fn chance_of_repeating(row: &[f64], prior: f64, runs: f64) -> f64 {
    (runs_longer_than(row, 2) + prior * runs) / (runs_longer_than(row, 1) + runs)
}

/// The chance of repeating at a typical sensor. With few repeats to go by, it is near the chance of a first one.
pub(super) fn typical_chance(readings: &Series) -> f64 {
    let chance_at = |row: &[f64]| {
        // Laplace's rule of succession.
        let first = (runs_longer_than(row, 1) + 1.0) / (runs_longer_than(row, 0) + 2.0);
        chance_of_repeating(row, first, PRIOR_RUNS)
    };
    median(readings.rows().map(chance_at))
}

/// The number of runs of more than `length` equal readings.
fn runs_longer_than(row: &[f64], length: usize) -> f64 {
    let readings: Vec<f64> = row.iter().copied().filter(|x| !x.is_nan()).collect();
    readings.chunk_by(|a, b| a == b).filter(|run| run.len() > length).count() as f64
}

/// The runs of equal readings at one `sensor`.
pub(super) fn runs(readings: &Series, sensor: usize, neighbors: &[(usize, f64)], typical: f64) -> Vec<Run> {
    let row = readings.row(sensor);
    let evidence_of_repeat = -2.0 * chance_of_repeating(row, typical, PRIOR_RUNS).ln();
    let share_that_changed = |pair: &[usize]| {
        let changes = neighbors.iter().map(|&(j, _)| readings.row(j)[pair[1]] - readings.row(j)[pair[0]]);
        let share = mean(changes.filter(|change| !change.is_nan()).map(|change| f64::from(change != 0.0)));
        if share.is_nan() { 1.0 } else { share }
    };
    let run = |times: &[usize]| Run {
        times: times[0]..times[times.len() - 1] + 1,
        evidence: evidence_of_repeat * times.windows(2).map(share_that_changed).sum::<f64>(),
    };
    // The chance is that of a further repeat, so a mere pair is no run.
    times_of_readings(row)
        .chunk_by(|&s, &t| row[s] == row[t])
        .filter(|times| times.len() > 2)
        .map(run)
        .collect()
}
