//! One model of an experiment on one data set.
//!
//! 1. If there is a budget of parameters, choose the hidden width that comes nearest to it.
//! 2. Give each run a key, which is a hash of all that decides its result.
//! 3. Take the runs that the record already has, and train the others, so that a broken-off experiment resumes.

use std::collections::BTreeMap;

use crate::data::{Dataset, Features};
use crate::error::Result;
use crate::hash;
use crate::nn::config::check_use;
use crate::nn::train::{Session, spread, warnings_of_runs};
use crate::nn::{ModelKind, Recipe, Run, Score, Settings, TrainOptions};
use crate::note::{Note, Noted};

/// The widest layer that a budget of parameters may lead to, which is the limit of the setting `hidden`.
const MAX_WIDTH: usize = 65536;

/// A model that misses the budget by more than one part in this many gets a warning. It is a judgement.
const BUDGET_SLACK: usize = 10;

/// Part of each run's key. It goes up when training changes, so that older runs are not mixed with new ones.
const TRAINING_VERSION: u64 = 1;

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
    /// The model's kind.
    pub kind: ModelKind,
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
    let mut session = Session::new(dataset, &options.training)?;
    if let Err(error) = check_use(&[kind], &options.settings, &session.spec) {
        session.notes.push(Note::warning(error.message()));
    }
    if let Some(reason) = kind.refusal(&session.spec) {
        let notes = vec![Note::warning(format!("{kind} is left out: {reason}"))];
        return Ok(Noted { value: Outcome { kind, hidden: None, runs: Vec::new(), resumed: 0 }, notes });
    }

    let mut settings = options.training.settings.with(&options.settings);
    let mut hidden = None;
    if let Some(budget) = options.parameters
        && settings.hidden.is_none()
    {
        hidden = choose_width(&mut session, kind, &settings, budget)?;
        // The model keeps the depth at which its parameters were counted.
        settings.layers = Some(kind.recipe(&settings, &session.spec)?.layers);
        settings.hidden = hidden.map(|width| vec![width]);
    }

    let keys = run_keys(dataset, kind, &kind.recipe(&settings, &session.spec)?, &options.training);
    let mut runs: Vec<Option<Figures>> = keys.iter().map(|key| record?.get(key)).collect();
    let missing: Vec<usize> = (0..runs.len()).filter(|&number| runs[number].is_none()).collect();
    if !missing.is_empty() {
        let prepared = session.prepare(kind, &settings)?;
        let trained = prepared.run(&missing, &|number, run, _| match record {
            Some(record) => record.add(&keys[number], &figures_of(run, prepared.setup_seconds)),
            None => Ok(()),
        })?;
        let trained = trained.tell(&mut session.notes);
        session.notes.extend(warnings_of_runs(kind.name(), &trained));
        for (&number, run) in missing.iter().zip(trained) {
            runs[number] = Some(figures_of(&run, prepared.setup_seconds));
        }
    }
    let resumed = runs.len() - missing.len();
    let outcome = Outcome { kind, hidden, runs: runs.into_iter().flatten().collect(), resumed };
    Ok(Noted { value: outcome, notes: session.into_notes() })
}

/// The hidden width at which the model comes nearest to the `budget` of parameters, if it has a width to choose.
fn choose_width(
    session: &mut Session<'_>,
    kind: ModelKind,
    settings: &Settings,
    budget: usize,
) -> Result<Option<usize>> {
    let prepared = session.prepare(kind, settings)?;
    let width = nearest_width(budget, &|width| prepared.parameters_at(width));
    let count = prepared.parameters_at(width.unwrap_or(1));
    if count.abs_diff(budget) > budget / BUDGET_SLACK {
        let text = format!("{kind} comes no nearer to {budget} parameters than {count}");
        session.notes.push(Note::warning(text));
    }
    Ok(width)
}

/// The width whose number of `parameters` is nearest to the `budget`, by bisection. There is none if the number does
/// not grow with the width.
fn nearest_width(budget: usize, parameters: &dyn Fn(usize) -> usize) -> Option<usize> {
    if parameters(2) == parameters(4) {
        return None;
    }
    let widths: Vec<usize> = (1..=MAX_WIDTH).collect();
    let widest_under_budget = widths.partition_point(|&width| parameters(width) < budget);
    let narrower = widest_under_budget.max(1);
    let wider = (widest_under_budget + 1).min(MAX_WIDTH);
    let miss = |width| parameters(width).abs_diff(budget);
    Some(if miss(narrower) <= miss(wider) { narrower } else { wider })
}

/// The key in a [`Record`] of each run and fold, in the order of their numbers. Stored records depend on its form.
fn run_keys(dataset: &Dataset, kind: ModelKind, recipe: &Recipe, training: &TrainOptions) -> Vec<String> {
    // Only what differs from the defaults counts, so that a setting that is added later changes no key.
    let defaults = Recipe::default().settings().given();
    let mut words = Vec::new();
    for setting in recipe.settings().given() {
        if !defaults.contains(&setting) {
            let (name, value) = setting;
            words.push(format!("{name} {value}"));
        }
    }
    words.push(kind.to_string());
    words.push(training.splitting.to_string());
    // Records of format 1 may hold runs in which such a table was scaled as one matrix.
    if dataset.features().is_some_and(Features::is_mixed_table) {
        words.push("each column by its kind".into());
    }

    let mut digest = hash::pair(TRAINING_VERSION, dataset.digest());
    for word in &words {
        digest = hash::pair(digest, hash::text(word));
    }
    let mut keys = Vec::new();
    for run in 0..training.runs {
        for fold in 0..training.splitting.folds() {
            keys.push(format!("{digest:016x} seed {} run {run} fold {fold}", training.seed));
        }
    }
    keys
}

/// A run's test scores and costs.
fn figures_of(run: &Run, setup_seconds: f64) -> Figures {
    let mut figures = BTreeMap::new();
    for (name, value) in run.test_figures() {
        figures.insert(format!("test_{name}"), value);
    }
    for (name, value) in run.test.iter().flat_map(Score::baselines) {
        figures.insert(name.into(), value);
    }
    figures.insert("parameters".into(), run.parameters as f64);
    figures.insert("setup_seconds".into(), setup_seconds);
    figures.insert("epoch_seconds".into(), run.seconds / run.history.len() as f64);
    Figures(figures)
}
