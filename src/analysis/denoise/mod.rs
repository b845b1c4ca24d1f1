//! Tikhonov smoothing: the y that minimises Σ (yᵢ − xᵢ)² + τ·yᵀLy, where the sum leaves the gaps out.
//!
//! 1. Centre and scale the signals, and group those that have the same gaps (`groups`).
//! 2. Unless the strength τ is given, choose it on a sample of the signals (`strength`).
//! 3. Solve one linear system for each group (`smoother`), and undo the scaling.
//!
//! On request, a trial run with some values hidden measures how well gaps are filled (`holdout`).

mod groups;
mod holdout;
mod smoother;
mod strength;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use groups::{Group, Standardized};
pub use holdout::{Holdout, rms_error};
use smoother::Smoother;
use strength::Search;

use crate::error::{Error, Result, counted, quoted};
use crate::graph::LaplacianMatrix;
use crate::linalg::finite;
use crate::note::Note;
use crate::option::{OptionName, SIGNAL_COLUMNS, UNWEIGHTED};
use crate::resources::Resources;

const HOLDOUT: OptionName = OptionName("holdout");
const NOISE: OptionName = OptionName("noise");
const STRENGTH: OptionName = OptionName("strength");

/// The strength is chosen on evenly spaced signals with about this many values in all. A judgement, which bounds
/// the time of the search.
const SAMPLE_VALUES: usize = 500_000;
/// The relative tolerance of the final solve, a few digits short of double precision.
const SOLVE_TOLERANCE: f64 = 1e-12;
/// The largest τ‖L‖. There the term of the data in I + τL keeps only four of its sixteen digits.
const MAX_RELATIVE_STRENGTH: f64 = 1e12;
/// The largest share of the values that a trial run may hide. A judgement: some must be left to fill from.
const MAX_HOLDOUT: f64 = 0.95;
/// An estimate of the peak memory: five doubles for each value, and twenty for each node.
const BYTES_PER_VALUE: f64 = 40.0;
const BYTES_PER_NODE: f64 = 160.0;

/// How to denoise.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DenoiseOptions {
    /// τ. With 0, only the gaps are filled. By default one for all signals is chosen from the data.
    pub strength: Option<f64>,
    /// The noise's standard deviation, by which the strength is chosen better.
    pub noise: Option<f64>,
    /// The share of the values to hide in a trial run, which measures how well gaps are filled.
    pub holdout: Option<f64>,
    /// The seed of what is hidden, and of the estimate behind the strength.
    pub seed: u64,
    /// The memory limit and the progress callback.
    pub resources: Resources,
}

/// Signals without noise and gaps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Denoised {
    /// A row per node and a column per signal.
    pub values: Mat<f64>,
    /// The τ that was used.
    pub strength: f64,
    /// Each strength that was tried, with its estimated root mean square error.
    pub tried: Vec<[f64; 2]>,
    /// The trial run's result.
    pub holdout: Option<Holdout>,
    /// The strength that was chosen, and doubts about it.
    pub notes: Vec<Note>,
}

/// Smooths signals and fills their gaps, which are NaN. With the combinatorial or the random-walk
/// Laplacian, a constant stays constant.
pub fn denoise(laplacian: &LaplacianMatrix, signals: MatRef<'_, f64>) -> Result<Mat<f64>> {
    Ok(denoise_with(laplacian, signals, &DenoiseOptions::default())?.values)
}

/// [`denoise`] with options, and with what was chosen.
pub fn denoise_with(
    laplacian: &LaplacianMatrix,
    signals: MatRef<'_, f64>,
    options: &DenoiseOptions,
) -> Result<Denoised> {
    check_signals(laplacian, signals)?;
    check_options(laplacian, options)?;
    let (n, width) = signals.shape();
    options.resources.admit(
        n as f64 * (BYTES_PER_VALUE * width as f64 + BYTES_PER_NODE),
        "denoising",
        &format!("take fewer signals at a time, with {SIGNAL_COLUMNS}"),
    )?;

    let mut holdout = None;
    if let Some(share) = options.holdout {
        // The trial run chooses its own strength, so it never sees what is hidden.
        let fill = |shown: MatRef<'_, f64>| Ok(smooth_and_fill(laplacian, shown, options)?.values);
        holdout = Some(Holdout::measure(laplacian.nodes(), signals, share, options.seed, &fill)?);
    }
    Ok(Denoised { holdout, ..smooth_and_fill(laplacian, signals, options)? })
}

/// Refuses signals of the wrong shape, without any value, or with an infinite one.
fn check_signals(laplacian: &LaplacianMatrix, signals: MatRef<'_, f64>) -> Result<()> {
    let (n, width) = signals.shape();
    if n != laplacian.size() || width == 0 {
        return Err(Error::Invalid(format!(
            "the signals are {n}×{width}, but need a row for each of the {} nodes",
            laplacian.size()
        )));
    }
    if let Some(j) = signals.col_iter().position(|column| column.iter().all(|x| x.is_nan())) {
        return Err(Error::Invalid(format!(
            "signal {} of {width} has no value at all; leave it out with {SIGNAL_COLUMNS}",
            j + 1
        )));
    }
    if signals.col_iter().any(|column| column.iter().any(|x| x.is_infinite())) {
        return Err(Error::Invalid("the signals hold infinity".into()));
    }
    Ok(())
}

/// Refuses a strength, a noise or a share to hide that is out of range or NaN.
fn check_options(laplacian: &LaplacianMatrix, options: &DenoiseOptions) -> Result<()> {
    let in_range = |value: Option<f64>, max: f64| value.is_none_or(|value| (0.0..=max).contains(&value));
    let max_strength = MAX_RELATIVE_STRENGTH / laplacian.norm();
    if !in_range(options.strength, max_strength) || !in_range(options.noise, f64::MAX) {
        return Err(Error::Invalid(format!(
            "{STRENGTH} and {NOISE} cannot be negative, nor so large that rounding wipes the signal out"
        )));
    }
    if !in_range(options.holdout, MAX_HOLDOUT) {
        return Err(Error::Invalid(format!("{HOLDOUT} is a share between 0 and {MAX_HOLDOUT}")));
    }
    Ok(())
}

/// Denoises signals that have been checked, without a trial run.
fn smooth_and_fill(
    laplacian: &LaplacianMatrix,
    signals: MatRef<'_, f64>,
    options: &DenoiseOptions,
) -> Result<Denoised> {
    let (n, width) = signals.shape();
    let mut notes = Vec::new();
    if laplacian.graph().is_signed() {
        notes.push(Note::warning(format!(
            "a negative weight pulls its ends to opposite values, so a constant does not stay; \
             {UNWEIGHTED} avoids that"
        )));
    }
    let smoother = Smoother::new(laplacian, &options.resources);
    let standardized = Standardized::new(laplacian, signals);

    let mut tried = Vec::new();
    let strength = match options.strength {
        Some(strength) => strength,
        None => {
            let search = Search {
                smoother: &smoother,
                groups: &standardized.groups((n * width).div_ceil(SAMPLE_VALUES)),
                noise: options.noise.map(|sigma| sigma / standardized.unit),
                seed: options.seed,
                resources: &options.resources,
            };
            let choice = search.choose(&mut notes)?;
            for trial in choice.trials {
                tried.push([trial.strength, trial.rms_error() * standardized.unit]);
            }
            choice.strength
        }
    };

    let groups = standardized.groups(1);
    let values = smooth_groups(&smoother, &standardized, &groups, strength)?;
    notes.extend(notes_on_gaps(laplacian, &standardized, &groups));
    Ok(Denoised { values: finite(values)?, strength, tried, holdout: None, notes })
}

/// Smooths each group, and puts its signals back in their columns and their units.
fn smooth_groups(
    smoother: &Smoother<'_>,
    standardized: &Standardized<'_>,
    groups: &[Group],
    strength: f64,
) -> Result<Mat<f64>> {
    let signals = standardized.original;
    let smooth =
        |group: &Group| smoother.smooth(&group.known, strength, SOLVE_TOLERANCE, group.values.clone());
    let smoothed: Vec<Mat<f64>> = groups.par_iter().map(smooth).collect::<Result<_>>()?;

    let mut values = Mat::zeros(signals.nrows(), signals.ncols());
    for (group, smoothed) in groups.iter().zip(smoothed) {
        for (&j, column) in group.columns.iter().zip(smoothed.col_iter()) {
            for (i, (value, &y)) in values.col_as_slice_mut(j).iter_mut().zip(column.iter()).enumerate() {
                // With a strength of 0, a given value comes back exactly, without the rounding of the solve.
                let stays = strength == 0.0 && !signals[(i, j)].is_nan();
                *value = if stays { signals[(i, j)] } else { standardized.restore(y, j) };
            }
        }
    }
    Ok(values)
}

/// Says how many gaps were filled, and warns of a component in which a signal has nothing to fill them from.
fn notes_on_gaps(
    laplacian: &LaplacianMatrix,
    standardized: &Standardized<'_>,
    groups: &[Group],
) -> Vec<Note> {
    let mut notes = Vec::new();
    if let Some(node) = groups.iter().find_map(Group::node_in_empty_component) {
        let name = quoted(laplacian.nodes().name(node));
        let filling = if standardized.is_centred { "the signal's mean" } else { "0" };
        notes.push(Note::warning(format!(
            "a signal has no value in the whole component of node {name}, so {filling} fills it"
        )));
    }
    let gaps = groups.iter().map(Group::gap_count).sum();
    if gaps > 0 {
        notes.push(Note::remark(format!("filled {}", counted(gaps, "missing value"))));
    }
    notes
}
