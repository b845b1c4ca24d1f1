//! A Fourier basis, and what it does to signals.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

use faer::{Mat, MatRef};
use num_complex::Complex64;
use pyo3::prelude::*;

use super::arrays::{Matrix, NewArray, Number, RealOrComplex, either, into_array, shared_array};
use super::filter::response::PyResponse;
use super::job::Job;
use crate::{Result, Spectrum, io};

/// The spectrum is shared with the NumPy arrays that look at its eigenvectors.
#[pyclass(frozen, name = "Spectrum")]
pub struct PySpectrum(RealOrComplex<Arc<Spectrum>, Arc<Spectrum<Complex64>>>);

impl From<Spectrum> for PySpectrum {
    fn from(spectrum: Spectrum) -> Self {
        Self(RealOrComplex::Real(Arc::new(spectrum)))
    }
}

impl From<Spectrum<Complex64>> for PySpectrum {
    fn from(spectrum: Spectrum<Complex64>) -> Self {
        Self(RealOrComplex::Complex(Arc::new(spectrum)))
    }
}

#[pymethods]
impl PySpectrum {
    fn eigenvalues(&self) -> &[f64] {
        either!(&self.0, spectrum => spectrum.eigenvalues())
    }

    fn eigenvectors(&self, py: Python<'_>) -> PyResult<NewArray> {
        either!(&self.0, spectrum => shared_array(py, spectrum.clone(), Spectrum::eigenvectors))
    }

    /// Each node's weight in the inner product, unless all are 1.
    fn mass(&self) -> Option<Vec<f64>> {
        either!(&self.0, spectrum => spectrum.mass().map(<[f64]>::to_vec))
    }

    fn residual(&self) -> Option<f64> {
        either!(&self.0, spectrum => spectrum.checks().residual)
    }

    fn orthogonality(&self) -> Option<f64> {
        either!(&self.0, spectrum => spectrum.checks().orthogonality)
    }

    fn transform(&self, job: &Job, signals: &Bound<'_, PyAny>) -> PyResult<NewArray> {
        either!(&self.0, spectrum => map_array(job, signals, &|x| spectrum.transform(x)))
    }

    fn inverse(&self, job: &Job, coefficients: &Bound<'_, PyAny>) -> PyResult<NewArray> {
        either!(&self.0, spectrum => map_array(job, coefficients, &|x| spectrum.inverse(x)))
    }

    /// The `kernel` has one column.
    fn convolve(
        &self,
        job: &Job,
        signals: &Bound<'_, PyAny>,
        kernel: &Bound<'_, PyAny>,
    ) -> PyResult<NewArray> {
        either!(&self.0, spectrum => {
            let kernel = Matrix::of(kernel)?;
            let kernel = kernel.view()?;
            map_array(job, signals, &|x| spectrum.convolve(kernel.col(0), x))
        })
    }

    fn filter(
        &self,
        job: &Job,
        signals: &Bound<'_, PyAny>,
        response: &PyResponse,
        synthesize: bool,
    ) -> PyResult<NewArray> {
        let filtered = either!(&self.0, spectrum => map_array(job, signals, &|x| {
            if synthesize {
                response.response.synthesize_in(spectrum, x)
            } else {
                response.response.apply_in(spectrum, x)
            }
        }));
        response.reraise(signals.py())?;
        filtered
    }

    fn save(&self, py: Python<'_>, job: &Job, path: PathBuf) -> PyResult<()> {
        let options = io::TableOptions::default();
        let notes =
            job.run(py, || either!(&self.0, spectrum => io::write_basis_with(path, spectrum, &options)))?;
        job.tell(&notes);
        Ok(())
    }

    /// What is pickled: the bytes of its `.npz` file.
    fn state(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        let mut file = Cursor::new(Vec::new());
        py.detach(|| either!(&self.0, spectrum => io::encode_basis(&mut file, spectrum)))?;
        Ok(file.into_inner())
    }
}

/// Work that takes a matrix and gives another.
type MatrixMap<'a, T> = dyn Fn(MatRef<'_, T>) -> Result<Mat<T>> + Sync + 'a;

/// Borrows an array, runs `map` on it without the GIL, and gives the result to NumPy.
fn map_array<T: Number>(job: &Job, array: &Bound<'_, PyAny>, map: &MatrixMap<'_, T>) -> PyResult<NewArray> {
    let matrix = Matrix::of(array)?;
    let x = matrix.view()?;
    into_array(array.py(), job.run(array.py(), || map(x))?)
}
