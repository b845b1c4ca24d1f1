//! Measures how well gaps are filled, by hiding some values and comparing them with what takes their place.

use faer::{ColRef, Mat, MatRef};

use super::gaps::Gaps;
use super::groups::column_means;
use super::series::{Series, mean};
use super::{HOLDOUT, TIME};
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::hash;
use crate::note::Note;

/// Interpolation needs a value on either side of a gap.
const MIN_SIGNALS_TO_INTERPOLATE: usize = 3;

/// How well hidden values were filled in.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Holdout {
    /// How many were hidden.
    pub count: usize,
    /// The root mean square error at them.
    pub error: f64,
    /// The same for filling each signal with its mean.
    pub baseline: f64,
    /// The same for linear interpolation between each node's values, as if the signals were consecutive times. It
    /// takes three signals or more.
    pub interpolation: Option<f64>,
}

impl Holdout {
    /// Scores what `fill` puts in place of the `share` of the `signals` that is not `shown`.
    pub(super) fn measure(
        signals: MatRef<'_, f64>,
        shown: MatRef<'_, f64>,
        share: f64,
        fill: &dyn Fn(MatRef<'_, f64>) -> Result<Mat<f64>>,
    ) -> Result<Self> {
        let (n, width) = signals.shape();
        let hidden =
            Mat::from_fn(n, width, |i, j| if shown[(i, j)].is_nan() { signals[(i, j)] } else { f64::NAN });
        let count = hidden.col_iter().map(|column| column.iter().filter(|x| !x.is_nan()).count()).sum();
        let error_of = |filled: Mat<f64>| rms_error(filled.as_ref(), hidden.as_ref());

        let means = signal_means(shown);
        let baseline = error_of(Mat::from_fn(n, width, |_, j| means[j]));
        let interpolation =
            if width >= MIN_SIGNALS_TO_INTERPOLATE { error_of(interpolated(shown, &means)) } else { None };
        match (error_of(fill(shown)?), baseline) {
            (Some(error), Some(baseline)) => Ok(Self { count, error, baseline, interpolation }),
            _ => Err(Error::Invalid(format!(
                "{} hides no value; choose a larger share",
                HOLDOUT.set_to(share)
            ))),
        }
    }

    /// Warns if interpolation did better, and suggests smoothing over `time` unless that was done.
    pub(super) fn warning(&self, time: bool) -> Option<Note> {
        let finding = "linear interpolation from signal to signal fills the hidden values better";
        if self.interpolation? >= self.error {
            None
        } else if time {
            Some(Note::warning(finding))
        } else {
            Some(Note::warning(format!("{finding}; if the signals are consecutive times, give {TIME}")))
        }
    }
}

/// The `signals` with a `share` of their values hidden: over `time` in gaps like their own, if they have any, and
/// otherwise one by one.
pub(super) fn hide(nodes: &Nodes, signals: MatRef<'_, f64>, share: f64, time: bool, seed: u64) -> Mat<f64> {
    if time {
        let mut series = Series::of(signals);
        let gaps = Gaps::of(nodes, &series);
        if !gaps.is_empty() {
            let count = (share * series.reading_count() as f64).round() as usize;
            gaps.hide(&mut series, count, seed);
            return series.to_mat();
        }
    }
    let mut shown = signals.to_owned();
    for j in 0..signals.ncols() {
        for i in nodes_to_hide(nodes, signals.col(j), share, hash::pair(seed, j as u64)) {
            shown[(i, j)] = f64::NAN;
        }
    }
    shown
}

/// Each signal's mean. One without values takes the mean of the others' means.
fn signal_means(signals: MatRef<'_, f64>) -> Vec<f64> {
    let means = column_means(signals);
    let has_values = |j: usize| signals.col(j).iter().any(|x| !x.is_nan());
    let overall = mean((0..means.len()).filter(|&j| has_values(j)).map(|j| means[j]));
    (0..means.len()).map(|j| if has_values(j) { means[j] } else { overall }).collect()
}

/// Interpolates each node's values. A node without any takes the signals' `means`.
fn interpolated(signals: MatRef<'_, f64>, means: &[f64]) -> Mat<f64> {
    let lines = Series::of(signals).interpolated();
    Mat::from_fn(signals.nrows(), signals.ncols(), |i, j| {
        if lines.row(i)[j].is_nan() { means[j] } else { lines.row(i)[j] }
    })
}

/// A random `share` of the nodes where a signal has a value, but never all of them. They are drawn by name, so
/// the order of the nodes does not matter.
fn nodes_to_hide(nodes: &Nodes, signal: ColRef<'_, f64>, share: f64, seed: u64) -> Vec<usize> {
    let mut measured: Vec<usize> = (0..signal.nrows()).filter(|&i| !signal[i].is_nan()).collect();
    measured.sort_by_cached_key(|&i| hash::pair(seed, hash::text(nodes.name(i))));
    let count = (share * measured.len() as f64).round() as usize;
    measured.truncate(count.min(measured.len() - 1));
    measured
}

/// The root mean square of `a` − `b` where neither is NaN, if there is such a place.
///
/// # Panics
/// If they differ in shape.
pub fn rms_error(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Option<f64> {
    let mut differences: Vec<f64> = Vec::new();
    for column in (a - b).col_iter() {
        differences.extend(column.iter().filter(|difference| !difference.is_nan()));
    }
    if differences.is_empty() {
        return None;
    }
    Some(ColRef::from_slice(&differences).norm_l2() / (differences.len() as f64).sqrt())
}
