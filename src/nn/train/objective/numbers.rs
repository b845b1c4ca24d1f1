//! Regression. The network predicts each target in standard deviations from its training mean, so that one learning rate
//! suits every unit, and no target swamps another.

use super::LossSum;
use crate::data::{Targets, is_constant};
use crate::error::{Error, Result, quoted};
use crate::linalg::Real;
use crate::nn::model::Outputs;
use crate::nn::train::results::spread;
use crate::nn::train::scores::{Errors, Score};

pub(super) struct Numbers<'a> {
    targets: &'a Targets,
    /// For each of the network's outputs, its column among the targets.
    columns: Vec<usize>,
    /// The same outputs' means and deviations.
    moments: Vec<[f64; 2]>,
}

/// The outputs of a network that learns the `targets` of the examples in `train`.
pub(super) fn outputs(targets: &Targets, train: &[usize]) -> Result<Outputs> {
    let mut moments = Vec::new();
    for (j, name) in targets.names().iter().enumerate() {
        let fault = |what: &str| Error::Invalid(format!("the target {} {what}", quoted(name)));
        match spread(train.iter().filter_map(|&item| targets.get(item, j))) {
            None => return Err(fault("has no value in the training part of the split")),
            Some((_, deviation)) if !deviation.is_finite() => {
                return Err(fault("is too large to square; scale it down"));
            }
            // Nothing is left of a constant once its mean is taken off, so any deviation would do.
            Some((mean, deviation)) => {
                moments.push([mean, if is_constant(mean, deviation) { 1.0 } else { deviation }])
            }
        }
    }
    Ok(Outputs { names: targets.names().to_vec(), moments })
}

impl<'a> Numbers<'a> {
    /// Finds the `outputs` among the `targets` by name. A single target may be called anything.
    pub fn new(targets: &'a Targets, outputs: &Outputs) -> Result<Self> {
        let is_single = targets.names().len() == 1 && outputs.names.len() == 1;
        let mut columns = Vec::new();
        for name in &outputs.names {
            match targets.names().iter().position(|other| other == name || is_single) {
                Some(column) => columns.push(column),
                None => {
                    return Err(Error::Invalid(format!(
                        "the model's target {} is not among those given",
                        quoted(name)
                    )));
                }
            }
        }
        Ok(Self { targets, columns, moments: outputs.moments.clone() })
    }

    /// Adds the loss Σ (z − y)² of one example over its known targets y, and replaces its outputs z by the gradient.
    pub fn add_loss<T: Real>(&self, item: usize, row: &mut [T], sum: &mut LossSum) {
        for (j, z) in row.iter_mut().enumerate() {
            let Some(actual) = self.targets.get(item, self.columns[j]) else {
                *z = T::ZERO;
                continue;
            };
            let [mean, deviation] = self.moments[j];
            let error = z.wide() - (actual - mean) / deviation;
            sum.loss += error * error;
            sum.weight += 1.0;
            *z = T::of(2.0 * error);
        }
    }

    /// All of a score but the loss.
    pub fn metrics(&self, items: &[usize], outputs: &[f32]) -> Score {
        let mut errors = Vec::new();
        for (j, (&column, &[mean, deviation])) in self.columns.iter().zip(&self.moments).enumerate() {
            let rows = outputs.chunks_exact(self.columns.len()).zip(items);
            let pairs: Vec<(f64, f64)> = rows
                .filter_map(|(row, &item)| {
                    Some((mean + deviation * f64::from(row[j]), self.targets.get(item, column)?))
                })
                .collect();
            errors.extend(Errors::new(&self.targets.names()[column], &pairs, mean));
        }
        let mean_of = |figure: fn(&Errors) -> Option<f64>| {
            spread(errors.iter().filter_map(figure)).map(|(mean, _)| mean)
        };
        Score {
            accuracy: f64::NAN,
            rmse: mean_of(|errors| Some(errors.rmse)),
            mae: mean_of(|errors| Some(errors.mae)),
            r2: mean_of(|errors| errors.r2),
            baseline_rmse: mean_of(|errors| Some(errors.baseline_rmse)),
            errors,
            ..Score::default()
        }
    }
}
