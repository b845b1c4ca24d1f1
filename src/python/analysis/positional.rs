//! Positional encodings of a batch of graphs.

use numpy::PyArray1;
use pyo3::prelude::*;

use crate::analysis::positional::{Batch, Eigenvectors};
use crate::python::arrays::{Indices, NewArray, Number, Triplets, entries, indices, into_array};
use crate::python::job::Job;
use crate::{Graph, Laplacian};

/// The vectors, the eigenvalues, and how many each graph has.
type Encodings = (NewArray, NewArray, Vec<usize>);

#[pyclass(frozen, name = "Batch")]
pub struct PyBatch(Batch);

#[pymethods]
impl PyBatch {
    #[new]
    fn new(graph_of: Indices<'_>, edges: Triplets<'_>) -> PyResult<Self> {
        Ok(Self(Batch::new(&indices(&graph_of)?, entries(&edges)?)?))
    }

    fn graph_of<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<usize>> {
        PyArray1::from_slice(py, &self.0.graph_of)
    }

    fn eigenvectors(
        &self,
        py: Python<'_>,
        job: &Job,
        laplacian: &str,
        charge: Option<f64>,
        skipped: usize,
        k: usize,
    ) -> PyResult<Encodings> {
        let kind: Laplacian = laplacian.parse()?;
        // PyG writes a normalized Laplacian as I less the rest. That also keeps isolated nodes from taking the places of the
        // informative vectors.
        let isolated_value = if kind == Laplacian::Combinatorial { 0.0 } else { 1.0 };
        let resources = &job.resources;
        match charge {
            None => {
                let laplacian = |graph: &Graph| Ok(graph.laplacian(kind));
                encodings(
                    py,
                    job.run(py, || self.0.eigenvectors(&laplacian, isolated_value, skipped, k, resources))?,
                )
            }
            Some(charge) => {
                let laplacian = |graph: &Graph| graph.magnetic_laplacian(kind, charge);
                encodings(
                    py,
                    job.run(py, || self.0.eigenvectors(&laplacian, isolated_value, skipped, k, resources))?,
                )
            }
        }
    }

    fn return_probabilities(&self, py: Python<'_>, job: &Job, steps: usize) -> PyResult<NewArray> {
        into_array(py, job.run(py, || self.0.return_probabilities(steps, &job.resources))?)
    }
}

fn encodings<T: Number>(py: Python<'_>, found: Eigenvectors<T>) -> PyResult<Encodings> {
    Ok((into_array(py, found.vectors)?, into_array(py, found.values)?, found.counts))
}
