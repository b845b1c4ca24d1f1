//! What comes of training.

use faer::Mat;

use super::scores::{Score, warnings};
use crate::nn::model::Model;
use crate::note::Note;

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

/// The gain g(λ) of a model's layers. Where each pair of channels has a separate filter, it is the root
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

    /// The name, the mean and the standard deviation of each figure on the test part, and then of the baseline's.
    pub fn test_spreads(&self) -> Vec<(&'static str, f64, f64)> {
        let Some(first) = self.runs.iter().find_map(|run| run.test.as_ref()) else { return Vec::new() };
        let mut spreads = Vec::new();
        for (name, _) in [first.figures(), first.baselines()].concat() {
            let spread = self.spread(|run| run.test.as_ref()?.figure(name));
            spreads.extend(spread.map(|(mean, deviation)| (name, mean, deviation)));
        }
        spreads
    }

    /// Warns if the model is no better than the baseline, or never names a class.
    pub(crate) fn warnings(&self) -> Vec<Note> {
        warnings_of_runs(self.model.kind().name(), &self.runs)
    }
}

/// The same for some `runs` of the model of this `name`. They are judged on the test part, or else on the validation part.
pub(crate) fn warnings_of_runs(name: &str, runs: &[Run]) -> Vec<Note> {
    let scores: Vec<&Score> =
        runs.iter().filter_map(|run| run.test.as_ref().or(run.validation.as_ref())).collect();
    warnings(name, &scores)
}

/// How some [`Candidate`](crate::nn::Candidate)s did on the same splits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The networks, in the order in which they were asked for.
    pub networks: Vec<Trained>,
    /// Labelling, if it was asked for and can do the task.
    pub baseline: Option<Baseline>,
}

/// How labelling did, over the seeds and folds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baseline {
    /// The mean and the sample standard deviation of the test accuracy, if the splits have a test part.
    pub test_accuracy: Option<(f64, f64)>,
    /// The same of the macro-F1.
    pub test_macro_f1: Option<(f64, f64)>,
    /// The mean time of a run.
    pub seconds: f64,
    /// How many of the networks come before it.
    pub(crate) position: usize,
}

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
        self.test.as_ref().map_or(Vec::new(), Score::figures)
    }

    /// What the best of several runs is chosen by. It is 0 without a validation part.
    pub(crate) fn validation_loss(&self) -> f64 {
        self.validation.as_ref().map_or(0.0, |score| score.loss)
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

/// The mean and the sample standard deviation, unless there are no values. One value has the deviation 0.
pub(crate) fn spread(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let values: Vec<f64> = values.collect();
    if values.is_empty() {
        return None;
    }
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some((mean, (squares / (count - 1.0).max(1.0)).sqrt()))
}
