//! What a graph keeps from one call to the next: a filter, and a matrix to propagate by.

use num_complex::Complex64;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::response::PyResponse;
use crate::python::arrays::{Matrix, NewArray, Number, RealOrComplex, either, into_array, triplets};
use crate::python::graph::PyGraph;
use crate::python::job::Job;
use crate::python::laplacian::PyLaplacian;
use crate::{FilterOptions, LaplacianMatrix, Operator, PreparedFilter, Result, SparseMatrix};

/// Propagation can be stopped after every so many hops. Each batch copies the signals once, which is then a small share.
const HOPS_PER_BATCH: usize = 16;

/// Python's `Filtering`: how a filter is to be applied.
#[derive(FromPyObject)]
struct Filtering {
    synthesize: bool,
    method: String,
    degree: Option<usize>,
    tol: f64,
    /// The number of signals in each call, if the engine is to be that of one such call.
    columns: Option<usize>,
}

struct Filter<T: Number> {
    prepared: PreparedFilter<'static, T>,
    /// The Laplacian, if signals are to be checked for an offset that it does not keep.
    laplacian: Option<LaplacianMatrix<T>>,
}

#[pyclass(frozen, name = "Filter")]
pub struct PyFilter(RealOrComplex<Filter<f64>, Filter<Complex64>>);

#[pymethods]
impl PyFilter {
    #[new]
    fn new(
        py: Python<'_>,
        job: &Job,
        laplacian: &PyLaplacian,
        response: &PyResponse,
        filtering: Filtering,
    ) -> PyResult<Self> {
        let result = job.run(py, || {
            Ok(Self(match &laplacian.0 {
                RealOrComplex::Real(laplacian) => {
                    RealOrComplex::Real(Filter::new(job, laplacian, response, &filtering)?)
                }
                RealOrComplex::Complex(laplacian) => {
                    RealOrComplex::Complex(Filter::new(job, laplacian, response, &filtering)?)
                }
            }))
        });
        response.reraise(py)?;
        result
    }

    /// The polynomial's degree, if it is one, and the error of its gains.
    fn accuracy(&self) -> (Option<usize>, f64) {
        either!(&self.0, filter => (filter.prepared.degree(), filter.prepared.error()))
    }

    fn has_basis(&self) -> bool {
        either!(&self.0, filter => filter.prepared.has_basis())
    }

    fn apply(&self, job: &Job, signals: &Bound<'_, PyAny>) -> PyResult<NewArray> {
        either!(&self.0, filter => filter.apply(job, signals))
    }
}

impl<T: Number> Filter<T> {
    fn new(
        job: &Job,
        laplacian: &LaplacianMatrix<T>,
        response: &PyResponse,
        filtering: &Filtering,
    ) -> Result<Self> {
        let Filtering { synthesize, degree, tol, columns, .. } = *filtering;
        let options = FilterOptions {
            method: filtering.method.parse()?,
            degree,
            tolerance: tol,
            resources: job.resources.clone(),
        };
        let prepared = response.response.prepare_for::<T>(laplacian, synthesize, columns, &options)?;
        job.tell(prepared.notes());
        Ok(Self { prepared, laplacian: (!synthesize).then(|| laplacian.clone()) })
    }

    fn apply(&self, job: &Job, signals: &Bound<'_, PyAny>) -> PyResult<NewArray> {
        let matrix = Matrix::<T>::of(signals)?;
        let x = matrix.view()?;
        let filtered = job.run(signals.py(), || {
            let mut filtered = self.prepared.apply_within(x, &job.resources)?;
            filtered
                .notes
                .extend(self.laplacian.as_ref().and_then(|laplacian| laplacian.warning_about_offset(x)));
            Ok(filtered)
        })?;
        into_array(signals.py(), job.noted(filtered))
    }
}

/// One of a graph's matrices.
#[pyclass(frozen, name = "GraphMatrix")]
pub struct PyGraphMatrix(RealOrComplex<SparseMatrix, SparseMatrix<Complex64>>);

#[pymethods]
impl PyGraphMatrix {
    /// The matrix that the `operator` names, which is magnetic if there is a `charge`.
    #[new]
    fn new(
        py: Python<'_>,
        job: &Job,
        graph: &PyGraph,
        operator: &str,
        add_loops: Option<f64>,
        charge: Option<f64>,
    ) -> PyResult<Self> {
        let operator: Operator = operator.parse()?;
        let loop_weight = add_loops.unwrap_or(operator.default_loop_weight());
        job.run(py, || {
            Ok(Self(match charge {
                None => RealOrComplex::Real(graph.0.matrix_with(operator, loop_weight)?),
                Some(charge) => RealOrComplex::Complex(job.noted(graph.0.magnetic_matrix(
                    operator,
                    loop_weight,
                    charge,
                )?)),
            }))
        })
    }

    fn triplets(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        either!(&self.0, matrix => triplets(py, matrix.entries()).into_py_any(py))
    }

    /// Multiplies the signals by it, once per hop.
    fn propagate(&self, job: &Job, signals: &Bound<'_, PyAny>, hops: usize) -> PyResult<NewArray> {
        either!(&self.0, matrix => propagate(job, matrix, signals, hops))
    }
}

/// The matrix's power times the signals, in batches of hops between which the work can be stopped.
fn propagate<T: Number>(
    job: &Job,
    matrix: &SparseMatrix<T>,
    signals: &Bound<'_, PyAny>,
    hops: usize,
) -> PyResult<NewArray> {
    let borrowed = Matrix::of(signals)?;
    let x = borrowed.view()?;
    let propagated = job.run(signals.py(), || {
        let mut y = matrix.apply_power(hops.min(HOPS_PER_BATCH), x)?;
        for done in (HOPS_PER_BATCH..hops).step_by(HOPS_PER_BATCH) {
            job.resources.report("propagating", done as f64 / hops as f64)?;
            y = matrix.apply_power(HOPS_PER_BATCH.min(hops - done), y.as_ref())?;
        }
        Ok(y)
    })?;
    into_array(signals.py(), propagated)
}
