//! Prepares models on one data set, and keeps what they can share.

use std::sync::Arc;
use std::time::Instant;

use super::objective::is_skewed_pair;
use super::options::TrainOptions;
use super::results::{Run, Trained};
use super::runs::{PreparedModel, RunSetup};
use crate::data::mapped::MappedFeatures;
use crate::data::{Dataset, Features, Part};
use crate::error::{Error, Result};
use crate::graph::Laplacian;
use crate::nn::config::{Encoding, Hints, ModelConfig, ModelKind, Recipe, Select, Settings, TaskSpec};
use crate::nn::prepare::{FourierBasis, PreparedData};
use crate::nn::tasks::TaskGraph;
use crate::note::Note;
use crate::option::OptionName;

const RUNS: OptionName = OptionName("runs");
const SELECT: OptionName = OptionName("select");

/// More runs than this are taken for a mistake. A judgement.
const MAX_RUNS: usize = 100_000;

/// What the models that are trained on one data set share.
pub(crate) struct Session<'a> {
    pub dataset: &'a Dataset,
    pub options: &'a TrainOptions,
    pub spec: TaskSpec,
    /// The notes of all models so far, with repeats.
    pub notes: Vec<Note>,
    last_basis: Option<CachedBasis>,
}

/// A Fourier basis, kept for the next model that asks for the same one.
#[derive(Clone)]
struct CachedBasis {
    basis: Arc<FourierBasis<f32>>,
    laplacian: Laplacian,
    frequencies: usize,
    /// The set-up time of the model that computed it. It is added to that of each model that reuses it, so that
    /// their times can be compared.
    seconds: f64,
}

impl<'a> Session<'a> {
    pub fn new(dataset: &'a Dataset, options: &'a TrainOptions) -> Result<Self> {
        if !(1..=MAX_RUNS).contains(&options.runs) {
            return Err(Error::Usage(format!("{RUNS} must be between 1 and {MAX_RUNS}")));
        }
        let notes = dataset.review();
        options.watch(|watcher| watcher.notes(&notes));
        // A fault in the split is reported when a model is prepared.
        let first_split = options.split_of(dataset, 0, &mut Vec::new()).ok();
        let sample = dataset.mapped_features.as_ref().map(MappedFeatures::sample).transpose()?;
        let hints = Hints {
            training_examples: first_split.as_ref().map_or(0, |split| split.items(Part::Train).count()),
            words_on_disk: sample.is_some_and(|sample| sample.is_bag_of_words(&sample.summaries())),
            width_on_disk: dataset.mapped_features.as_ref().map(|features| features.matrix.width()),
            mixed_table: dataset.features().is_some_and(Features::is_mixed_table),
            skewed_pair: dataset
                .labels()
                .zip(first_split)
                .is_some_and(|(labels, split)| is_skewed_pair(labels, &split)),
        };
        let spec = TaskSpec { hints, ..TaskSpec::of(dataset) };
        Ok(Self { dataset, options, spec, notes, last_basis: None })
    }

    /// The notes in their order, without repeats.
    pub fn into_notes(self) -> Vec<Note> {
        let mut seen = foldhash::HashSet::default();
        self.notes.into_iter().filter(|note| seen.insert(note.to_string())).collect()
    }

    /// Does all that a model's runs share: its recipe, its features, and its operator or basis.
    pub fn prepare(&mut self, kind: ModelKind, settings: &Settings) -> Result<PreparedModel<'a>> {
        let Self { dataset, options, .. } = *self;
        let start = Instant::now();
        let recipe = kind.recipe(settings, &self.spec)?;
        let task = TaskGraph::new(dataset, &recipe, None)?;
        // The first split is made now, so that a fault in it shows before any time goes into the set-up.
        let first = RunSetup::new(dataset, options, 0, recipe.minority_weight)?;
        if settings.select == Some(Select::Auc) && !first.objective.has_two_classes() {
            return Err(Error::Usage(format!(
                "{} needs two classes, with one for each example",
                SELECT.set_to(Select::Auc)
            )));
        }
        let outputs = first.objective.outputs.names.len();
        let task = task.sampled_for(dataset, &first.split);
        let is_fitted_to_split = task.scaling_sample.is_some();
        self.notes.extend(first.notes);
        let encoding = Encoding::fit(&task, dataset, recipe.scale_features, &mut self.notes)?;

        let cached = self.cached_basis(kind, &recipe);
        let known_basis = cached.as_ref().map(|cached| cached.basis.clone());
        let config = ModelConfig { kind, recipe, spec: self.spec.clone(), encoding };
        let data =
            PreparedData::new(dataset, task, &config, known_basis, &options.resources, &mut self.notes)?;
        let mut setup_seconds = start.elapsed().as_secs_f64();
        if let Some(cached) = cached {
            setup_seconds += cached.seconds;
        } else if let Some(basis) = &data.domain.basis {
            self.last_basis = Some(CachedBasis {
                basis: basis.clone(),
                laplacian: config.recipe.laplacian,
                frequencies: config.recipe.frequencies,
                seconds: setup_seconds,
            });
        }
        Ok(PreparedModel { dataset, options, config, data, outputs, is_fitted_to_split, setup_seconds })
    }

    /// Prepares a model, makes the runs of these `numbers`, and keeps the weights of the best. `on_run_end` gets each run's
    /// number and figures.
    pub fn train(
        &mut self,
        kind: ModelKind,
        settings: &Settings,
        numbers: &[usize],
        on_run_end: &(dyn Fn(usize, &Run) + Sync),
    ) -> Result<Trained> {
        let prepared = self.prepare(kind, settings)?;
        self.options.watch(|watcher| watcher.notes(&self.notes));
        Ok(prepared.train(numbers, on_run_end)?.tell(&mut self.notes))
    }

    /// The last basis, if this model needs the same one.
    fn cached_basis(&self, kind: ModelKind, recipe: &Recipe) -> Option<CachedBasis> {
        let cached = self.last_basis.as_ref()?;
        let is_same = cached.laplacian == recipe.laplacian && cached.frequencies == recipe.frequencies;
        (kind.needs_basis() && is_same).then(|| cached.clone())
    }
}
