//! A filter's response, which may be a Python function.

use std::sync::{Arc, OnceLock};

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::python::job::Job;
use crate::{Response, io};

/// The ways in which Python gives a response.
#[derive(FromPyObject)]
enum Given {
    /// Such as "heat:2".
    Spec(String),
    /// A gain for each frequency.
    Gains(Vec<f64>),
    /// From an array of eigenvalues to their gains, so that the GIL is taken once for them all.
    Function(Py<PyAny>),
}

#[pyclass(frozen, name = "Response")]
pub struct PyResponse {
    pub response: Response,
    /// The first exception that the function raised.
    raised: Arc<OnceLock<PyErr>>,
}

#[pymethods]
impl PyResponse {
    #[new]
    fn new(py: Python<'_>, job: &Job, given: Given) -> PyResult<Self> {
        let raised = Arc::new(OnceLock::new());
        let response = match given {
            Given::Spec(spec) => match spec.strip_prefix("theta:").filter(|file| !file.is_empty()) {
                Some(file) => Response::theta(job.run(py, || io::read_gains_with(file, &job.resources))?),
                None => spec.parse()?,
            },
            Given::Gains(gains) => Response::theta(gains),
            Given::Function(function) => {
                let raised = raised.clone();
                Response::from_batches(move |values| evaluate(&function, values, &raised))
            }
        };
        Ok(Self { response, raised })
    }

    /// Fails unless `columns` that are named as bands are those of this bank.
    fn check_bands(&self, columns: Vec<String>) -> PyResult<()> {
        self.response.signal_names(&columns)?;
        Ok(())
    }

    fn bands(&self) -> usize {
        self.response.bands()
    }
}

impl PyResponse {
    /// Fails with the function's exception, if it has raised one. That is then the cause of the filter's error.
    pub fn reraise(&self, py: Python<'_>) -> PyResult<()> {
        match self.raised.get() {
            Some(error) => Err(error.clone_ref(py)),
            None => Ok(()),
        }
    }
}

/// Replaces each eigenvalue among the `values` by its gain. If the `function` fails they all become NaN, which the
/// filter refuses, and the exception is kept in `raised`.
fn evaluate(function: &Py<PyAny>, values: &mut [f64], raised: &OnceLock<PyErr>) {
    let gains = Python::try_attach(|py| -> PyResult<Vec<f64>> {
        let returned = function.call1(py, (PyArray1::from_slice(py, values),))?;
        Ok(returned.extract::<PyReadonlyArray1<'_, f64>>(py)?.to_vec()?)
    });
    values.fill(f64::NAN);
    match gains {
        Some(Ok(gains)) => {
            for (value, gain) in values.iter_mut().zip(gains) {
                *value = gain;
            }
        }
        Some(Err(error)) => {
            raised.get_or_init(|| error);
        }
        // The interpreter is shutting down.
        None => {}
    }
}
