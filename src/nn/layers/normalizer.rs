//! γ ⊙ (x − μ)/σ + β, with μ and σ over a batch's nodes or over one node's channels.

use super::{Parameters, Real, Role, Tape, Var};
use crate::nn::config::Norm;
use crate::nn::tape::{Activation, Normalization, RunningMoments};

/// Batch normalisation, layer normalisation, or nothing.
pub(crate) struct Normalizer(Option<Normalization>);

impl Normalizer {
    /// Its parameters have PyTorch's names after `name`, and PyTorch's starting values.
    pub fn new(parameters: &mut Parameters, name: &str, norm: Norm, width: usize) -> Self {
        if norm == Norm::None {
            return Self(None);
        }
        let mut row =
            |part: &str, value, role| parameters.constant_row(&format!("{name}.{part}"), width, value, role);
        let running = (norm == Norm::Batch).then(|| RunningMoments {
            mean: row("running_mean", 0.0, Role::RunningStatistic),
            variance: row("running_var", 1.0, Role::RunningStatistic),
        });
        let gamma = row("weight", 1.0, Role::LaterLayer);
        let beta = parameters.bias(&format!("{name}.bias"), width, 0.0);
        Self(Some(Normalization { running, gamma, beta }))
    }

    pub fn apply<T: Real>(&self, tape: &mut Tape<'_, T>, x: Var) -> Var {
        self.apply_with(tape, x, Activation::default())
    }

    /// The normalisation and then the `activation`, in one pass.
    pub fn apply_with<T: Real>(&self, tape: &mut Tape<'_, T>, x: Var, activation: Activation) -> Var {
        tape.normalize(x, self.0, activation)
    }
}
