//! Adam (Kingma and Ba 2015), with the L2 penalty added to the gradient as the GCN papers do.

use rayon::prelude::*;

use crate::linalg::recurrence::Block;
use crate::linalg::vectorized;
use crate::nn::config::settings::Recipe;
use crate::nn::layers::parameters::{Parameters, Role};

const BETAS: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;
/// What decays below this becomes 0, since arithmetic on subnormal numbers is a hundred times slower.
const TINY: f32 = 1e-15;
/// How much of a running statistic each batch replaces, as in PyTorch.
const MOMENTUM: f32 = 0.1;
const SHARE: usize = 1 << 16;

pub(crate) struct Adam {
    states: Vec<State>,
    steps: i32,
    /// The share of the learning rates that is in force.
    pub pace: f64,
}

struct State {
    role: Role,
    rate: f64,
    decay: f32,
    mean: Vec<f32>,
    square: Vec<f32>,
}

impl Adam {
    pub fn new(parameters: &Parameters, weights: &[Block<f32>], recipe: &Recipe) -> Self {
        let state = |(role, block): (Role, &Block<f32>)| {
            let (rate, decay) = match role {
                Role::Filter => (recipe.filter_lr, recipe.filter_decay),
                Role::Later if !recipe.decay_all => (recipe.lr, 0.0),
                _ => (recipe.lr, recipe.weight_decay),
            };
            let length = block.as_slice().len();
            State { role, rate, decay: decay as f32, mean: vec![0.0; length], square: vec![0.0; length] }
        };
        Self {
            states: parameters.list.iter().map(|own| own.role).zip(weights).map(state).collect(),
            steps: 0,
            pace: 1.0,
        }
    }

    pub fn step(&mut self, weights: &mut [Block<f32>], gradients: &[Option<Block<f32>>]) {
        self.steps = self.steps.saturating_add(1);
        // The averages start at 0, and dividing by these shares makes up for it.
        let [first, second] = BETAS.map(|beta| 1.0 - f64::from(beta).powi(self.steps));
        for ((state, block), gradient) in self.states.iter_mut().zip(weights).zip(gradients) {
            let Some(gradient) = gradient else { continue };
            if state.role == Role::Statistic {
                block
                    .as_mut_slice()
                    .iter_mut()
                    .zip(gradient.as_slice())
                    .for_each(|(w, g)| *w += MOMENTUM * (g - *w));
                continue;
            }
            let (rate, decay, lift) =
                ((self.pace * state.rate / first) as f32, state.decay, second.sqrt().recip() as f32);
            let update = |w: &mut [f32], m: &mut [f32], v: &mut [f32], g: &[f32]| {
                let flushed = |x: f32, least: f32| if x.abs() < least { 0.0 } else { x };
                vectorized(
                    #[inline(always)]
                    || {
                        for (((w, m), v), g) in w.iter_mut().zip(m).zip(v).zip(g) {
                            let g = flushed(g + decay * *w, TINY);
                            *m = flushed(BETAS[0] * *m + (1.0 - BETAS[0]) * g, TINY);
                            *v = flushed(BETAS[1] * *v + (1.0 - BETAS[1]) * g * g, TINY * TINY);
                            *w = flushed(*w - rate * *m / (lift * v.sqrt() + EPSILON), TINY);
                        }
                    },
                )
            };
            let [w, m, v] =
                [block.as_mut_slice(), &mut state.mean, &mut state.square].map(|x| x.par_chunks_mut(SHARE));
            (w, m, v, gradient.as_slice().par_chunks(SHARE))
                .into_par_iter()
                .for_each(|(w, m, v, g)| update(w, m, v, g));
        }
    }
}
