//! Training and comparing models.
//!
//! A [`Session`] prepares each model on a data set once. The prepared model makes a run for each seed and fold,
//! several at a time, and [`fit`] is the loop over the epochs of one run.

mod adam;
pub(super) mod baseline;
mod epoch;
mod fit;
mod results;
mod runs;
mod score;
mod session;
mod targets;

pub(super) use results::spread;
pub use results::{Epoch, LearnedResponse, Run, Trained};
pub use score::Score;
pub(super) use session::Session;
#[cfg(test)]
pub(super) use targets::Targets;

use super::config::{ModelKind, Settings, check_use};
use crate::data::{Dataset, Splitting};
use crate::error::{Error, Result};
use crate::note::{Note, Noted};
use crate::resources::Resources;

/// How to train.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainOptions {
    /// Changes to the model's recipe.
    pub settings: Settings,
    /// How the labelled examples are split.
    pub splitting: Splitting,
    /// How often to train, with the seeds `seed`, `seed` + 1, …; once by default.
    pub runs: usize,
    /// The first run's seed.
    pub seed: u64,
    /// The memory limit, the progress callback and the way to cancel.
    pub resources: Resources,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            splitting: Splitting::default(),
            runs: 1,
            seed: 0,
            resources: Resources::default(),
        }
    }
}

/// Trains a model once, by its default recipe.
pub fn train(dataset: &Dataset, kind: ModelKind) -> Result<Trained> {
    Ok(train_with(dataset, kind, &TrainOptions::default())?.value)
}

/// Trains a model as `options` say. A setting that it has no use for is an error.
pub fn train_with(dataset: &Dataset, kind: ModelKind, options: &TrainOptions) -> Result<Noted<Trained>> {
    let mut session = Session::new(dataset, options)?;
    check_use(&[kind], &options.settings, &session.spec)?;
    let value = session.train(kind, &options.settings)?;
    Ok(Noted { value, notes: session.into_notes() })
}

/// Trains several models on the same splits, and decomposes the graph at most once. Each takes the settings
/// that apply to it. One that cannot do the task, or does not fit in memory, is left out with a warning,
/// unless no other is left.
pub fn compare(
    dataset: &Dataset,
    kinds: &[ModelKind],
    options: &TrainOptions,
) -> Result<Noted<Vec<Trained>>> {
    let mut session = Session::new(dataset, options)?;
    check_use(kinds, &options.settings, &session.spec)?;
    let mut trained = Vec::new();
    for (index, &kind) in kinds.iter().enumerate() {
        let error = match session.train(kind, &options.settings) {
            Ok(model) => {
                trained.push(model);
                continue;
            }
            Err(error) => error,
        };
        let is_unsuited = kind.refusal(&session.spec).is_some() || matches!(error, Error::Memory { .. });
        let others_remain = !trained.is_empty() || index + 1 < kinds.len();
        if is_unsuited && others_remain {
            session.notes.push(Note::warning(format!("{kind} is left out: {}", error.message())));
        } else if let Error::Numerical(cause) = error {
            return Err(Error::Numerical(format!("{kind}: {cause}")));
        } else {
            return Err(error);
        }
    }
    Ok(Noted { value: trained, notes: session.into_notes() })
}
