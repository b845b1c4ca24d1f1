//! γ ⊙ (x − μ)/σ + β, with μ and σ over a batch's nodes or over one node's channels.

use super::{Parameters, Real, Role, Tape, Var};
use crate::nn::config::Norm;
use crate::nn::tape::RunningMoments;

/// Batch normalisation, layer normalisation, or nothing.
pub(crate) struct Normalizer {
    /// Only batch normalisation has these.
    running: Option<RunningMoments>,
    /// The scale of each channel. Without one, nothing is normalised.
    gamma: Option<Var>,
    /// The shift of each channel, unless the network has no biases.
    beta: Option<Var>,
}

impl Normalizer {
    /// Its parameters have PyTorch's names after `name`, and PyTorch's starting values.
    pub fn new(parameters: &mut Parameters, name: &str, norm: Norm, width: usize) -> Self {
        if norm == Norm::None {
            return Self { running: None, gamma: None, beta: None };
        }
        let mut row =
            |part: &str, value, role| parameters.constant_row(&format!("{name}.{part}"), width, value, role);
        let running = (norm == Norm::Batch).then(|| RunningMoments {
            mean: row("running_mean", 0.0, Role::RunningStatistic),
            variance: row("running_var", 1.0, Role::RunningStatistic),
        });
        let gamma = Some(row("weight", 1.0, Role::LaterLayer));
        let beta = parameters.bias(&format!("{name}.bias"), width, 0.0);
        Self { running, gamma, beta }
    }

    pub fn apply<T: Real>(&self, tape: &mut Tape<'_, T>, x: Var) -> Var {
        let Some(gamma) = self.gamma else { return x };
        let standardised = match self.running {
            Some(running) => tape.batch_norm(x, running),
            None => tape.layer_norm(x),
        };
        let scaled = tape.weighted_sum(&[standardised], gamma);
        tape.add_bias(scaled, self.beta)
    }
}
