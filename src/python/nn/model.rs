//! Training, comparing and predicting.

use std::path::{Path, PathBuf};
use std::time::Duration;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::dataset::PyDataset;
use super::training::{Rows, SettingTexts, Training, parse_settings, rows_of};
use crate::Result;
use crate::io::{self, Table};
use crate::nn::{self, Candidate, LearnedResponse, Model, ModelKind, Run, Score, Settings, Splitting};
use crate::plot::Panel;
use crate::python::arrays::{NewArray, into_array};
use crate::python::job::Job;
use crate::python::pictures::{Sides, to_svg};

/// The library's prediction, as Python reads it.
#[pyclass(frozen, get_all, name = "Prediction")]
pub struct PyPrediction {
    /// Each example's most probable class.
    labels: Py<PyArray1<usize>>,
    /// Where an example may have many labels, whether each class applies to it.
    tags: Option<Py<PyArray2<bool>>>,
    confidence: Py<PyArray1<f64>>,
    probabilities: NewArray,
    logits: NewArray,
    values: Option<NewArray>,
}

#[pyclass(frozen, name = "Model")]
pub struct PyModel(Model, Option<Learning>);

/// Eigenvalues, and each layer's name and gains at them.
type Gains = (Vec<f64>, Vec<String>, NewArray);
/// A tensor's name, shape and values.
type NamedTensor<'a, 'py> = (&'a str, &'a [usize], Bound<'py, PyArray1<f32>>);

/// How a model came about. One that was loaded or unpickled does not know.
struct Learning {
    run: Run,
    response: Option<LearnedResponse>,
}

#[pymethods]
impl PyModel {
    /// The best model, and a row for each run. The `budget`, in seconds, is for the model "auto".
    #[staticmethod]
    fn train<'py>(
        py: Python<'py>,
        job: &Job,
        dataset: &PyDataset,
        model: &str,
        training: Training,
        budget: Option<f64>,
    ) -> PyResult<(Self, Rows<'py>)> {
        let budget = match budget.map(Duration::try_from_secs_f64) {
            None => None,
            Some(Ok(budget)) if !budget.is_zero() => Some(budget),
            _ => return Err(PyValueError::new_err("`budget` must be a number of seconds above 0")),
        };
        let trained = job.run(py, || {
            let mut options = training.options(job)?;
            if model == "auto" {
                return Ok(job.noted(nn::search_and_train(&dataset.0, budget, &options)?).trained);
            }
            let kind = model.parse::<Candidate>()?.network()?;
            options.settings = kind.without_idle_defaults(&options.settings, &dataset.0)?;
            Ok(job.noted(nn::train_with(&dataset.0, kind, &options)?))
        })?;
        let runs = rows_of(py, &Table::of_runs(&trained))?;
        let learning = Learning { run: trained.runs[trained.best].clone(), response: trained.response };
        Ok((Self(trained.model, Some(learning)), runs))
    }

    /// A row for each of the `models`, or else for each generation.
    #[staticmethod]
    fn compare<'py>(
        py: Python<'py>,
        job: &Job,
        dataset: &PyDataset,
        models: Option<Vec<String>>,
        training: Training,
    ) -> PyResult<Rows<'py>> {
        let candidates: Vec<Candidate> = match models {
            Some(names) => names.iter().map(|name| name.parse()).collect::<Result<_>>()?,
            None => ModelKind::GENERATIONS.iter().copied().map(Candidate::Network).collect(),
        };
        let results =
            job.run(py, || nn::compare_candidates(&dataset.0, &candidates, &training.options(job)?))?;
        rows_of(py, &Table::of_candidates(&job.noted(results)))
    }

    #[staticmethod]
    fn setting_names() -> Vec<String> {
        Settings::list().into_iter().map(|setting| setting.name).collect()
    }

    #[staticmethod]
    fn load(py: Python<'_>, job: &Job, path: PathBuf, settings: SettingTexts) -> PyResult<Self> {
        let model =
            job.run(py, || io::read_model_within(path, &parse_settings(&settings)?, &job.resources))?;
        Ok(Self(job.noted(model), None))
    }

    fn save(&self, py: Python<'_>, job: &Job, path: PathBuf) -> PyResult<()> {
        job.run(py, || io::write_model(path, &self.0))
    }

    /// What is pickled: the bytes of its `.safetensors` file.
    fn state(&self) -> PyResult<Vec<u8>> {
        Ok(io::encode_model(&self.0)?)
    }

    /// The inverse of [`Self::state`].
    #[staticmethod]
    fn restore(py: Python<'_>, job: &Job, bytes: &[u8]) -> PyResult<Self> {
        let model = job.run(py, || io::decode_model(Path::new("the pickle"), bytes, &Settings::default()))?;
        Ok(Self(job.noted(model), None))
    }

    fn kind(&self) -> &'static str {
        self.0.kind().name()
    }

    fn classes(&self) -> &[String] {
        self.0.classes()
    }

    fn targets(&self) -> &[String] {
        self.0.targets()
    }

    /// The figures and the baseline's, on all labelled examples or on the test part of the split of this index.
    fn score(
        &self,
        py: Python<'_>,
        job: &Job,
        dataset: &PyDataset,
        split_index: Option<usize>,
    ) -> PyResult<Vec<(&'static str, f64)>> {
        let score = job.run(py, || {
            let prediction = job.noted(self.0.predict_with(&dataset.0, &job.resources)?);
            Ok(job.noted(match split_index {
                Some(index) => self.0.score_test_part(&dataset.0, &prediction, Splitting::Index(index), 0)?,
                None => self.0.score(&dataset.0, &prediction)?,
            }))
        })?;
        let score =
            score.ok_or_else(|| PyValueError::new_err("there are no labels or targets to score against"))?;
        Ok([score.figures(), score.baselines()].concat())
    }

    /// For each epoch, its training loss and its figures on the validation part.
    fn history(&self) -> Vec<(f64, Vec<(&'static str, f64)>)> {
        let figures = |score: &Score| [vec![("loss", score.loss)], score.figures()].concat();
        let epochs = self.1.iter().flat_map(|learning| &learning.run.history);
        epochs.map(|epoch| (epoch.loss, epoch.validation.as_ref().map_or(Vec::new(), figures))).collect()
    }

    fn response(&self, py: Python<'_>) -> PyResult<Option<Gains>> {
        let Some(response) = self.1.as_ref().and_then(|learning| learning.response.clone()) else {
            return Ok(None);
        };
        Ok(Some((response.eigenvalues, response.names, into_array(py, response.gains)?)))
    }

    /// The learning curves and the response, as SVG.
    fn picture(&self, py: Python<'_>, title: &str, size: Sides) -> PyResult<Option<String>> {
        let Some(Learning { run, response }) = &self.1 else { return Ok(None) };
        let panels = Panel::learning(run).into_iter().chain(response.as_ref().map(Panel::learned));
        to_svg(py, panels.collect(), title, size).map(Some)
    }

    fn tensors<'py>(&self, py: Python<'py>) -> Vec<NamedTensor<'_, 'py>> {
        self.0
            .tensors
            .iter()
            .map(|tensor| (&*tensor.name, &*tensor.shape, PyArray1::from_slice(py, &tensor.values)))
            .collect()
    }

    fn hidden(&self, py: Python<'_>, job: &Job, dataset: &PyDataset) -> PyResult<NewArray> {
        into_array(py, job.noted(job.run(py, || self.0.hidden_values(&dataset.0, &job.resources))?))
    }

    fn settings(&self) -> SettingTexts {
        self.0.settings().given()
    }

    fn predict(&self, py: Python<'_>, job: &Job, dataset: &PyDataset) -> PyResult<PyPrediction> {
        let prediction = job.noted(job.run(py, || self.0.predict_with(&dataset.0, &job.resources))?);
        let classes = self.0.classes().len();
        Ok(PyPrediction {
            labels: prediction.labels.into_pyarray(py).unbind(),
            tags: prediction.tags.map(|tags| mask_of(&tags, classes).into_pyarray(py).unbind()),
            confidence: prediction.confidence.into_pyarray(py).unbind(),
            probabilities: into_array(py, prediction.probabilities)?,
            logits: into_array(py, prediction.logits)?,
            values: prediction.values.map(|values| into_array(py, values)).transpose()?,
        })
    }
}

/// From each example's list of classes to a table with a row per example and a column per class.
fn mask_of(tags: &[Vec<usize>], classes: usize) -> Array2<bool> {
    let mut mask = Array2::from_elem((tags.len(), classes), false);
    for (example, applying) in tags.iter().enumerate() {
        for &class in applying {
            mask[(example, class)] = true;
        }
    }
    mask
}
