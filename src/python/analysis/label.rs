//! From a few labels to all.

use pyo3::prelude::*;

use crate::analysis::{LabelOptions, label_with, node_labels};
use crate::python::arrays::{NewArray, into_array};
use crate::python::job::Job;
use crate::python::nn::dataset::PyDataset;

/// The library's `Labelled`, as a dict of Python's fields.
#[derive(IntoPyObject)]
pub struct Spread {
    classes: Vec<String>,
    /// Each node's index among the classes, if it has a class.
    labels: Vec<Option<usize>>,
    confidence: Vec<f64>,
    probabilities: NewArray,
    method: &'static str,
    accuracy: Option<f64>,
    majority_accuracy: Option<f64>,
}

/// Spreads all of a data set's labels over its graph.
#[pyfunction]
pub fn label(
    py: Python<'_>,
    job: &Job,
    dataset: &PyDataset,
    method: Option<String>,
    seed: u64,
) -> PyResult<Spread> {
    let method = method.map(|name| name.parse()).transpose()?;
    let options = LabelOptions { method, seed, resources: job.resources.clone() };
    let labelled = job.run(py, || label_with(dataset.0.graph(), node_labels(&dataset.0)?, &options))?;
    job.tell(&labelled.notes);
    Ok(Spread {
        confidence: (0..labelled.labels.len()).map(|i| labelled.confidence(i).unwrap_or(f64::NAN)).collect(),
        classes: labelled.classes,
        labels: labelled.labels,
        probabilities: into_array(py, labelled.probabilities)?,
        method: labelled.method.name(),
        accuracy: labelled.validation.map(|validation| validation.accuracy),
        majority_accuracy: labelled.validation.map(|validation| validation.majority),
    })
}
