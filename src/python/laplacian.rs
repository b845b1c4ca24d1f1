//! A Laplacian, and the work that starts from one.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use num_complex::Complex64;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::{Matrix, NewArray, NewTriplets, Number, RealOrComplex, either, into_array, triplets};
use super::graph::PyGraph;
use super::job::Job;
use super::spectrum::PySpectrum;
use crate::analysis::{DenoiseOptions, denoise_with};
use crate::linalg::check_signals;
use crate::operator::SolveOptions;
use crate::{Density, DensityOptions, Eigenmap, Eigenvalues, LaplacianMatrix, Spectrum, SpectrumOptions, io};

#[pyclass(frozen, name = "Laplacian")]
pub struct PyLaplacian(pub RealOrComplex<LaplacianMatrix, LaplacianMatrix<Complex64>>);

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
            let kind = kind.parse()?;
            let laplacian = match charge {
                None => RealOrComplex::Real(graph.laplacian(kind)),
                Some(charge) => RealOrComplex::Complex(graph.magnetic_laplacian(kind, charge)?),
            };
            job.tell(either!(&laplacian, laplacian => laplacian.notes()));
            Ok(Self(laplacian))
        })
    }

    fn eigenvalues(&self, py: Python<'_>, job: &Job, k: Option<usize>, tol: f64) -> PyResult<Vec<f64>> {
        let options = SpectrumOptions { tolerance: tol, ..spectrum_options(job, k) };
        let eigenvalues =
            job.run(py, || either!(&self.0, laplacian => Eigenvalues::with(laplacian, &options)))?;
        job.tell(&eigenvalues.notes);
        Ok(eigenvalues.values)
    }

    fn spectrum(&self, py: Python<'_>, job: &Job, k: Option<usize>, tol: f64) -> PyResult<PySpectrum> {
        let options = SpectrumOptions { tolerance: tol, ..spectrum_options(job, k) };
        job.run(py, || {
            either!(&self.0, laplacian => {
                let spectrum = Spectrum::with(laplacian, &options)?;
                job.tell(spectrum.notes());
                Ok(spectrum.into())
            })
        })
    }

    /// Reads a saved basis of this Laplacian, or its `k` lowest frequencies.
    fn load_spectrum(
        &self,
        py: Python<'_>,
        job: &Job,
        path: PathBuf,
        k: Option<usize>,
    ) -> PyResult<PySpectrum> {
        job.run(py, || {
            either!(&self.0, laplacian => {
                let saved = io::read_basis_with(path, laplacian, &job.resources)?;
                let count = k.unwrap_or(saved.eigenvalues().len());
                let spectrum = saved.truncated(count)?;
                job.tell(spectrum.notes());
                Ok(spectrum.into())
            })
        })
    }

    /// A basis of this Laplacian, from the `bytes` that it was pickled as.
    fn restore_spectrum(&self, py: Python<'_>, job: &Job, bytes: &[u8]) -> PyResult<PySpectrum> {
        let name = Path::new("the pickle");
        let mut file = Cursor::new(bytes);
        job.run(py, || {
            either!(&self.0, laplacian => Ok(io::decode_basis(name, &mut file, laplacian, &job.resources)?.into()))
        })
    }

    /// Refuses signals that no filter would take, before one is prepared for them.
    fn check(&self, job: &Job, signals: &Bound<'_, PyAny>) -> PyResult<()> {
        either!(&self.0, laplacian => check(job, laplacian, signals))
    }

    /// The entries of 2L/b − I that are not 0, and b, which by default is the proven bound.
    fn scaled<'py>(&self, py: Python<'py>, bound: Option<f64>) -> PyResult<(NewTriplets<'py>, f64)> {
        let laplacian = self.real()?;
        let bound = bound.unwrap_or(laplacian.bound());
        let matrix = laplacian.to_sparse();
        let links =
            matrix.entries().filter(|(i, j, _)| i != j).map(|(i, j, value)| (i, j, 2.0 * value / bound));
        let diagonal = (0..matrix.size()).map(|i| (i, i, 2.0 * matrix.get(i, i) / bound - 1.0));
        Ok((triplets(py, links.chain(diagonal.filter(|entry| entry.2 != 0.0))), bound))
    }

    /// The columns `eigenvalue`, `density`, `error` and `cumulative`.
    fn density(
        &self,
        py: Python<'_>,
        job: &Job,
        bins: usize,
        degree: usize,
        samples: usize,
        seed: u64,
    ) -> PyResult<[Vec<f64>; 4]> {
        let options = DensityOptions { bins, degree, samples, seed, resources: job.resources.clone() };
        let found = job.run(py, || either!(&self.0, laplacian => Density::with(laplacian, &options)))?;
        Ok([found.eigenvalue, found.density, found.error, found.cumulative])
    }

    /// The denoised signals, and their scores if those are asked for.
    #[expect(clippy::too_many_arguments, reason = "they are the keywords of Python's `denoise`")]
    fn denoise(
        &self,
        job: &Job,
        signals: &Bound<'_, PyAny>,
        signal_names: Vec<String>,
        strength: Option<f64>,
        noise: Option<f64>,
        time: bool,
        scores: bool,
        seed: u64,
    ) -> PyResult<(NewArray, Option<NewArray>)> {
        let resources = job.resources.clone();
        let options =
            DenoiseOptions { strength, noise, holdout: None, time, scores, signal_names, seed, resources };
        let laplacian = self.real()?;
        let matrix = Matrix::of(signals)?;
        let x = matrix.view()?;
        let denoised = job.run(signals.py(), || denoise_with(laplacian, x, &options))?;
        job.tell(&denoised.notes);
        let scores = denoised.scores.map(|scores| into_array(signals.py(), scores)).transpose()?;
        Ok((into_array(signals.py(), denoised.values)?, scores))
    }

    fn solve(&self, job: &Job, signals: &Bound<'_, PyAny>, tol: f64) -> PyResult<NewArray> {
        let options = SolveOptions { tolerance: tol, resources: job.resources.clone() };
        let laplacian = self.real()?;
        let matrix = Matrix::of(signals)?;
        let b = matrix.view()?;
        let solution = job.run(signals.py(), || laplacian.solve_with(b, &options))?;
        job.tell(&solution.notes);
        into_array(signals.py(), solution.values)
    }

    fn embed(&self, py: Python<'_>, job: &Job, k: usize) -> PyResult<NewArray> {
        let options = spectrum_options(job, Some(k));
        let eigenmap = job.run(py, || match &self.0 {
            RealOrComplex::Real(laplacian) => Eigenmap::with(laplacian, &options).map(RealOrComplex::Real),
            RealOrComplex::Complex(laplacian) => {
                Eigenmap::magnetic_with(laplacian, &options).map(RealOrComplex::Complex)
            }
        })?;
        either!(eigenmap, eigenmap => {
            job.tell(&eigenmap.notes);
            into_array(py, eigenmap.coordinates)
        })
    }
}

impl PyLaplacian {
    /// The matrix, for work that has no complex form.
    fn real(&self) -> PyResult<&LaplacianMatrix> {
        match &self.0 {
            RealOrComplex::Real(laplacian) => Ok(laplacian),
            RealOrComplex::Complex(_) => Err(PyValueError::new_err("a charge does not apply")),
        }
    }
}

/// The options for the lowest `count` frequencies, at the default tolerance.
fn spectrum_options(job: &Job, count: Option<usize>) -> SpectrumOptions {
    SpectrumOptions { count, resources: job.resources.clone(), ..SpectrumOptions::default() }
}

fn check<T: Number>(job: &Job, laplacian: &LaplacianMatrix<T>, signals: &Bound<'_, PyAny>) -> PyResult<()> {
    let matrix = Matrix::<T>::of(signals)?;
    let x = matrix.view()?;
    job.run(signals.py(), || check_signals(x, laplacian.size(), "nodes"))
}
