//! The training loop of one run: epochs, validation, early stopping and the choice of the weights to keep.

use std::time::Instant;

use super::epoch::{Evaluator, RunContext, Trainer};
use super::results::{Epoch, Run};
use super::scores::Score;
use crate::data::{Dataset, Part, Split};
use crate::error::{Error, Result};
use crate::linalg::Block;
use crate::nn::config::{Recipe, Scaling, Select};
use crate::option::{OptionName, SCALE_FEATURES};

const LEARNING_RATE: OptionName = OptionName("lr");

/// A loss that has grown to this many times the first epoch's is taken to have diverged. A judgement.
const DIVERGENCE_FACTOR: f64 = 1e3;

/// An early epoch may rank the examples well, and still be too unsure to name the rare class for any. It is kept only if its
/// AUC is higher by this much. A judgement, near the noise of an AUC on a few dozen rare examples.
const UNNAMED_CLASS_PENALTY: f64 = 0.02;

/// Called after each epoch. It ends the run early with `Ok(false)`, and abandons it with an error.
pub(super) type KeepGoing<'a> = dyn Fn() -> Result<bool> + Sync + 'a;

/// What the epochs of a run leave.
struct Fitted {
    history: Vec<Epoch>,
    /// The epoch that the `weights` are from, counted from 1.
    kept: usize,
    weights: Vec<Block<f32>>,
}

/// Trains on a split, scores the weights that were kept, and returns those too.
pub(super) fn fit(
    context: RunContext<'_>,
    dataset: &Dataset,
    split: &Split,
    keep_going: &KeepGoing<'_>,
) -> Result<(Run, Vec<Block<f32>>)> {
    let start = Instant::now();
    let labelled = |part| split.items(part).filter(|&item| dataset.is_labelled(item)).collect::<Vec<_>>();
    let trainer = Trainer::new(context, labelled(Part::Train));
    let validator = Evaluator::new(context, labelled(Part::Validation));
    let Fitted { history, kept, weights } = run_epochs(trainer, validator, context.recipe, keep_going)?;

    let train = match Evaluator::new(context, labelled(Part::Train)).score(&weights) {
        Some(score) if score.loss.is_finite() => score,
        _ => return Err(diverged("is not finite", kept, context.recipe)),
    };
    let test = Evaluator::new(context, labelled(Part::Test)).score(&weights);
    let run = Run {
        seed: context.seed,
        parameters: context.network.parameters.count(),
        validation: history[kept - 1].validation.clone(),
        history,
        kept,
        train,
        test,
        seconds: start.elapsed().as_secs_f64(),
    };
    Ok((run, weights))
}

/// The loop over the epochs. Each epoch's weights are validated while the next epoch trains, so the trainer is
/// always one epoch ahead.
fn run_epochs(
    mut trainer: Trainer<'_>,
    mut validator: Evaluator<'_>,
    recipe: &Recipe,
    keep_going: &KeepGoing<'_>,
) -> Result<Fitted> {
    let mut snapshot = trainer.weights.clone();
    let mut kept_weights = trainer.weights.clone();
    let mut kept = 0;
    let mut history = Vec::new();
    let mut stopping = EarlyStopping { recipe, best: None };
    let mut loss = trainer.train_epoch(0);
    for epoch in 1..=recipe.epochs {
        for (copy, weights) in snapshot.iter_mut().zip(&trainer.weights) {
            copy.as_mut_slice().copy_from_slice(weights.as_slice());
        }
        let (next_loss, validation) = rayon::join(
            || (epoch < recipe.epochs).then(|| trainer.train_epoch(epoch)),
            || validator.score(&snapshot),
        );
        // Without a validation part, the latest epoch counts as the best.
        let is_best = validation.as_ref().is_none_or(|score| stopping.observe(epoch, score));
        history.push(Epoch { loss, validation });
        check_for_divergence(&history, recipe)?;
        if is_best || recipe.select == Select::Last {
            std::mem::swap(&mut kept_weights, &mut snapshot);
            kept = epoch;
        }
        if !keep_going()? || stopping.has_run_out(epoch) {
            break;
        }
        loss = next_loss.unwrap_or(loss);
    }
    Ok(Fitted { history, kept, weights: kept_weights })
}

/// Follows the best validation result, and how long ago it was.
struct EarlyStopping<'a> {
    recipe: &'a Recipe,
    best: Option<BestEpoch>,
}

struct BestEpoch {
    epoch: usize,
    rank: Rank,
}

/// Orders validation scores, from the best up. The second field only breaks ties.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Rank {
    pub criterion: f64,
    pub tie_break: f64,
}

impl Rank {
    /// The rank of a `score` by a `rule`. Where a part has one class and so no AUC, the loss decides.
    pub fn of(score: &Score, rule: Select) -> Self {
        match (rule, score.auc) {
            (Select::Accuracy, _) => Self { criterion: -score.main_metric(), tie_break: score.loss },
            (Select::Auc, Some(auc)) => {
                let penalty = if score.unnamed_classes.is_empty() { 0.0 } else { UNNAMED_CLASS_PENALTY };
                Self { criterion: 1.0 - auc + penalty, tie_break: score.loss }
            }
            (Select::Auc | Select::Loss | Select::Last, _) => Self { criterion: score.loss, tie_break: 0.0 },
        }
    }
}

impl EarlyStopping<'_> {
    /// Takes note of an epoch's validation `score`, and returns whether it is the best so far.
    fn observe(&mut self, epoch: usize, score: &Score) -> bool {
        let rank = Rank::of(score, self.recipe.select);
        let is_best = self.best.as_ref().is_none_or(|best| rank < best.rank);
        if is_best {
            self.best = Some(BestEpoch { epoch, rank });
        }
        is_best
    }

    /// Whether the recipe's patience is used up at this `epoch`. A patience of 0 never is.
    fn has_run_out(&self, epoch: usize) -> bool {
        let patience = self.recipe.patience;
        patience > 0 && self.best.as_ref().is_some_and(|best| epoch - best.epoch >= patience)
    }
}

/// Fails if the latest epoch's loss is not finite, or has grown far beyond the first.
fn check_for_divergence(history: &[Epoch], recipe: &Recipe) -> Result<()> {
    let epoch = history.len();
    let first = history[0].loss;
    let Epoch { loss, validation } = &history[epoch - 1];
    if !loss.is_finite() || validation.as_ref().is_some_and(|score| !score.loss.is_finite()) {
        return Err(diverged("is not finite", epoch, recipe));
    }
    // A first loss that happens to be near 0 must not make an ordinary one look large.
    if *loss > DIVERGENCE_FACTOR * first.max(1.0) {
        return Err(diverged(&format!("grew from {first:.3} to {loss:.3e}"), epoch, recipe));
    }
    Ok(())
}

fn diverged(how: &str, epoch: usize, recipe: &Recipe) -> Error {
    Error::Numerical(format!(
        "training diverged: the loss {how} at epoch {epoch}; try a {LEARNING_RATE} below {}, {}, or a normalized operator",
        recipe.lr,
        SCALE_FEATURES.set_to(Scaling::Standard)
    ))
}
