//! γ ⊙ (x − μ)/σ + β, with μ and σ over a batch's nodes or over one node's channels.

use super::{Parameters, Real, Tape, Var};
use crate::nn::Norm;
use crate::nn::layers::parameters::Role;

pub(crate) struct Normalizer {
    /// γ and β, unless nothing is normalised.
    affine: Option<(Var, Option<Var>)>,
    /// The running mean and variance of batch normalisation.
    running: Option<[Var; 2]>,
}

impl Normalizer {
    pub fn new(parameters: &mut Parameters, name: &str, norm: Norm, width: usize) -> Self {
        let mut row = |part: &str, start, role| parameters.row(&format!("{name}.{part}"), width, start, role);
        let running = (norm == Norm::Batch)
            .then(|| [row("running_mean", 0.0, Role::Statistic), row("running_var", 1.0, Role::Statistic)]);
        let gamma = (norm != Norm::None).then(|| row("weight", 1.0, Role::Later));
        Self {
            affine: gamma.map(|gamma| (gamma, parameters.bias(&format!("{name}.bias"), width, 0.0))),
            running,
        }
    }

    pub fn apply<T: Real>(&self, tape: &mut Tape<'_, T>, x: Var) -> Var {
        let Some((gamma, beta)) = self.affine else { return x };
        let standard = match self.running {
            Some(running) => tape.batch_norm(x, running),
            None => tape.layer_norm(x),
        };
        let scaled = tape.mix(&[standard], gamma);
        tape.add_bias(scaled, beta)
    }
}
