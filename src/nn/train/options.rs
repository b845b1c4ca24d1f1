//! How to train, and what that means for each run.
//!
//! Runs are numbered through all folds of the first seed, then all folds of the second, and so on.

use std::sync::Arc;

use super::watcher::Watcher;
use crate::data::{Dataset, Split, Splitting};
use crate::error::Result;
use crate::nn::config::Settings;
use crate::note::Note;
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
    /// Who hears of results before all are there.
    pub watcher: Option<Arc<dyn Watcher>>,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            settings: Settings::default(),
            splitting: Splitting::default(),
            runs: 1,
            seed: 0,
            resources: Resources::default(),
            watcher: None,
        }
    }
}

impl TrainOptions {
    /// The numbers of all runs.
    pub(crate) fn run_numbers(&self) -> Vec<usize> {
        (0..self.runs * self.splitting.folds()).collect()
    }

    /// The seed of the run of this `number`.
    pub(crate) fn seed_of(&self, number: usize) -> u64 {
        self.seed.wrapping_add((number / self.splitting.folds()) as u64)
    }

    /// Its split.
    pub(crate) fn split_of(&self, dataset: &Dataset, number: usize, notes: &mut Vec<Note>) -> Result<Split> {
        let folds = self.splitting.folds();
        self.splitting.split(dataset, number / folds, number % folds, self.seed_of(number), notes)
    }

    /// Calls `tell` with the watcher, if there is one.
    pub(crate) fn watch(&self, tell: impl FnOnce(&dyn Watcher)) {
        if let Some(watcher) = &self.watcher {
            tell(watcher.as_ref());
        }
    }
}
