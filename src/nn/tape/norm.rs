//! What follows a layer, in one operation: normalisation, ReLU, dropout and a residual sum.
//!
//! Only the input is kept for the backward pass. That computes the steps between again, which is faster than reading them.

use super::affine::add_entries;
use super::rectifier::Rectifier;
use super::standardize::{ColumnMoments, Scaler};
use super::{Tape, Var, add_scaled};
use crate::linalg::{Real, in_tiles};

/// The parameters in which batch normalisation keeps each channel's mean and variance over past batches.
#[derive(Clone, Copy)]
pub(crate) struct RunningMoments {
    pub mean: Var,
    pub variance: Var,
}

/// The parameters of a normalisation.
#[derive(Clone, Copy)]
pub(crate) struct Normalization {
    /// Without these, each row is standardised (Ba et al. 2016). With them each column is (Ioffe and Szegedy 2015): in
    /// training by the batch's mean and variance, and otherwise by these. In place of a gradient they get the batch's
    /// figures, which the optimiser averages into them.
    pub running: Option<RunningMoments>,
    pub gamma: Var,
    pub beta: Option<Var>,
}

/// What follows the normalisation, in this order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Activation {
    pub relu: bool,
    /// The share of the entries that is dropped in training.
    pub dropout: f64,
    /// A value to be added.
    pub residual: Option<Var>,
}

impl<T: Real> Tape<'_, T> {
    /// The normalisation, if there is one, and then the `activation`.
    pub fn normalize(&mut self, x: Var, norm: Option<Normalization>, activation: Activation) -> Var {
        let Activation { relu, dropout, residual } = activation;
        // Step by step, standardising, γ, β and ReLU would each be an operation.
        let steps = norm.map_or(0, |norm| 2 + usize::from(norm.beta.is_some())) + usize::from(relu);
        let mask = self.mask_after(steps, dropout);
        let Some(fused) =
            (steps + usize::from(mask.is_some()) + usize::from(residual.is_some())).checked_sub(1)
        else {
            return x;
        };
        self.count_fused(fused);
        let rectifier = Rectifier { floor: if relu { T::ZERO } else { T::neg_infinity() }, mask };
        let scaler = norm.map(|norm| self.scaler(x, norm));

        let mut y = self.block_like(x);
        let width = y.width;
        let input = self.value(x).as_slice();
        let addend = residual.map(|residual| self.value(residual).as_slice());
        in_tiles(
            y.as_mut_slice(),
            width,
            #[inline(always)]
            |first, y| {
                let x = &input[first..][..y.len()];
                match &scaler {
                    Some(scaler) => scaler.apply(y, x),
                    None => y.copy_from_slice(x),
                }
                rectifier.apply(y, first);
                if let Some(addend) = addend {
                    add_entries(y, &addend[first..]);
                }
            },
        );

        let arguments = [x].into_iter().chain(residual).chain(norm.map(|norm| norm.gamma));
        self.record(y, arguments, move |back, mut g| {
            if let Some(residual) = residual {
                back.accumulate(residual, |dr, add| add_scaled(dr, add, T::ONE, &g));
            }
            let input = back.value(x).as_slice();
            let Some((norm, scaler)) = norm.zip(scaler) else {
                rectifier.backward(&mut g, input);
                return back.add(x, g);
            };
            let sums = scaler.backward(&mut g, input, rectifier);
            let (dgamma, dbeta) = sums.split_at(width);
            back.add_partial_sums(norm.gamma, dgamma);
            if let Some(beta) = norm.beta {
                back.add_partial_sums(beta, dbeta);
            }
            if let Some((running, columns)) = norm.running.zip(scaler.columns) {
                // As in PyTorch, the running variance is the unbiased estimate.
                let rows = g.rows as f64;
                let bessel_correction = T::of(rows / (rows - 1.0).max(1.0));
                let unbiased: Vec<T> = columns.variance.iter().map(|&v| bessel_correction * v).collect();
                back.add_partial_sums(running.mean, &columns.mean);
                back.add_partial_sums(running.variance, &unbiased);
            }
            back.add(x, g);
        })
    }

    /// The numbers with which `norm` works on `x`.
    fn scaler(&self, x: Var, norm: Normalization) -> Scaler<T> {
        let row = |parameter| self.value(parameter).as_slice().to_vec();
        let width = self.width(x);
        let columns = norm.running.map(|running| match self.training_seed {
            Some(_) => ColumnMoments::of(self.value(x)),
            None => ColumnMoments::new(row(running.mean), row(running.variance)),
        });
        Scaler::new(columns, row(norm.gamma), norm.beta.map_or_else(|| vec![T::ZERO; width], row))
    }
}
