//! Measures how well gaps are filled, by hiding some values and comparing them with what takes their place.

use faer::{ColRef, Mat, MatRef};

use super::HOLDOUT;
use super::groups::column_means;
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::hash;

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
}

impl Holdout {
    /// Hides a `share` of each signal's values, and scores what `fill` puts in the gaps.
    pub(super) fn measure(
        nodes: &Nodes,
        signals: MatRef<'_, f64>,
        share: f64,
        seed: u64,
        fill: &dyn Fn(MatRef<'_, f64>) -> Result<Mat<f64>>,
    ) -> Result<Self> {
        let (n, width) = signals.shape();
        // Each value is in one of these two, and NaN in the other.
        let mut shown = signals.to_owned();
        let mut hidden = Mat::full(n, width, f64::NAN);
        let mut count = 0;
        for j in 0..width {
            for i in nodes_to_hide(nodes, signals.col(j), share, hash::pair(seed, j as u64)) {
                std::mem::swap(&mut shown[(i, j)], &mut hidden[(i, j)]);
                count += 1;
            }
        }

        let filled = fill(shown.as_ref())?;
        let means = column_means(shown.as_ref());
        let filled_with_means = Mat::from_fn(n, width, |_, j| means[j]);
        let error = rms_error(filled.as_ref(), hidden.as_ref());
        let baseline = rms_error(filled_with_means.as_ref(), hidden.as_ref());
        match (error, baseline) {
            (Some(error), Some(baseline)) => Ok(Self { count, error, baseline }),
            _ => Err(Error::Invalid(format!(
                "{} hides no value; choose a larger share",
                HOLDOUT.set_to(share)
            ))),
        }
    }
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
