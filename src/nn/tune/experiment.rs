//! Runs that can be broken off and taken up again, at an equal number of parameters.

use std::collections::BTreeMap;

use crate::data::Dataset;
use crate::error::Result;
use crate::hash;
use crate::nn::config::check_use;
use crate::nn::train::Session;
use crate::nn::train::spread;
use crate::nn::{ModelKind, Recipe, Settings, TrainOptions};
use crate::note::{Note, Noted};

/// The widest layer that a budget of parameters may lead to.
const MAX_WIDTH: usize = 65536;

/// Part of each run's key. It goes up when training changes, so that older runs are not mixed with new ones.
const TRAINING: u64 = 1;

/// The figures of one run, under the names of `compare`'s columns, such as `test_accuracy`.
#[derive(Clone, Debug, PartialEq)]
pub struct Figures(pub(crate) BTreeMap<String, f64>);

impl Figures {
    /// Each name and value, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, &value)| (name.as_str(), value))
    }
}

impl FromIterator<(String, f64)> for Figures {
    fn from_iter<I: IntoIterator<Item = (String, f64)>>(figures: I) -> Self {
        Self(figures.into_iter().collect())
    }
}

/// Where runs that have ended are kept, such as a [`Journal`](crate::io::Journal). A run's key is a hash of the
/// data, the recipe, the split and the seed.
pub trait Record: Sync {
    /// The run of this key, if it has ended before.
    fn get(&self, key: &str) -> Option<Figures>;

    /// Keeps a run that has just ended.
    fn add(&self, key: &str, figures: &Figures) -> Result<()>;
}

/// How one model of an experiment is trained.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExperimentOptions {
    /// What all models share. Each takes those of the settings that apply to it.
    pub training: TrainOptions,
    /// This model's own settings. One that does not apply gets a warning.
    pub settings: Settings,
    /// The number of parameters that the hidden width is chosen to come nearest to.
    pub parameters: Option<usize>,
}

/// One model on one data set, over its seeds and folds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The width that met the budget, if there is one and the model has a width to choose.
    pub hidden: Option<usize>,
    /// Each run's figures.
    pub runs: Vec<Figures>,
    /// How many of those were known already.
    pub resumed: usize,
}

impl Outcome {
    /// The mean and the sample standard deviation of a figure, over the runs that have it.
    pub fn spread(&self, figure: &str) -> Option<(f64, f64)> {
        spread(self.runs.iter().filter_map(|run| run.0.get(figure).copied()))
    }
}

/// Trains a model, except for the runs that a `record` has, and adds each other to it as soon as it ends. A model
/// that cannot do the task has no runs, and a warning.
pub fn experiment(
    dataset: &Dataset,
    kind: ModelKind,
    options: &ExperimentOptions,
    record: Option<&dyn Record>,
) -> Result<Noted<Outcome>> {
    let ExperimentOptions { training: options, settings: own, parameters } = options;
    let (mut session, mut settings) = (Session::new(dataset, options)?, options.settings.with(own));
    session
        .notes
        .extend(check_use(&[kind], own, &session.spec).err().map(|error| Note::warning(error.to_string())));
    if let Some(reason) = kind.refusal(&session.spec) {
        let notes = vec![Note::warning(format!("{kind} is left out: {reason}"))];
        return Ok(Noted { value: Outcome { hidden: None, runs: Vec::new(), resumed: 0 }, notes });
    }
    let mut hidden = None;
    if let Some(budget) = parameters.filter(|_| settings.hidden.is_none()) {
        let prepared = session.prepare(kind, &settings)?;
        hidden = width_for(budget, |width| prepared.parameters_at(width));
        let count = prepared.parameters_at(hidden.unwrap_or(1));
        if count.abs_diff(budget) > budget / 10 {
            session
                .notes
                .push(Note::warning(format!("{kind} comes no nearer to {budget} parameters than {count}")));
        }
        let layers = Some(kind.recipe(&settings, &session.spec)?.layers);
        settings = settings.with(&Settings {
            hidden: hidden.map(|width| vec![width]),
            layers,
            ..Settings::default()
        });
    }
    let (recipe, folds) = (kind.recipe(&settings, &session.spec)?, options.splitting.folds());
    // Only what differs from the defaults counts, so that a setting that is added later changes no key.
    let defaults = Recipe::default().settings().given();
    let changes = recipe
        .settings()
        .given()
        .into_iter()
        .filter(|own| !defaults.contains(own))
        .map(|(name, value)| format!("{name} {value}"));
    let words = changes.chain([kind.to_string(), options.splitting.to_string()]);
    let cell = words.map(|word| hash::text(&word)).fold(hash::pair(TRAINING, dataset.digest()), hash::pair);
    let key = |number: usize| {
        format!("{cell:016x} seed {} run {} fold {}", options.seed, number / folds, number % folds)
    };
    let numbers = 0..options.runs * folds;
    let mut runs: BTreeMap<usize, Figures> =
        numbers.clone().filter_map(|number| Some((number, record?.get(&key(number))?))).collect();
    let (resumed, new) = (runs.len(), Vec::from_iter(numbers.filter(|number| !runs.contains_key(number))));
    if !new.is_empty() {
        let prepared = session.prepare(kind, &settings)?;
        let figures = |run: &crate::nn::Run| -> Figures {
            let costs = [
                ("parameters", run.parameters as f64),
                ("setup_seconds", prepared.setup_seconds),
                ("epoch_seconds", run.seconds / run.history.len() as f64),
            ];
            let test = run.test_figures().into_iter().map(|(name, value)| (format!("test_{name}"), value));
            Figures(test.chain(costs.map(|(name, value)| (name.into(), value))).collect())
        };
        let fresh = prepared
            .run(&new, &|number, run, _| record.map_or(Ok(()), |own| own.add(&key(number), &figures(run))))?
            .tell(&mut session.notes);
        runs.extend(new.iter().copied().zip(fresh.iter().map(figures)));
    }
    Ok(Noted {
        value: Outcome { hidden, runs: runs.into_values().collect(), resumed },
        notes: session.into_notes(),
    })
}

/// The width whose `count` is nearest to the budget, unless the count does not depend on it.
fn width_for(budget: usize, count: impl Fn(usize) -> usize) -> Option<usize> {
    let widths: Vec<usize> = (1..=MAX_WIDTH).collect();
    let below = widths.partition_point(|&width| count(width) < budget);
    let nearest = [below.max(1), (below + 1).min(MAX_WIDTH)]
        .into_iter()
        .min_by_key(|&width| count(width).abs_diff(budget));
    nearest.filter(|_| count(2) != count(4))
}
