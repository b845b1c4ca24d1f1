//! Adam (Kingma and Ba 2015), with the L2 penalty added to the gradient as the GCN papers do.

use rayon::prelude::*;

use crate::linalg::Block;
use crate::linalg::vectorized;
use crate::nn::config::Recipe;
use crate::nn::layers::{Parameters, Role};

/// The decay of the gradient's running mean. This and the next two are the paper's defaults.
const BETA_1: f32 = 0.9;
/// The decay of its running mean square.
const BETA_2: f32 = 0.999;
/// Keeps the step finite where the mean square is 0.
const EPSILON: f32 = 1e-8;
/// What decays below this becomes 0, because arithmetic on subnormal numbers is very slow. Even its square is a
/// normal number in single precision.
const TINY: f32 = 1e-15;
/// How much of a running statistic each batch replaces. It is PyTorch's default for batch normalisation.
const STATISTIC_MOMENTUM: f32 = 0.1;
/// The weights that one parallel task updates. A judgement: small layers stay on one thread.
const WEIGHTS_PER_TASK: usize = 1 << 16;

/// The optimiser's state for all parameters of a network.
pub(super) struct Adam {
    states: Vec<ParameterState>,
    steps: i32,
    /// The factor that the schedule puts on all learning rates.
    pub rate_factor: f64,
}

struct ParameterState {
    role: Role,
    learning_rate: f64,
    weight_decay: f32,
    /// The running mean of each entry's gradient: the paper's m.
    mean: Vec<f32>,
    /// The running mean of its square: the paper's v.
    mean_square: Vec<f32>,
}

/// The factors of one step on one parameter.
#[derive(Clone, Copy)]
struct Step {
    /// The learning rate, divided by 1 − β₁ᵗ.
    rate: f32,
    /// 1/√(1 − β₂ᵗ).
    root_correction: f32,
    weight_decay: f32,
}

impl Adam {
    pub fn new(parameters: &Parameters, weights: &[Block<f32>], recipe: &Recipe) -> Self {
        let mut states = Vec::new();
        for (role, block) in parameters.roles().zip(weights) {
            let (learning_rate, weight_decay) = match role {
                Role::Filter => (recipe.filter_lr, recipe.filter_decay),
                Role::LaterLayer if !recipe.decay_all => (recipe.lr, 0.0),
                _ => (recipe.lr, recipe.weight_decay),
            };
            let length = block.as_slice().len();
            states.push(ParameterState {
                role,
                learning_rate,
                weight_decay: weight_decay as f32,
                mean: vec![0.0; length],
                mean_square: vec![0.0; length],
            });
        }
        Self { states, steps: 0, rate_factor: 1.0 }
    }

    /// Updates each of the `weights` that has a gradient.
    pub fn step(&mut self, weights: &mut [Block<f32>], gradients: &[Option<Block<f32>>]) {
        self.steps = self.steps.saturating_add(1);
        // The running means start at 0, and dividing by 1 − βᵗ corrects that bias.
        let mean_bias = 1.0 - f64::from(BETA_1).powi(self.steps);
        let square_bias = 1.0 - f64::from(BETA_2).powi(self.steps);
        for ((state, block), gradient) in self.states.iter_mut().zip(weights).zip(gradients) {
            let Some(gradient) = gradient else { continue };
            if state.role == Role::RunningStatistic {
                for (running, of_batch) in block.as_mut_slice().iter_mut().zip(gradient.as_slice()) {
                    *running += STATISTIC_MOMENTUM * (of_batch - *running);
                }
                continue;
            }
            let step = Step {
                rate: (self.rate_factor * state.learning_rate / mean_bias) as f32,
                root_correction: square_bias.sqrt().recip() as f32,
                weight_decay: state.weight_decay,
            };
            let chunks = (
                block.as_mut_slice().par_chunks_mut(WEIGHTS_PER_TASK),
                state.mean.par_chunks_mut(WEIGHTS_PER_TASK),
                state.mean_square.par_chunks_mut(WEIGHTS_PER_TASK),
                gradient.as_slice().par_chunks(WEIGHTS_PER_TASK),
            );
            chunks.into_par_iter().for_each(|(w, m, v, g)| step.apply(w, m, v, g));
        }
    }
}

impl Step {
    /// Updates the weights `w` and the running means `m` and `v` from the gradients `g`.
    fn apply(self, w: &mut [f32], m: &mut [f32], v: &mut [f32], g: &[f32]) {
        let Self { rate, root_correction, weight_decay } = self;
        vectorized(
            #[inline(always)]
            || {
                for (((w, m), v), g) in w.iter_mut().zip(m).zip(v).zip(g) {
                    let g = flush_to_zero(g + weight_decay * *w, TINY);
                    *m = flush_to_zero(BETA_1 * *m + (1.0 - BETA_1) * g, TINY);
                    *v = flush_to_zero(BETA_2 * *v + (1.0 - BETA_2) * g * g, TINY * TINY);
                    *w = flush_to_zero(*w - rate * *m / (root_correction * v.sqrt() + EPSILON), TINY);
                }
            },
        )
    }
}

#[inline(always)]
fn flush_to_zero(x: f32, threshold: f32) -> f32 {
    if x.abs() < threshold { 0.0 } else { x }
}
