//! Scales a matrix of numbers, puts columns of 0 and 1 beside it, and holds the result sparse or dense.

use super::inputs::Inputs;
use crate::data::{ColumnSummary, Features};
use crate::error::Result;
use crate::linalg::Block;
use crate::linalg::{Csr, Real};
use crate::nn::config::{Columns, Scaling};
use crate::option::SCALE_FEATURES;
use crate::resources::Resources;

/// Features stay sparse if fewer than one entry in this many is stored. A judgement of where sparse products win.
const SPARSE_RATIO: usize = 4;
/// Dense features need room for about this many copies: themselves, a batch's rows, and those after dropout.
const DENSE_COPIES: f64 = 3.0;
/// The mean and the deviation of a column that stays as it is.
const UNCHANGED: [f64; 2] = [0.0, 1.0];

/// The rule that `scaling` stands for on these `features`, which is never [`Scaling::Auto`], and the mean and the
/// deviation of each column if the rule needs them.
pub(super) fn measure(scaling: Scaling, features: &Features) -> (Scaling, Vec<[f64; 2]>) {
    if matches!(scaling, Scaling::Rows | Scaling::Binary | Scaling::None | Scaling::Pyg) {
        return (scaling, Vec::new());
    }
    let columns = features.summaries();
    let rule = match scaling {
        Scaling::Auto if features.is_bag_of_words(&columns) => return (Scaling::Rows, Vec::new()),
        Scaling::Auto if columns.iter().any(|column| column.is_indicator) => Scaling::Columns,
        Scaling::Auto => Scaling::Standard,
        rule => rule,
    };
    let moments_of = |column: &ColumnSummary| {
        if rule == Scaling::Columns && column.is_indicator {
            UNCHANGED
        } else {
            standardizing_moments(column)
        }
    };
    (rule, columns.iter().map(moments_of).collect())
}

/// A column's mean and standard deviation. A constant column gets the values that scale it to ±1 instead, or leave it
/// at 0, so that it is not erased.
fn standardizing_moments(column: &ColumnSummary) -> [f64; 2] {
    let ColumnSummary { mean, deviation, .. } = *column;
    if !column.is_constant() {
        [mean, deviation]
    } else if mean == 0.0 {
        UNCHANGED
    } else {
        [0.0, mean.abs()]
    }
}

/// The `numbers`, which are in the model's order, scaled as its `columns` say, and then the `indicators`. A gap becomes
/// 0 after the scaling, which for a standardised column is its mean.
pub(super) fn apply<T: Real>(
    numbers: &Features,
    indicators: &Csr<f64>,
    columns: &Columns,
    resources: &Resources,
) -> Result<Inputs<T>> {
    let (scaling, mut moments) = if columns.moments.is_empty() {
        measure(columns.scaling, numbers)
    } else {
        (columns.scaling, columns.moments.clone())
    };
    let shifted = if scaling == Scaling::Pyg { less_least_entry(&numbers.matrix, resources)? } else { None };
    let x = shifted.as_ref().unwrap_or(&numbers.matrix);
    let width = x.width() + indicators.width();
    moments.resize(width, UNCHANGED);
    let standardized = |j: usize, value: f64| {
        let [mean, deviation] = moments[j];
        if value.is_nan() { T::ZERO } else { T::of((value - mean) / deviation) }
    };
    let stored_row = |i: usize| {
        let indicators = indicators.row(i).map(|(j, value)| (x.width() + j, value));
        scaled_row(x, i, scaling).chain(indicators).map(|(j, value)| (j, standardized(j, value)))
    };

    // Subtracting a mean fills in a column's zeros.
    let centred: Vec<usize> = (0..x.width()).filter(|&j| moments[j][0] != 0.0).collect();
    let entries = x.values().len() + indicators.values().len() + centred.len() * x.height();
    if SPARSE_RATIO * entries < x.height() * width {
        let rows = (0..x.height()).map(|i| {
            let zeros = centred.iter().filter(move |&&j| numbers.get(i, j) == 0.0);
            stored_row(i).chain(zeros.map(|&j| (j, standardized(j, 0.0))))
        });
        return Ok(Inputs::Sparse(Csr::from_rows(width, rows)));
    }

    let bytes = DENSE_COPIES * x.height() as f64 * width as f64 * size_of::<T>() as f64;
    let advice = format!("give {}, which keeps zeros", SCALE_FEATURES.set_to(Scaling::Rows));
    resources.admit(bytes, "holding the features as a dense matrix", &advice)?;
    let row_of_zeros: Vec<T> = (0..width).map(|j| standardized(j, 0.0)).collect();
    let mut dense = Block::zeros(x.height(), width);
    for (i, dense_row) in dense.as_mut_slice().chunks_exact_mut(width).enumerate() {
        dense_row.copy_from_slice(&row_of_zeros);
        for (j, value) in stored_row(i) {
            dense_row[j] = value;
        }
    }
    Ok(Inputs::Dense(dense))
}

/// The matrix with its least entry subtracted from all, unless that is 0.
fn less_least_entry(x: &Csr<f64>, resources: &Resources) -> Result<Option<Csr<f64>>> {
    let entries = x.height() as f64 * x.width() as f64;
    let has_zeros = (x.values().len() as f64) < entries;
    let least = x.values().iter().copied().fold(if has_zeros { 0.0 } else { f64::INFINITY }, f64::min);
    if least == 0.0 || !least.is_finite() {
        return Ok(None);
    }
    let bytes = entries * (size_of::<f64>() + size_of::<u32>()) as f64;
    let advice = format!("give {}, which keeps zeros", SCALE_FEATURES.set_to(Scaling::Rows));
    resources.admit(bytes, "shifting the features", &advice)?;
    let shifted_row = |i: usize| {
        let mut row = vec![-least; x.width()];
        for (j, value) in x.row(i) {
            row[j] = value - least;
        }
        row.into_iter().enumerate()
    };
    Ok(Some(Csr::from_rows(x.width(), (0..x.height()).map(shifted_row))))
}

/// The stored entries of row `i`, after those rules of scaling that keep zeros. A gap stays NaN.
fn scaled_row(x: &Csr<f64>, i: usize, scaling: Scaling) -> impl Iterator<Item = (usize, f64)> {
    let sizes = x.row(i).map(|(_, value)| value.abs()).filter(|size| !size.is_nan());
    let divisor: f64 = match scaling {
        Scaling::Rows => sizes.sum(),
        Scaling::Pyg => sizes.sum::<f64>().max(1.0),
        _ => 1.0,
    };
    x.row(i).map(move |(j, value)| {
        let is_binarised = scaling == Scaling::Binary && !value.is_nan();
        (j, if is_binarised { 1.0 } else { value / divisor })
    })
}
