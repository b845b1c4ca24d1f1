//! One pass over a part of the data: to train on it, or to score weights on it.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::adam::Adam;
use super::objective::Objective;
use super::scores::Score;
use crate::hash;
use crate::linalg::Block;
use crate::nn::config::Recipe;
use crate::nn::model::Network;
use crate::nn::prepare::{Batch, PreparedData};
use crate::nn::tape::{BlockPool, Tape};

/// What stays the same throughout a run.
#[derive(Clone, Copy)]
pub(super) struct RunContext<'a> {
    pub data: &'a PreparedData<f32>,
    pub network: &'a Network<f32>,
    pub recipe: &'a Recipe,
    pub objective: &'a Objective<'a>,
    pub seed: u64,
}

/// The examples of one part of a split, in batches.
struct Batches<'a> {
    context: RunContext<'a>,
    items: Vec<usize>,
    /// If all examples make one batch, it is built only once.
    single: Option<Batch<f32>>,
}

impl<'a> Batches<'a> {
    fn new(context: RunContext<'a>, mut items: Vec<usize>) -> Self {
        let RunContext { data, network, recipe, .. } = context;
        data.sort_by_group(&mut items);
        let is_single = data.split_into_batches(&items, recipe.batch_size).len() == 1;
        let single = is_single.then(|| data.batch(&items, network.hops()));
        Self { context, items, single }
    }

    /// Puts the examples in a random order, in which each group stays together.
    fn shuffle(&mut self, seed: u64) {
        if self.single.is_some() {
            return;
        }
        match &self.context.data.groups {
            Some(groups) => self.items.sort_by_cached_key(|&item| hash::pair(seed, groups[item] as u64)),
            None => self.items.shuffle(&mut ChaCha8Rng::seed_from_u64(seed)),
        }
    }

    /// Builds each batch in turn, and lets `visit` work on it.
    fn for_each(&self, mut visit: impl FnMut(&Batch<f32>)) {
        if let Some(batch) = &self.single {
            return visit(batch);
        }
        let RunContext { data, network, recipe, .. } = self.context;
        for items in data.split_into_batches(&self.items, recipe.batch_size) {
            visit(&data.batch(items, network.hops()));
        }
    }
}

/// Holds the weights, and improves them on the training examples.
pub(super) struct Trainer<'a> {
    pub weights: Vec<Block<f32>>,
    context: RunContext<'a>,
    batches: Batches<'a>,
    adam: Adam,
    pool: BlockPool<f32>,
    /// The batches so far. Each shuffle and each dropout is seeded by this count and the run's seed.
    steps: u64,
}

impl<'a> Trainer<'a> {
    pub fn new(context: RunContext<'a>, items: Vec<usize>) -> Self {
        let parameters = &context.network.parameters;
        let weights = parameters.initial(context.seed);
        let adam = Adam::new(parameters, &weights, context.recipe);
        Self {
            weights,
            context,
            batches: Batches::new(context, items),
            adam,
            pool: BlockPool::new(),
            steps: 0,
        }
    }

    /// Makes a step of Adam for each batch, and returns the mean loss.
    pub fn train_epoch(&mut self, epochs_done: usize) -> f64 {
        let RunContext { network, recipe, objective, seed, .. } = self.context;
        let halvings = epochs_done.checked_div(recipe.halve_every).unwrap_or(0);
        self.adam.rate_factor = 0.5f64.powf(halvings as f64);
        self.batches.shuffle(hash::pair(seed, self.steps));
        let mut total_loss = 0.0;
        self.batches.for_each(|batch| {
            self.steps += 1;
            let mut tape = Tape::for_training(&self.weights, &mut self.pool, hash::pair(self.steps, seed));
            let logits = network.forward(&mut tape, batch);

            // The loss turns a copy of the logits into their gradient.
            let mut gradient = tape.block_like(logits);
            gradient.as_mut_slice().copy_from_slice(tape.value(logits).as_slice());
            let loss = objective.loss_and_gradient(&batch.items, gradient.as_mut_slice());
            total_loss += batch.items.len() as f64 * loss;

            let gradients = tape.gradients(logits, gradient);
            self.adam.step(&mut self.weights, &gradients);
            for block in gradients.into_iter().flatten() {
                self.pool.give(block);
            }
        });
        total_loss / self.batches.items.len() as f64
    }
}

/// Scores weights on one part of a split, without dropout.
pub(super) struct Evaluator<'a> {
    context: RunContext<'a>,
    batches: Batches<'a>,
    pool: BlockPool<f32>,
}

impl<'a> Evaluator<'a> {
    pub fn new(context: RunContext<'a>, items: Vec<usize>) -> Self {
        Self { context, batches: Batches::new(context, items), pool: BlockPool::new() }
    }

    /// The score, unless the part is empty.
    pub fn score(&mut self, weights: &[Block<f32>]) -> Option<Score> {
        if self.batches.items.is_empty() {
            return None;
        }
        let mut logits = Vec::new();
        self.batches
            .for_each(|batch| logits.extend(self.context.network.evaluate(weights, batch, &mut self.pool)));
        Some(self.context.objective.score(&self.batches.items, logits))
    }
}
