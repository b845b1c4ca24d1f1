//! Training and comparing models, and what comes of it.

pub(super) mod adam;
pub(super) mod fit;
pub(super) mod loss;
pub(super) mod score;
pub(super) mod session;

pub(super) use session::Session;

use faer::Mat;

use super::{Model, ModelKind};
use crate::data::{Dataset, Splitting};
use crate::error::{Error, Result};
use crate::nn::config::kind::check_use;
use crate::nn::config::settings::Settings;
use crate::nn::train::fit::Run;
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
    /// The memory limit and the progress callback.
    pub resources: Resources,
}

impl Default for TrainOptions {
    fn default() -> Self {
        let (settings, splitting, resources) = Default::default();
        Self { settings, splitting, runs: 1, seed: 0, resources }
    }
}

/// A model, and how its runs went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The weights of the run of lowest validation loss.
    pub model: Model,
    /// A run for each seed, or for each fold of each seed.
    pub runs: Vec<Run>,
    /// Which of them the model is from.
    pub best: usize,
    /// The time to prepare the features and the operator or the basis.
    pub setup_seconds: f64,
    /// The model's filters, unless it has none.
    pub response: Option<LearnedResponse>,
}

/// The gain g(λ) of a model's layers. Where each pair of channels has a filter of its own, it is the root
/// mean square of their gains.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LearnedResponse {
    /// The graph's eigenvalues for a model that works in the basis, and otherwise even steps up to the bound.
    pub eigenvalues: Vec<f64>,
    /// A name for each column, such as `layer1`.
    pub names: Vec<String>,
    /// A row per eigenvalue and a column per layer.
    pub gains: Mat<f64>,
}

impl Trained {
    /// The mean and the sample standard deviation of a figure, over the runs that have it.
    pub fn spread(&self, figure: impl Fn(&Run) -> Option<f64>) -> Option<(f64, f64)> {
        spread(self.runs.iter().filter_map(figure))
    }
}

/// The mean and the sample standard deviation, unless there are no values.
pub(crate) fn spread(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let values: Vec<f64> = values.collect();
    let (count, mean) = (values.len() as f64, values.iter().sum::<f64>() / values.len() as f64);
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (count > 0.0).then(|| (mean, (squares / (count - 1.0).max(1.0)).sqrt()))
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
    let (mut session, mut value) = (Session::new(dataset, options)?, Vec::new());
    check_use(kinds, &options.settings, &session.spec)?;
    for (place, &kind) in kinds.iter().enumerate() {
        let (refuses, others) =
            (kind.refusal(&session.spec).is_some(), !value.is_empty() || place + 1 < kinds.len());
        match session.train(kind, &options.settings) {
            Err(error) if others && (refuses || matches!(error, Error::Memory { .. })) => {
                session.notes.push(Note::warning(format!("{kind} is left out: {error}")));
            }
            Err(Error::Numerical(cause)) => return Err(Error::Numerical(format!("{kind}: {cause}"))),
            trained => value.push(trained?),
        }
    }
    Ok(Noted { value, notes: session.into_notes() })
}
