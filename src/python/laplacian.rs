//! A Laplacian, and the jobs that start from one.

use std::path::{Path, PathBuf};

use num_complex::Complex64;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::{Buffer, Field, Matrix, either};
use super::graph::PyGraph;
use super::job::Job;
use super::response::PyResponse;
use super::spectrum::PySpectrum;
use crate::analysis::{DenoiseOptions, denoise_with};
use crate::{Eigenmap, Eigenvalues, FilterOptions, LaplacianMatrix, Response, Spectrum, SpectrumOptions, io};

#[pyclass(frozen, name = "Laplacian")]
pub struct PyLaplacian(Field<LaplacianMatrix, LaplacianMatrix<Complex64>>);

fn options(job: &Job, count: Option<usize>, tolerance: Option<f64>) -> SpectrumOptions {
    let tolerance = tolerance.unwrap_or(SpectrumOptions::default().tolerance);
    SpectrumOptions { count, tolerance, resources: job.resources.clone() }
}

#[pymethods]
impl PyLaplacian {
    #[new]
    fn new(
        py: Python<'_>,
        job: &Job,
        graph: &PyGraph,
        kind: &str,
        add_loops: f64,
        charge: Option<f64>,
    ) -> PyResult<Self> {
        job.run(py, || {
            let graph = if add_loops == 0.0 { graph.0.clone() } else { graph.0.with_loops(add_loops)? };
            let laplacian = match charge {
                None => Field::Real(graph.laplacian(kind.parse()?)),
                Some(charge) => Field::Complex(graph.magnetic_laplacian(kind.parse()?, charge)?),
            };
            job.tell(either!(&laplacian, own => own.notes()));
            Ok(Self(laplacian))
        })
    }

    fn eigenvalues(&self, py: Python<'_>, job: &Job, k: Option<usize>, tol: f64) -> PyResult<Vec<f64>> {
        let found =
            job.run(py, || either!(&self.0, own => Eigenvalues::with(own, &options(job, k, Some(tol)))))?;
        job.tell(&found.notes);
        Ok(found.values)
    }

    fn spectrum(&self, py: Python<'_>, job: &Job, k: Option<usize>, tol: f64) -> PyResult<PySpectrum> {
        job.run(py, || {
            either!(&self.0, own => Ok(Spectrum::with(own, &options(job, k, Some(tol))).inspect(|found| job.tell(found.notes()))?.into()))
        })
    }

    fn load(&self, py: Python<'_>, job: &Job, path: PathBuf, k: Option<usize>) -> PyResult<PySpectrum> {
        job.run(py, || {
            either!(&self.0, own => {
                let saved = io::read_basis_with(path, own, &job.resources)?;
                let count = k.unwrap_or(saved.eigenvalues().len());
                Ok(saved.truncated(count).inspect(|kept| job.tell(kept.notes()))?.into())
            })
        })
    }

    fn restore(&self, py: Python<'_>, job: &Job, bytes: &[u8]) -> PyResult<PySpectrum> {
        let (name, mut file) = (Path::new("the pickle"), std::io::Cursor::new(bytes));
        job.run(
            py,
            || either!(&self.0, own => Ok(io::decode_basis(name, &mut file, own, &job.resources)?.into())),
        )
    }

    fn filter(
        &self,
        job: &Job,
        signals: &Bound<'_, PyAny>,
        response: &PyResponse,
        synthesize: bool,
        options: (String, Option<usize>, f64),
    ) -> PyResult<Buffer> {
        let (method, degree, tolerance) = options;
        let options =
            FilterOptions { method: method.parse()?, degree, tolerance, resources: job.resources.clone() };
        either!(&self.0, own => {
            let (py, signals) = (signals.py(), Matrix::of(signals)?);
            let (x, apply) = (signals.view()?, if synthesize { Response::synthesize_with } else { Response::apply_with });
            let filtered = response.blamed(py, job.run(py, || apply(&response.response, own, x, &options)))?;
            job.tell(&filtered.notes);
            Ok(filtered.values.into())
        })
    }

    fn denoise(
        &self,
        job: &Job,
        signals: &Bound<'_, PyAny>,
        strength: Option<f64>,
        noise: Option<f64>,
        seed: u64,
    ) -> PyResult<Buffer> {
        let options =
            DenoiseOptions { strength, noise, holdout: None, seed, resources: job.resources.clone() };
        let (py, laplacian, signals) = (signals.py(), self.real()?, Matrix::of(signals)?);
        let x = signals.view()?;
        let denoised = job.run(py, || denoise_with(laplacian, x, &options))?;
        job.tell(&denoised.notes);
        Ok(denoised.values.into())
    }

    fn embed(&self, py: Python<'_>, job: &Job, k: usize) -> PyResult<Buffer> {
        let laplacian = self.real()?;
        let map = job.run(py, || Eigenmap::with(laplacian, &options(job, Some(k), None)))?;
        job.tell(&map.notes);
        Ok(map.coordinates.into())
    }
}

impl PyLaplacian {
    fn real(&self) -> PyResult<&LaplacianMatrix> {
        let Field::Real(laplacian) = &self.0 else {
            return Err(PyValueError::new_err("a charge does not apply"));
        };
        Ok(laplacian)
    }
}
