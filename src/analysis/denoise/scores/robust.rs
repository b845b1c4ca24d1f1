//! Estimates of a centre and a spread that a few faulty readings do not move.

use crate::analysis::denoise::series::{mean, or_zero};

/// A normal distribution's standard deviation, over the median of its absolute values.
const DEVIATION_OVER_MEDIAN: f64 = 1.4826;
/// A spread is at least this share of the mean absolute value, which is half of what a normal distribution has. The
/// median alone is 0 when most values are, as with rain.
const MIN_SHARE_OF_MEAN: f64 = 0.6;
/// That mean leaves out the largest one in this many values, since one wild reading would rule it.
const TRIMMED_PART: usize = 20;

/// The median of the `values` that are not NaN, or NaN if there is none.
pub(super) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    middle(&sorted(values))
}

/// The standard deviation about 0 of the `values` that are not NaN, or 0 if there is none.
pub(super) fn spread(values: impl IntoIterator<Item = f64>) -> f64 {
    let sizes = sorted(values.into_iter().map(f64::abs));
    let trimmed = &sizes[..sizes.len() - sizes.len() / TRIMMED_PART];
    or_zero((DEVIATION_OVER_MEDIAN * middle(&sizes)).max(MIN_SHARE_OF_MEAN * mean(trimmed.iter().copied())))
}

fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|x| !x.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

fn middle(sorted: &[f64]) -> f64 {
    if sorted.is_empty() {
        return f64::NAN;
    }
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}
