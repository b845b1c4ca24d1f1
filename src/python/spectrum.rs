//! A Fourier basis, and what it does to signals.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

use faer::{Mat, MatRef};
use num_complex::Complex64;
use pyo3::prelude::*;

use super::arrays::{Buffer, Field, Matrix, Number, either};
use super::job::Job;
use super::response::PyResponse;
use crate::{Response, Result, Spectrum, io};

#[pyclass(frozen, name = "Spectrum")]
pub struct PySpectrum(Field<Arc<Spectrum>, Arc<Spectrum<Complex64>>>);

impl From<Spectrum> for PySpectrum {
    fn from(spectrum: Spectrum) -> Self {
        Self(Field::Real(Arc::new(spectrum)))
    }
}

impl From<Spectrum<Complex64>> for PySpectrum {
    fn from(spectrum: Spectrum<Complex64>) -> Self {
        Self(Field::Complex(Arc::new(spectrum)))
    }
}

#[pymethods]
impl PySpectrum {
    fn eigenvalues(&self) -> &[f64] {
        either!(&self.0, own => own.eigenvalues())
    }

    fn eigenvectors(&self) -> Buffer {
        either!(&self.0, own => Buffer::shared(own.eigenvectors(), own.clone()))
    }

    fn checks(&self) -> (Option<f64>, Option<f64>) {
        let checks = either!(&self.0, own => own.checks());
        (checks.residual, checks.orthogonality)
    }

    fn transform(&self, job: &Job, signals: &Bound<'_, PyAny>) -> PyResult<Buffer> {
        either!(&self.0, own => mapped(job, signals, |x| own.transform(x)))
    }

    fn inverse(&self, job: &Job, coefficients: &Bound<'_, PyAny>) -> PyResult<Buffer> {
        either!(&self.0, own => mapped(job, coefficients, |x| own.inverse(x)))
    }

    fn convolve(&self, job: &Job, signals: &Bound<'_, PyAny>, kernel: &Bound<'_, PyAny>) -> PyResult<Buffer> {
        either!(&self.0, own => {
            let kernel = Matrix::of(kernel)?;
            let kernel = kernel.view()?;
            mapped(job, signals, |x| own.convolve(kernel.col(0), x))
        })
    }

    fn filter(
        &self,
        job: &Job,
        signals: &Bound<'_, PyAny>,
        response: &PyResponse,
        synthesize: bool,
    ) -> PyResult<Buffer> {
        let filtered = either!(&self.0, own => {
            let apply = if synthesize { Response::synthesize_in } else { Response::apply_in };
            mapped(job, signals, |x| apply(&response.response, own, x))
        });
        response.blamed(signals.py(), filtered)
    }

    fn save(&self, py: Python<'_>, job: &Job, path: PathBuf) -> PyResult<()> {
        let notes =
            job.run(py, || either!(&self.0, own => io::write_basis_with(path, own, &Default::default())))?;
        job.tell(&notes);
        Ok(())
    }

    /// The bytes of its `.npz` file.
    fn state(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let mut file = Cursor::new(Vec::new());
        py.detach(|| either!(&self.0, own => io::encode_basis(&mut file, own)))?;
        Ok(file.into_inner())
    }
}

fn mapped<T: Number>(
    job: &Job,
    signals: &Bound<'_, PyAny>,
    map: impl FnOnce(MatRef<'_, T>) -> Result<Mat<T>> + Send,
) -> PyResult<Buffer> {
    let matrix = Matrix::of(signals)?;
    let x = matrix.view()?;
    Ok(job.run(signals.py(), || map(x))?.into())
}
