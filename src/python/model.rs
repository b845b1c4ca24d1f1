//! Training, comparing and predicting.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arrays::Buffer;
use super::dataset::PyDataset;
use super::job::Job;
use crate::data::Splitting;
use crate::io::{self, Cell, Table};
use crate::nn::{self, ExperimentOptions, Model, ModelKind, Settings, TrainOptions};
use crate::{Error, Result};

/// Names and values, as text.
type Pairs = Vec<(String, String)>;
type Rows<'py> = Vec<Bound<'py, PyDict>>;
/// The best classes, whether there may be many, the confidence, the probabilities and the logits.
type Verdicts = (Vec<usize>, bool, Vec<f64>, Buffer, Buffer);

fn settings(pairs: &Pairs) -> Result<Settings> {
    let mut settings = Settings::default();
    pairs.iter().try_for_each(|(name, value)| settings.set(name, value)).map(|()| settings)
}

#[derive(FromPyObject)]
struct Training {
    split: Option<String>,
    split_index: Option<usize>,
    folds: Option<usize>,
    runs: usize,
    seed: u64,
    settings: Pairs,
}

impl Training {
    fn options(&self, job: &Job) -> Result<TrainOptions> {
        let splitting = match (&self.split, self.split_index, self.folds) {
            (None, None, None) => Splitting::Own,
            (Some(rule), None, None) => rule.parse()?,
            (None, Some(index), None) => Splitting::Index(index),
            (None, None, Some(folds)) => Splitting::Folds(folds),
            _ => return Err(Error::Usage("give only one of --split, --split-index and --folds".into())),
        };
        let (runs, seed, resources) = (self.runs, self.seed, job.resources.clone());
        Ok(TrainOptions { settings: settings(&self.settings)?, splitting, runs, seed, resources })
    }
}

fn rows<'py>(py: Python<'py>, table: &Table<'_>) -> PyResult<Rows<'py>> {
    let row = |i| {
        let row = PyDict::new(py);
        for (name, cell) in table.header().iter().zip(table.row(i)) {
            match cell {
                Cell::Text(text) => row.set_item(name, text),
                Cell::Integer(number) => row.set_item(name, number),
                Cell::Number(number) => row.set_item(name, number),
                Cell::Bool(switch) => row.set_item(name, switch),
                Cell::Empty => row.set_item(name, py.None()),
            }?;
        }
        Ok(row)
    };
    (0..table.height()).map(row).collect()
}

#[pyclass(frozen, name = "Model")]
pub struct PyModel(Model);

#[pymethods]
impl PyModel {
    #[staticmethod]
    fn train<'py>(
        py: Python<'py>,
        job: &Job,
        dataset: &PyDataset,
        model: &str,
        training: Training,
        budget: f64,
    ) -> PyResult<(Self, Rows<'py>)> {
        let budget = Duration::try_from_secs_f64(budget).ok().filter(|budget| !budget.is_zero());
        let budget =
            budget.ok_or_else(|| PyValueError::new_err("--budget must be a number of seconds above 0"))?;
        let trained = job.run(py, || {
            let (kind, mut options);
            options = training.options(job)?;
            if model == "auto" {
                nn::Choice { kind, settings: options.settings, .. } =
                    job.noted(nn::search(&dataset.0, budget, &options)?);
            } else {
                kind = model.parse()?;
            }
            Ok(job.noted(nn::train_with(&dataset.0, kind, &options)?))
        })?;
        let runs = rows(py, &Table::of_runs(&trained))?;
        Ok((Self(trained.model), runs))
    }

    #[staticmethod]
    fn compare<'py>(
        py: Python<'py>,
        job: &Job,
        dataset: &PyDataset,
        models: Option<Vec<String>>,
        training: Training,
    ) -> PyResult<Rows<'py>> {
        let named = models
            .map(|names| names.iter().map(|name| name.parse()).collect::<Result<Vec<_>>>())
            .transpose()?;
        let kinds = named.as_deref().unwrap_or(ModelKind::GENERATIONS);
        let results = job.noted(job.run(py, || nn::compare(&dataset.0, kinds, &training.options(job)?))?);
        rows(py, &Table::of_comparison(&results))
    }

    /// One cell of a grid: its data set's and its own name, its model, and that one's own settings.
    #[staticmethod]
    fn experiment<'py>(
        py: Python<'py>,
        job: &Job,
        dataset: &PyDataset,
        cell: ([String; 2], String, Pairs),
        training: Training,
        parameters: Option<usize>,
    ) -> PyResult<Rows<'py>> {
        let (names, model, own) = cell;
        let options =
            ExperimentOptions { training: training.options(job)?, settings: settings(&own)?, parameters };
        let outcome = job.noted(job.run(py, || nn::experiment(&dataset.0, model.parse()?, &options, None))?);
        rows(py, &Table::of_outcomes([(names[0].as_str(), names[1].as_str(), &outcome)]))
    }

    /// Refuses what [`Self::experiment`] could not parse.
    #[staticmethod]
    fn check(job: &Job, model: &str, own: Pairs, training: Training) -> PyResult<()> {
        Ok(model.parse::<ModelKind>().and(settings(&own)).and(training.options(job)).map(drop)?)
    }

    #[staticmethod]
    fn setting_names() -> Vec<String> {
        Settings::list().into_iter().map(|setting| setting.name).collect()
    }

    #[staticmethod]
    fn load(py: Python<'_>, job: &Job, path: PathBuf, given: Pairs) -> PyResult<Self> {
        job.run(py, || Ok(Self(job.noted(io::read_model_with(path, &settings(&given)?)?))))
    }

    fn save(&self, py: Python<'_>, job: &Job, path: PathBuf) -> PyResult<()> {
        job.run(py, || io::write_model(path, &self.0))
    }

    /// The bytes of its `.safetensors` file.
    fn state(&self) -> PyResult<Vec<u8>> {
        Ok(io::encode_model(&self.0)?)
    }

    #[staticmethod]
    fn restore(py: Python<'_>, job: &Job, bytes: &[u8]) -> PyResult<Self> {
        job.run(py, || {
            Ok(Self(job.noted(io::decode_model(Path::new("the pickle"), bytes, &Settings::default())?)))
        })
    }

    fn description(&self) -> (&'static str, &[String], Pairs) {
        (self.0.kind().name(), self.0.classes(), self.0.settings().given())
    }

    fn predict(&self, py: Python<'_>, job: &Job, dataset: &PyDataset) -> PyResult<Verdicts> {
        let own = job.noted(job.run(py, || self.0.predict_with(&dataset.0, &job.resources))?);
        Ok((own.labels, own.tags.is_some(), own.confidence, own.probabilities.into(), own.logits.into()))
    }
}
