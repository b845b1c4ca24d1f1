//! Residuals: what is left of each reading when the neighbours' prediction of it is taken off.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};
use rayon::prelude::*;

use super::robust::{median, spread};
use crate::analysis::denoise::series::{Series, mean, or_zero, times_of_readings};
use crate::linalg::SparseMatrix;

/// A sensor is predicted from at most this many neighbours, those with the heaviest edges. It bounds the time.
const MAX_NEIGHBORS: usize = 12;
/// The coefficients are drawn towards the edges' weights, by a prior with a variance of one over this. A judgement.
const RIDGE: f64 = 10.0;
/// A regression needs this many readings for each coefficient, or it would explain the faults too. A judgement.
const MIN_READINGS_PER_COEFFICIENT: usize = 5;
/// The rounds of reweighting, and the residual, in standard deviations, at which a reading counts half. Cauchy's
/// weights with this scale lose about 8% of the efficiency on normal noise.
const REWEIGHTINGS: usize = 3;
const HALF_WEIGHT_RESIDUAL: f64 = 2.0;

/// A sensor's closest neighbours, with weights whose sizes add up to 1.
pub(super) fn closest(edges: &SparseMatrix, sensor: usize) -> Vec<(usize, f64)> {
    let mut neighbors: Vec<(usize, f64)> = edges.row(sensor).collect();
    neighbors.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    neighbors.truncate(MAX_NEIGHBORS);
    let total: f64 = neighbors.iter().map(|(_, weight)| weight.abs()).sum();
    neighbors.into_iter().map(|(j, weight)| (j, weight / total)).collect()
}

/// Each reading less the weighted mean of its neighbours' `trusted` ones, or less its signal's median if there is none.
pub(super) fn residuals_from_means(edges: &SparseMatrix, readings: &Series, trusted: &Series) -> Series {
    let medians: Vec<f64> = (0..readings.steps).map(|t| median(readings.rows().map(|row| row[t]))).collect();
    Series::from_fn(readings.sensors(), readings.steps, |i, t| {
        let measured = || edges.row(i).filter(|&(j, _)| !trusted.row(j)[t].is_nan());
        let total: f64 = measured().map(|(_, weight)| weight.abs()).sum();
        let prediction: f64 =
            measured().map(|(j, weight)| weight / total * (trusted.row(j)[t] - medians[t])).sum();
        readings.row(i)[t] - medians[t] - prediction
    })
}

/// Each reading less a robust regression on the neighbours' values in `filled`, which has no gaps. It is
/// fitted where `trusted` has a value.
pub(super) fn residuals_from_regression(
    edges: &SparseMatrix,
    readings: &Series,
    trusted: &Series,
    filled: &Series,
) -> Series {
    let centres: Vec<f64> = filled.rows().map(|row| median(row.iter().copied())).collect();
    let residuals_at = |sensor: usize| {
        let neighbors = closest(edges, sensor);
        let row = readings.row(sensor);
        let times = times_of_readings(row);
        let predictors = Mat::from_fn(times.len(), neighbors.len(), |k, member| {
            let j = neighbors[member].0;
            filled.row(j)[times[k]] - centres[j]
        });
        let weights = Col::from_fn(neighbors.len(), |member| neighbors[member].1);
        let own = Col::from_fn(times.len(), |k| row[times[k]] - centres[sensor]);
        let is_trusted: Vec<bool> = times.iter().map(|&t| !trusted.row(sensor)[t].is_nan()).collect();
        let fitted = regress(&predictors, centred(own - &predictors * weights, &is_trusted), &is_trusted);
        let mut residuals = vec![f64::NAN; row.len()];
        for (&t, &residual) in times.iter().zip(fitted.iter()) {
            residuals[t] = residual;
        }
        residuals
    };
    let values = (0..readings.sensors()).into_par_iter().flat_map_iter(residuals_at).collect();
    Series { steps: readings.steps, values }
}

/// The residuals of a ridge regression of `target` on the `predictors`, by iteratively reweighted least squares.
fn regress(predictors: &Mat<f64>, target: Col<f64>, is_trusted: &[bool]) -> Col<f64> {
    let (count, width) = predictors.shape();
    if width == 0
        || is_trusted.iter().filter(|&&is_trusted| is_trusted).count() < MIN_READINGS_PER_COEFFICIENT * width
    {
        return target;
    }
    let mut residuals = target.clone();
    for _ in 0..REWEIGHTINGS {
        let scale = HALF_WEIGHT_RESIDUAL * spread(residuals.iter().copied());
        let weights =
            Col::from_fn(count, |k| f64::from(is_trusted[k]) / (1.0 + or_zero(residuals[k] / scale).powi(2)));
        // Taking the weighted means off the predictors fits an intercept.
        let means = predictors.transpose() * &weights / weights.sum();
        let weighted = Mat::from_fn(count, width, |k, j| weights[k] * (predictors[(k, j)] - means[j]));
        let mut normal = weighted.transpose() * predictors;
        let variance = mean((0..count).map(|k| weights[k] * target[k] * target[k]));
        for j in 0..width {
            normal[(j, j)] += RIDGE * variance;
        }
        // Only a fit that is already perfect leaves the matrix singular.
        let Ok(factor) = normal.llt(Side::Lower) else { break };
        residuals = centred(&target - predictors * factor.solve(weighted.transpose() * &target), is_trusted);
    }
    residuals
}

/// The `values` less the median of the trusted ones.
fn centred(values: Col<f64>, is_trusted: &[bool]) -> Col<f64> {
    let centre = or_zero(median((0..values.nrows()).filter(|&k| is_trusted[k]).map(|k| values[k])));
    Col::from_fn(values.nrows(), |k| values[k] - centre)
}
