//! The training loop.

use std::time::Instant;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::data::{Dataset, Part, Split};
use crate::error::{Error, Result};
use crate::hash;
use crate::linalg::recurrence::Block;
use crate::nn::config::settings::{Recipe, Select};
use crate::nn::model::network::Network;
use crate::nn::prepare::batch::Batch;
use crate::nn::prepare::stage::Stage;
use crate::nn::tape::{Pool, Tape};
use crate::nn::train::adam::Adam;
use crate::nn::train::loss::Targets;
use crate::nn::train::score::Score;

/// A loss that has grown this many times over will not come back.
const DIVERGED: f64 = 1e3;

/// One training of one model, from one seed on one split.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The seed of the starting weights, the dropout and a random split.
    pub seed: u64,
    /// The number of values that were learned.
    pub parameters: usize,
    /// Each epoch that was run.
    pub history: Vec<Epoch>,
    /// The epoch whose weights were kept, counted from 1.
    pub kept: usize,
    /// Those weights on the training part, without dropout.
    pub train: Score,
    /// The same on the validation part, if there is one.
    pub validation: Option<Score>,
    /// The same on the test part, which nothing else looks at.
    pub test: Option<Score>,
    /// The time of the run, without the set-up that all runs share.
    pub seconds: f64,
}

impl Run {
    /// The accuracy and the task's other [metrics](Score::metrics) on the test part, by their names.
    pub fn test_figures(&self) -> Vec<(&'static str, f64)> {
        self.test
            .iter()
            .flat_map(|score| [("accuracy", score.accuracy)].into_iter().chain(score.metrics()))
            .collect()
    }
}

/// One point of a learning curve.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Epoch {
    /// The mean training loss, with dropout.
    pub loss: f64,
    /// How the weights did after it.
    pub validation: Option<Score>,
}

/// What stays the same throughout a run.
#[derive(Clone, Copy)]
pub(crate) struct RunContext<'a> {
    pub stage: &'a Stage<f32>,
    pub network: &'a Network<f32>,
    pub recipe: &'a Recipe,
    pub targets: &'a Targets<'a>,
    pub seed: u64,
}

impl RunContext<'_> {
    /// Trains, and returns the weights that were kept. `goes_on` hears of each epoch, and may end the run.
    pub fn run(
        self,
        dataset: &Dataset,
        split: &Split,
        goes_on: &(dyn Fn() -> bool + Sync),
    ) -> Result<(Run, Vec<Block<f32>>)> {
        let (start, recipe) = (Instant::now(), self.recipe);
        let part = |part| split.items(part).filter(|&item| dataset.is_labelled(item)).collect::<Vec<_>>();
        let (mut trainer, mut evaluator) =
            (Trainer::new(self, part(Part::Train)), Evaluator::new(self, part(Part::Validation)));
        let (mut latest, mut best) = (trainer.weights.clone(), trainer.weights.clone());
        let (mut history, mut record) = (Vec::<Epoch>::new(), None::<(usize, [f64; 2])>);
        let mut loss = trainer.epoch(0);
        for epoch in 1..=recipe.epochs {
            latest
                .iter_mut()
                .zip(&trainer.weights)
                .for_each(|(to, from)| to.as_mut_slice().copy_from_slice(from.as_slice()));
            // One epoch's weights are judged while the next epoch runs.
            let (next, validation) = rayon::join(
                || (epoch < recipe.epochs).then(|| trainer.epoch(epoch)),
                || evaluator.score(&latest),
            );
            let badness = validation.as_ref().map(|score| match recipe.select {
                Select::Accuracy => [-score.merit(), score.loss],
                Select::Loss | Select::Last => [score.loss, 0.0],
            });
            history.push(Epoch { loss, validation });
            check_loss(&history, recipe)?;
            let improved = badness.filter(|&badness| record.is_none_or(|(_, least)| badness < least));
            record = improved.map(|badness| (epoch, badness)).or(record);
            if improved.is_some() || badness.is_none() || recipe.select == Select::Last {
                std::mem::swap(&mut best, &mut latest);
            }
            match (next, record) {
                _ if !goes_on() => break,
                (_, Some((since, _))) if recipe.patience > 0 && epoch - since >= recipe.patience => break,
                (next, _) => loss = next.unwrap_or(loss),
            }
        }
        drop((trainer, evaluator, latest));
        let kept = record.filter(|_| recipe.select != Select::Last).map_or(history.len(), |record| record.0);
        let [train, test] =
            [Part::Train, Part::Test].map(|which| Evaluator::new(self, part(which)).score(&best));
        let train = train
            .filter(|score| score.loss.is_finite())
            .ok_or_else(|| diverged("is not finite", kept, recipe))?;
        let (validation, parameters) =
            (history[kept - 1].validation.clone(), self.network.parameters.count());
        let seconds = start.elapsed().as_secs_f64();
        Ok((Run { seed: self.seed, parameters, history, kept, train, validation, test, seconds }, best))
    }

    fn batches<'a>(&'a self, items: &'a [usize]) -> impl Iterator<Item = Batch<f32>> + 'a {
        self.stage
            .cut(items, self.recipe.batch_size)
            .into_iter()
            .map(|items| self.stage.batch(items, self.network.hops()))
    }
}

fn check_loss(history: &[Epoch], recipe: &Recipe) -> Result<()> {
    let (first, Epoch { loss, validation }) = (history[0].loss, &history[history.len() - 1]);
    if !loss.is_finite() || validation.as_ref().is_some_and(|score| !score.loss.is_finite()) {
        Err(diverged("is not finite", history.len(), recipe))
    } else if *loss > DIVERGED * first.max(1.0) {
        Err(diverged(&format!("grew from {first:.3} to {loss:.3e}"), history.len(), recipe))
    } else {
        Ok(())
    }
}

fn diverged(how: &str, epoch: usize, recipe: &Recipe) -> Error {
    Error::Numerical(format!(
        "training diverged: the loss {how} at epoch {epoch}; try a --lr below {}, --scale-features standard, or a normalized operator",
        recipe.lr
    ))
}

/// The items of one part. If they make one batch, it is built once.
struct Batches {
    items: Vec<usize>,
    only: Option<Batch<f32>>,
}

impl Batches {
    fn new(job: RunContext<'_>, mut items: Vec<usize>) -> Self {
        job.stage.groups.iter().for_each(|groups| items.sort_by_key(|&item| groups[item]));
        let one = job.stage.cut(&items, job.recipe.batch_size).len() == 1;
        let only = if one { job.batches(&items).next() } else { None };
        Self { items, only }
    }

    fn shuffle(&mut self, job: RunContext<'_>, seed: u64) {
        match &job.stage.groups {
            _ if self.only.is_some() => {}
            Some(groups) => self.items.sort_by_cached_key(|&item| hash::pair(seed, groups[item] as u64)),
            None => self.items.shuffle(&mut ChaCha8Rng::seed_from_u64(seed)),
        }
    }

    fn for_each(&self, job: RunContext<'_>, mut visit: impl FnMut(&Batch<f32>)) {
        match &self.only {
            Some(batch) => visit(batch),
            None => job.batches(&self.items).for_each(|batch| visit(&batch)),
        }
    }
}

struct Trainer<'a> {
    job: RunContext<'a>,
    batches: Batches,
    weights: Vec<Block<f32>>,
    adam: Adam,
    pool: Pool<f32>,
    steps: u64,
}

impl<'a> Trainer<'a> {
    fn new(job: RunContext<'a>, items: Vec<usize>) -> Self {
        let weights = job.network.parameters.initial(job.seed);
        let adam = Adam::new(&job.network.parameters, &weights, job.recipe);
        Self { job, batches: Batches::new(job, items), weights, adam, pool: Pool::new(), steps: 0 }
    }

    /// A step of Adam for each batch, after `done` epochs. Returns the mean loss.
    fn epoch(&mut self, done: usize) -> f64 {
        let (job, mut total) = (self.job, 0.0);
        self.batches.shuffle(job, hash::pair(job.seed, self.steps));
        self.adam.pace = 0.5f64.powf(done.checked_div(job.recipe.halve_every).unwrap_or(0) as f64);
        self.batches.for_each(job, |batch| {
            self.steps += 1;
            let mut tape = Tape::new(&self.weights, &mut self.pool, Some(hash::pair(self.steps, job.seed)));
            let logits = job.network.forward(&mut tape, batch);
            let mut gradient = tape.like(logits);
            gradient.as_mut_slice().copy_from_slice(tape.value(logits).as_slice());
            total +=
                batch.items.len() as f64 * job.targets.differentiate(&batch.items, gradient.as_mut_slice());
            let gradients = tape.gradients(logits, gradient);
            self.adam.step(&mut self.weights, &gradients);
            gradients.into_iter().flatten().for_each(|block| self.pool.give(block));
        });
        total / self.batches.items.len() as f64
    }
}

struct Evaluator<'a> {
    job: RunContext<'a>,
    batches: Batches,
    pool: Pool<f32>,
}

impl<'a> Evaluator<'a> {
    fn new(job: RunContext<'a>, items: Vec<usize>) -> Self {
        Self { job, batches: Batches::new(job, items), pool: Pool::new() }
    }

    fn score(&mut self, weights: &[Block<f32>]) -> Option<Score> {
        let (job, mut logits) = (self.job, Vec::new());
        self.batches
            .for_each(job, |batch| logits.extend(job.network.evaluate(weights, batch, &mut self.pool)));
        (!logits.is_empty()).then(|| job.targets.score(&self.batches.items, logits))
    }
}
