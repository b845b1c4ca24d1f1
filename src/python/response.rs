//! A filter's response, which may be a Python function.

use std::sync::{Arc, OnceLock};

use pyo3::prelude::*;

use super::job::Job;
use crate::{Response, io};

#[derive(FromPyObject)]
enum Given {
    Spec(String),
    Gains(Vec<f64>),
    /// From a list of eigenvalues to their gains, so that the GIL is taken once for them all.
    Function(Py<PyAny>),
}

#[pyclass(frozen, name = "Response")]
pub struct PyResponse {
    pub response: Response,
    /// What the function raised.
    raised: Arc<OnceLock<PyErr>>,
}

#[pymethods]
impl PyResponse {
    #[new]
    fn new(py: Python<'_>, job: &Job, given: Given) -> PyResult<Self> {
        let raised = Arc::new(OnceLock::new());
        let record = raised.clone();
        let response = match given {
            Given::Spec(spec) => match spec.strip_prefix("theta:").filter(|file| !file.is_empty()) {
                Some(file) => Response::theta(job.run(py, || io::read_gains(file))?),
                None => spec.parse()?,
            },
            Given::Gains(gains) => Response::theta(gains),
            Given::Function(function) => Response::from_batches(move |values| {
                let gains = Python::try_attach(|py| function.call1(py, (&*values,))?.extract::<Vec<f64>>(py));
                values.fill(f64::NAN);
                match gains {
                    Some(Ok(gains)) => values.iter_mut().zip(gains).for_each(|(value, gain)| *value = gain),
                    Some(Err(error)) => drop(record.set(error)),
                    None => {}
                }
            }),
        };
        Ok(Self { response, raised })
    }

    fn bands(&self) -> usize {
        self.response.bands()
    }
}

impl PyResponse {
    /// The function's own exception, in place of the error that its missing gains have led to.
    pub fn blamed<R>(&self, py: Python<'_>, result: PyResult<R>) -> PyResult<R> {
        self.raised.get().map_or(result, |error| Err(error.clone_ref(py)))
    }
}
