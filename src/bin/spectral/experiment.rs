//! `compare --config`: an experiment's TOML file, read into the library's grid of data sets × models × seeds.

use std::num::NonZero;
use std::path::Path;

use spectral_gcn::io::{Journal, Table};
use spectral_gcn::nn::{Grid, GridCell, GridModel, Outcome};
use spectral_gcn::{Error, Noted};
use toml::Value;

use crate::Result;
use crate::context::Context;
use crate::flags::{RUNS_TO_COMPARE, TrainingArgs, text_of, training_from_keys};

/// The top level of the file.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    /// Each is a path, or a table of `path`, `name` and flags of `train`.
    datasets: Vec<Value>,
    /// Each is a kind of model, or a table of `model`, `name` and settings.
    models: Vec<Value>,
    #[serde(alias = "runs")]
    seeds: Option<NonZero<usize>>,
    parameters: Option<usize>,
    /// Flags of `train` for every data set that does not give them itself.
    #[serde(default)]
    settings: toml::Table,
}

/// What the file asks for.
struct Experiment {
    grid: Grid,
    /// For each of the grid's data sets, how it is read and trained on.
    inputs: Vec<TrainingArgs>,
    seeds: usize,
}

/// An item of `datasets` or of `models`.
struct Entry {
    /// What the table of results calls it.
    name: String,
    /// A data set's path, or a model's kind.
    subject: String,
    other_keys: toml::Table,
}

/// Runs the experiment in the file at `path`, except for the runs that its journal already holds.
pub fn run(path: &Path, context: &Context) -> Result {
    let Experiment { grid, inputs, seeds } =
        read(path).map_err(|cause| Error::Invalid(format!("{}: {}", path.display(), cause.trim())))?;
    for input in inputs.iter().flat_map(TrainingArgs::files) {
        context.files.protect(input)?;
    }
    let record = path.with_extension("runs.json");
    context.files.reserve(&record, "the record of runs")?;
    let journal = Journal::open(record)?;
    let outcomes = grid.run(
        |dataset| inputs[dataset].read(seeds, context),
        Some(&journal),
        |cell, outcome| report(cell, outcome, context),
    )?;
    context.emit(&Table::of_outcomes(grid.rows(&outcomes)))
}

/// Says how one model has done on one data set. It has no `outcome` if it failed.
fn report(cell: GridCell<'_>, outcome: Option<&Noted<Outcome>>, context: &Context) {
    let model = &cell.model.name;
    let dataset = cell.dataset;
    let Some(Noted { value: outcome, notes, .. }) = outcome else {
        return context.warn(format_args!("{model} fails on {dataset}"));
    };
    context.notes(notes);
    context.remark(format_args!(
        "{model} on {dataset}: {} runs, of which {} had ended before",
        outcome.runs.len(),
        outcome.resumed
    ));
}

/// Reads the whole file, so that a mistake anywhere in it shows before the first run.
fn read(path: &Path) -> Result<Experiment, String> {
    let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
    let config: Config = toml::from_str(&text).map_err(|error| error.to_string())?;
    let folder = path.parent().unwrap_or(Path::new(""));

    let mut grid = Grid::default();
    grid.parameters = config.parameters;
    let mut inputs = Vec::new();
    for item in &config.datasets {
        let entry = Entry::new(item, "path")?;
        inputs.push(entry.to_input(&config.settings, folder)?);
        grid.datasets.push(entry.name);
    }
    for item in &config.models {
        grid.models.push(Entry::new(item, "model")?.to_model()?);
    }
    if grid.datasets.is_empty() || grid.models.is_empty() {
        return Err("there must be at least one data set and one model".into());
    }
    Ok(Experiment { grid, inputs, seeds: config.seeds.map_or(RUNS_TO_COMPARE, NonZero::get) })
}

impl Entry {
    /// From a table whose subject is under `subject_key`, or from the bare subject. The name and the subject each
    /// stand in for the other.
    fn new(item: &Value, subject_key: &str) -> Result<Self, String> {
        let Some(table) = item.as_table() else {
            return Ok(Self { name: text_of(item), subject: text_of(item), other_keys: toml::Table::new() });
        };
        let mut other_keys = table.clone();
        let name = other_keys.remove("name").as_ref().map(text_of);
        let subject = other_keys.remove(subject_key).as_ref().map(text_of);
        let Some(subject) = subject.or(name.clone()) else {
            return Err(format!("an entry has no {subject_key}"));
        };
        Ok(Self { name: name.unwrap_or(subject.clone()), subject, other_keys })
    }

    /// As a data set, which takes the `shared` keys that it does not have itself.
    fn to_input(&self, shared: &toml::Table, folder: &Path) -> Result<TrainingArgs, String> {
        let inherited = shared.iter().filter(|(key, _)| !self.other_keys.contains_key(*key));
        let keys: Vec<_> = inherited.chain(&self.other_keys).collect();
        training_from_keys(&self.subject, &keys, folder)
            .map_err(|cause| format!("data set {}: {cause}", self.name))
    }

    fn to_model(&self) -> Result<GridModel, String> {
        let settings: Vec<_> =
            self.other_keys.iter().map(|(key, value)| (key.clone(), text_of(value))).collect();
        GridModel::parse(&self.name, &self.subject, &settings)
            .map_err(|error| format!("model {}: {error}", self.name))
    }
}
