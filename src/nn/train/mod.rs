//! Training and comparing models.
//!
//! A [`Session`] prepares each model on a data set once. The prepared model makes a run for each seed and fold,
//! several at a time, and [`fit`] is the loop over the epochs of one run.

mod adam;
mod comparison;
mod epoch;
mod evaluate;
mod fit;
mod objective;
mod options;
mod results;
mod runs;
mod scores;
mod session;
mod watcher;

pub use comparison::{Candidate, compare, compare_candidates};
pub(super) use fit::Rank;
#[cfg(test)]
pub(super) use objective::Objective;
pub use options::TrainOptions;
pub use results::{Baseline, Comparison, Epoch, LearnedResponse, Run, Trained};
pub(super) use results::{spread, warnings_of_runs};
pub use scores::Score;
pub(super) use session::Session;
pub use watcher::Watcher;

use super::config::{ModelKind, check_use};
use crate::data::Dataset;
use crate::error::Result;
use crate::note::Noted;

/// Trains a model once, by its default recipe.
pub fn train(dataset: &Dataset, kind: ModelKind) -> Result<Trained> {
    Ok(train_with(dataset, kind, &TrainOptions::default())?.value)
}

/// Trains a model as `options` say. A setting that it has no use for is an error.
pub fn train_with(dataset: &Dataset, kind: ModelKind, options: &TrainOptions) -> Result<Noted<Trained>> {
    let mut session = Session::new(dataset, options)?;
    check_use(&[kind], &options.settings, &session.spec)?;
    let tell_watcher = |number, run: &Run| options.watch(|watcher| watcher.run_ended(number, run));
    let value = session.train(kind, &options.settings, &options.run_numbers(), &tell_watcher)?;
    session.notes.extend(value.warnings());
    Ok(Noted { value, notes: session.into_notes() })
}
