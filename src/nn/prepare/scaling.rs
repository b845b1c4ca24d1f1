//! Scales a matrix of features, and holds the result sparse or dense.

use super::inputs::Inputs;
use crate::error::Result;
use crate::linalg::Block;
use crate::linalg::{Csr, Real};
use crate::nn::config::Scaling;
use crate::option::SCALE_FEATURES;
use crate::resources::Resources;

/// Features stay sparse if fewer than one entry in this many is stored. A judgement of where sparse products win.
const SPARSE_RATIO: usize = 4;
/// Dense features need room for about this many copies: themselves, a batch's rows, and those after dropout.
const DENSE_COPIES: f64 = 3.0;
/// A column whose deviation is below this share of its mean is constant. A judgement, well above rounding error.
const CONSTANT_COLUMN: f64 = 1e-10;

/// The rule that [`Scaling::Auto`] stands for on the features `x`. Any other rule is returned as it is.
pub(super) fn resolve(scaling: Scaling, x: &Csr<f64>) -> Scaling {
    if scaling != Scaling::Auto {
        return scaling;
    }
    let mostly_zero = 2 * x.values().len() < x.height() * x.width();
    let like_bag_of_words = mostly_zero && x.values().iter().all(|&value| value > 0.0);
    if like_bag_of_words { Scaling::Rows } else { Scaling::Standard }
}

/// Each column's mean and standard deviation. A constant column gets the values that scale it to ±1 instead, or
/// leave it at 0, so that it is not erased.
pub(super) fn column_moments(x: &Csr<f64>) -> Vec<[f64; 2]> {
    let n = x.height() as f64;
    let mut means = vec![0.0; x.width()];
    let mut zero_counts = vec![n; x.width()];
    for (j, value) in x.rows().flatten() {
        means[j] += value / n;
        zero_counts[j] -= 1.0;
    }
    let mut squares = vec![0.0; x.width()];
    for (j, value) in x.rows().flatten() {
        squares[j] += (value - means[j]).powi(2);
    }
    let moments_of = |j: usize| {
        let mean = means[j];
        let deviation = ((squares[j] + zero_counts[j] * mean.powi(2)) / n).sqrt();
        if deviation > CONSTANT_COLUMN * mean.abs() {
            [mean, deviation]
        } else if mean == 0.0 {
            [0.0, 1.0]
        } else {
            [0.0, mean.abs()]
        }
    };
    (0..x.width()).map(moments_of).collect()
}

/// The features `x` after `scaling`, with column j moved to `model_columns[j]`. Standard scaling uses the
/// `trained_moments`, or measures them if there are none.
pub(super) fn apply<T: Real>(
    x: &Csr<f64>,
    scaling: Scaling,
    trained_moments: &[[f64; 2]],
    model_columns: &[usize],
    resources: &Resources,
) -> Result<Inputs<T>> {
    let scaling = resolve(scaling, x);
    let width = x.width();
    let rows = (0..x.height()).map(|i| scaled_row(x, i, scaling, model_columns));
    // Subtracting a mean would fill in the zeros.
    if scaling != Scaling::Standard && SPARSE_RATIO * x.values().len() < x.height() * width {
        let rows = rows.map(|row| row.map(|(j, value)| (j, T::of(value))));
        return Ok(Inputs::Sparse(Csr::from_rows(width, rows)));
    }

    let bytes = DENSE_COPIES * x.height() as f64 * width as f64 * size_of::<T>() as f64;
    let advice = format!("give {}, which keeps zeros", SCALE_FEATURES.set_to(Scaling::Rows));
    resources.admit(bytes, "holding the features as a dense matrix", &advice)?;
    let moments = match scaling {
        Scaling::Standard if trained_moments.is_empty() => column_moments(x),
        Scaling::Standard => trained_moments.to_vec(),
        _ => vec![[0.0, 1.0]; width],
    };
    let standardized = |j: usize, value: f64| {
        let [mean, deviation] = moments[j];
        T::of((value - mean) / deviation)
    };
    let row_of_zeros: Vec<T> = (0..width).map(|j| standardized(j, 0.0)).collect();
    let mut dense = Block::zeros(x.height(), width);
    for (dense_row, entries) in dense.as_mut_slice().chunks_exact_mut(width).zip(rows) {
        dense_row.copy_from_slice(&row_of_zeros);
        for (j, value) in entries {
            dense_row[j] = standardized(j, value);
        }
    }
    Ok(Inputs::Dense(dense))
}

/// The stored entries of row `i` in the model's columns, after those rules of scaling that keep zeros.
fn scaled_row(
    x: &Csr<f64>,
    i: usize,
    scaling: Scaling,
    model_columns: &[usize],
) -> impl Iterator<Item = (usize, f64)> {
    let divisor: f64 =
        if scaling == Scaling::Rows { x.row(i).map(|(_, value)| value.abs()).sum() } else { 1.0 };
    x.row(i).map(move |(j, value)| {
        let scaled = if scaling == Scaling::Binary { 1.0 } else { value / divisor };
        (model_columns[j], scaled)
    })
}
