//! The scales of the points' columns: making them equal, and noticing that one swamps the others.

use faer::{ColRef, Mat, MatRef};

use super::STANDARDIZE;
use crate::error::quoted;
use crate::linalg::power_of_two;
use crate::note::{Note, rounded};

/// A column swamps the others if it makes up more than this share of the mean squared distance: more than all of
/// them together. Among many columns of one unit, such as pixels, none comes near that.
const SWAMPING_SHARE: f64 = 0.5;
/// It must also be this many times as wide as the median of the others. A judgement: groups that lie apart along one
/// axis widen it a few times, and another unit does so by an order of magnitude.
const SWAMPING_RATIO: f64 = 10.0;

/// A column's mean and standard deviation, as multiples of a `unit` in which its squares stay in range.
struct Moments {
    unit: f64,
    mean: f64,
    deviation: f64,
}

impl Moments {
    fn of(column: ColRef<'_, f64>) -> Self {
        let n = column.nrows() as f64;
        let unit = power_of_two(column.norm_max());
        // Measured from the first value, a constant column has exactly that mean, and exactly no deviation.
        let first = column[0] / unit;
        let mean = first + column.iter().map(|x| x / unit - first).sum::<f64>() / n;
        let variance = column.iter().map(|x| (x / unit - mean).powi(2)).sum::<f64>() / n;
        Self { unit, mean, deviation: variance.sqrt() }
    }

    /// How many deviations `x` lies above the mean. In a constant column that is 0.
    fn score(&self, x: f64) -> f64 {
        if self.deviation == 0.0 { 0.0 } else { (x / self.unit - self.mean) / self.deviation }
    }
}

/// The points with the mean 0 and the standard deviation 1 in each column that varies.
pub(super) fn standardized(points: MatRef<'_, f64>) -> Mat<f64> {
    let moments: Vec<Moments> = points.col_iter().map(Moments::of).collect();
    Mat::from_fn(points.nrows(), points.ncols(), |i, j| moments[j].score(points[(i, j)]))
}

/// A warning if one column all but decides who is whose neighbour. Columns without `names` are counted from 1.
pub(super) fn warning_if_swamped(points: MatRef<'_, f64>, names: &[String]) -> Option<Note> {
    let deviations = points.col_iter().map(Moments::of).map(|moments| moments.deviation * moments.unit);
    // A constant column adds nothing to a distance at any scale.
    let mut varying: Vec<(usize, f64)> =
        deviations.enumerate().filter(|&(_, deviation)| deviation > 0.0).collect();
    varying.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (&(column, widest), others) = varying.split_last()?;
    let &(_, median) = others.get(others.len() / 2)?;

    let share = 1.0 / varying.iter().map(|(_, deviation)| (deviation / widest).powi(2)).sum::<f64>();
    if share <= SWAMPING_SHARE || widest < SWAMPING_RATIO * median {
        return None;
    }
    let name = names.get(column).map_or_else(|| (column + 1).to_string(), |name| quoted(name));
    Some(Note::warning(format!(
        "column {name} swamps the others: its standard deviation is {} and theirs typically {}, so it makes up \
         {:.1}% of the variance; if their units differ, give {STANDARDIZE}",
        rounded(widest),
        rounded(median),
        100.0 * share
    )))
}
