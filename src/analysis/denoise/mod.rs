//! Tikhonov smoothing: the y that minimises Σ (yᵢ − xᵢ)² + τ·yᵀLy, where the sum leaves the gaps out.
//!
//! 1. Centre and scale the signals, and group those that have the same gaps (`groups`).
//! 2. Unless the strength τ is given, choose it on a sample of the signals (`strength`).
//! 3. Solve one linear system for each group (`smoother`), and undo the scaling.
//!
//! On request, a trial run with some values hidden measures how well gaps are filled (`holdout`).
//!
//! Signals that are consecutive times are smoothed together instead (`time`), and `scores` finds faulty readings.

mod gaps;
mod groups;
mod holdout;
mod options;
mod scores;
mod series;
mod smoother;
mod strength;
mod system;
mod time;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use groups::{Group, Standardized};
pub use holdout::{Holdout, rms_error};
pub use options::{DenoiseOptions, Denoised};
use scores::Scores;
pub use scores::Suspect;
use smoother::{Smoothed, Smoother};
use strength::Search;

use crate::error::{Error, Result, counted, quoted};
use crate::graph::{Laplacian, LaplacianMatrix};
use crate::linalg::finite;
use crate::note::Note;
use crate::option::{LAPLACIAN, OptionName, SIGNAL_COLUMNS, UNWEIGHTED};

const HOLDOUT: OptionName = OptionName("holdout");
const NOISE: OptionName = OptionName("noise");
const STRENGTH: OptionName = OptionName("strength");
const TIME: OptionName = OptionName("time");

/// The strength is chosen on evenly spaced signals with about this many values in all. A judgement, which bounds
/// the time of the search.
const SAMPLE_VALUES: usize = 500_000;
/// The relative tolerance of the final solve, a few digits short of double precision.
const SOLVE_TOLERANCE: f64 = 1e-12;
/// The largest τ‖L‖. There the term of the data in I + τL keeps only four of its sixteen digits.
const MAX_RELATIVE_STRENGTH: f64 = 1e12;
/// The same for graded weights, where ‖L‖ says little about most nodes and the solver keeps those digits. It only prevents
/// overflow.
const MAX_GRADED_STRENGTH: f64 = 1e150;
/// The largest share of the values that a trial run may hide. A judgement: some must be left to fill from.
const MAX_HOLDOUT: f64 = 0.95;
/// An estimate of the peak memory: five doubles for each value, and twenty for each node.
const BYTES_PER_VALUE: f64 = 40.0;
const BYTES_PER_NODE: f64 = 160.0;
/// The same over time or with scores: thirty doubles for each value, and four for each end of an edge.
const BYTES_PER_VALUE_IN_TIME: f64 = 240.0;
const BYTES_PER_LINK: f64 = 32.0;

/// Smooths signals and fills their gaps, which are NaN. With the combinatorial or the random-walk
/// Laplacian, a constant stays constant.
pub fn denoise(laplacian: &LaplacianMatrix, signals: MatRef<'_, f64>) -> Result<Mat<f64>> {
    Ok(denoise_with(laplacian, signals, &DenoiseOptions::default())?.values)
}

/// [`denoise`] with options, and with what was chosen.
///
/// ```
/// use spectral_gcn::analysis::{DenoiseOptions, denoise_with};
/// use spectral_gcn::faer::Mat;
/// use spectral_gcn::{Graph, Laplacian};
///
/// // Three sensors see the same wave at different levels, and one of them misses a crest.
/// let wave = |i: usize, t: usize| 10.0 * i as f64 + (t as f64 / 4.0).sin();
/// let readings = Mat::from_fn(3, 200, |i, t| if i == 1 && (26..38).contains(&t) { f64::NAN } else { wave(i, t) });
/// let laplacian = Graph::from_edges(3, [(0, 1), (1, 2)])?.laplacian(Laplacian::Combinatorial);
/// let mut options = DenoiseOptions::default();
/// options.time = true;
/// let filled = denoise_with(&laplacian, readings.as_ref(), &options)?.values;
/// assert!((filled[(1, 31)] - wave(1, 31)).abs() < 0.05);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
pub fn denoise_with(
    laplacian: &LaplacianMatrix,
    signals: MatRef<'_, f64>,
    options: &DenoiseOptions,
) -> Result<Denoised> {
    check_signals(laplacian, signals, options.time)?;
    check_options(laplacian, options)?;
    options.resources.admit(
        peak_bytes(laplacian, signals.ncols(), options),
        "denoising",
        &format!("take fewer signals at a time, with {SIGNAL_COLUMNS}"),
    )?;

    let smooth = if options.time { time::smooth_and_fill } else { smooth_and_fill };
    let mut holdout = None;
    if let Some(share) = options.holdout {
        // The trial run chooses its own strength, so it never sees what is hidden.
        let fill = |shown: MatRef<'_, f64>| Ok(smooth(laplacian, shown, options)?.values);
        let shown = holdout::hide(laplacian.nodes(), signals, share, options.time, options.seed);
        holdout = Some(Holdout::measure(signals, shown.as_ref(), share, &fill)?);
    }
    let mut denoised = Denoised { holdout, ..smooth(laplacian, signals, options)? };
    denoised.notes.extend(holdout.and_then(|trial| trial.warning(options.time)));
    if options.time {
        denoised
            .notes
            .extend(laplacian.unresolved_warning("what neighbours add in time", laplacian.barely_attached()));
    }
    if options.scores {
        let scores = score(laplacian, signals, options, &mut denoised.notes)?;
        denoised.notes.extend(scores.notes(laplacian, &options.signal_names));
        denoised.scores = Some(scores.to_mat());
        denoised.suspects = scores.suspects;
    }
    Ok(denoised)
}

/// An estimate of the memory that `width` signals need.
fn peak_bytes(laplacian: &LaplacianMatrix, width: usize, options: &DenoiseOptions) -> f64 {
    let for_nodes = |per_value: f64| laplacian.size() as f64 * (per_value * width as f64 + BYTES_PER_NODE);
    if options.time || options.scores {
        for_nodes(BYTES_PER_VALUE_IN_TIME) + BYTES_PER_LINK * laplacian.edges().nonzeros() as f64
    } else {
        for_nodes(BYTES_PER_VALUE)
    }
}

/// Scores the readings: as time series if they are said to be such, or plainly are.
fn score(
    laplacian: &LaplacianMatrix,
    signals: MatRef<'_, f64>,
    options: &DenoiseOptions,
    notes: &mut Vec<Note>,
) -> Result<Scores> {
    if !options.time {
        if !scores::behave_like_times(signals) {
            return Ok(Scores::of_signals(laplacian.edges(), signals));
        }
        notes.push(Note::remark(format!(
            "the signals follow each other like times, so the scores take them as such; {TIME} smooths them so too"
        )));
    }
    // The scores depend on the readings alone, and not on how they are to be smoothed.
    let combinatorial = laplacian.graph().laplacian(Laplacian::Combinatorial);
    let only_filling = DenoiseOptions { strength: Some(0.0), ..options.clone() };
    let fill =
        |shown: MatRef<'_, f64>| Ok(time::smooth_and_fill(&combinatorial, shown, &only_filling)?.values);
    Scores::of_time_series(laplacian.edges(), signals, &fill)
}

/// Refuses signals of the wrong shape, without any value, or with an infinite one. Over `time`, a signal without
/// values is filled from those before and after it.
fn check_signals(laplacian: &LaplacianMatrix, signals: MatRef<'_, f64>, time: bool) -> Result<()> {
    let (n, width) = signals.shape();
    if n != laplacian.size() || width == 0 {
        return Err(Error::Invalid(format!(
            "the signals are {n}×{width}, but need a row for each of the {} nodes",
            laplacian.size()
        )));
    }
    if time && width == 1 {
        return Err(Error::Invalid(format!("{TIME} needs a signal for each time, but there is only one")));
    }
    let is_empty = |j: usize| signals.col(j).iter().all(|x| x.is_nan());
    if time && (0..width).all(is_empty) {
        return Err(Error::Invalid("the signals have no value at all".into()));
    }
    if !time && let Some(j) = (0..width).find(|&j| is_empty(j)) {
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

/// Refuses a strength, a noise or a share to hide that is out of range or NaN, and a Laplacian that does not fit.
fn check_options(laplacian: &LaplacianMatrix, options: &DenoiseOptions) -> Result<()> {
    let in_range = |value: Option<f64>, max: f64| value.is_none_or(|value| (0.0..=max).contains(&value));
    // Over time, the penalty is scaled to a norm near 1.
    let max_strength = match (options.time, laplacian.is_graded()) {
        (true, _) => MAX_RELATIVE_STRENGTH,
        (false, true) => MAX_GRADED_STRENGTH / laplacian.norm(),
        (false, false) => MAX_RELATIVE_STRENGTH / laplacian.norm(),
    };
    if !in_range(options.strength, max_strength) || !in_range(options.noise, f64::MAX) {
        return Err(Error::Invalid(format!(
            "{STRENGTH} and {NOISE} cannot be negative, nor so large that rounding wipes the signal out"
        )));
    }
    if !in_range(options.holdout, MAX_HOLDOUT) {
        return Err(Error::Invalid(format!("{HOLDOUT} is a share between 0 and {MAX_HOLDOUT}")));
    }
    if options.time && laplacian.kind() != Laplacian::Combinatorial {
        return Err(Error::Invalid(format!(
            "{TIME} compares the changes of neighbours as they are, so it needs {}",
            LAPLACIAN.set_to(Laplacian::Combinatorial)
        )));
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
    let Smoothed { values, unresolved } = smooth_groups(&smoother, &standardized, &groups, strength)?;
    notes.extend(laplacian.unresolved_warning("the smoothed values", unresolved));
    notes.extend(laplacian.warning_about_offset(signals));
    notes.extend(notes_on_gaps(laplacian, &standardized, &groups));
    Ok(Denoised {
        values: finite(values)?,
        strength,
        tried,
        holdout: None,
        scores: None,
        suspects: Vec::new(),
        notes,
    })
}

/// Smooths each group, and puts its signals back in their columns and their units.
fn smooth_groups(
    smoother: &Smoother<'_>,
    standardized: &Standardized<'_>,
    groups: &[Group],
    strength: f64,
) -> Result<Smoothed> {
    let signals = standardized.original;
    let smooth = |group: &Group| {
        smoother.smooth_checked(&group.known, strength, SOLVE_TOLERANCE, group.values.clone())
    };
    let smoothed: Vec<Smoothed> = groups.par_iter().map(smooth).collect::<Result<_>>()?;

    let mut values = Mat::zeros(signals.nrows(), signals.ncols());
    let mut unresolved = Vec::new();
    for (group, smoothed) in groups.iter().zip(smoothed) {
        unresolved.extend(smoothed.unresolved);
        for (&j, column) in group.columns.iter().zip(smoothed.values.col_iter()) {
            for (i, (value, &y)) in values.col_as_slice_mut(j).iter_mut().zip(column.iter()).enumerate() {
                // With a strength of 0, a given value comes back exactly, without the rounding of the solve.
                let stays = strength == 0.0 && !signals[(i, j)].is_nan();
                *value = if stays { signals[(i, j)] } else { standardized.restore(y, j) };
            }
        }
    }
    Ok(Smoothed { values, unresolved })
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
