//! The lowest eigenpairs of a user's matrix, which may be known only by a Python function that multiplies by it.

use std::sync::OnceLock;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::arrays::{Indices, Matrix, NewArray, indices, into_array};
use super::job::Job;
use crate::operator::{Block, LinearOperator, LowestOptions, Step, lowest_generalized_with, lowest_with};
use crate::{Error, Nodes, Result, SparseMatrix, Spectrum, SpectrumOptions};

/// SciPy's `indptr`, `indices` and `data`.
type Compressed<'py> = (Indices<'py>, Indices<'py>, PyReadonlyArray1<'py, f64>);
/// The eigenvalues and the eigenvectors.
type Pairs = (Vec<f64>, NewArray);

fn sparse((offsets, columns, values): &Compressed<'_>) -> PyResult<SparseMatrix> {
    Ok(SparseMatrix::from_csr(&indices(offsets)?, &indices(columns)?, values.as_slice()?)?)
}

#[pyfunction]
pub fn eigsh_of_matrix(
    py: Python<'_>,
    job: &Job,
    matrix: Compressed<'_>,
    mass: Option<Compressed<'_>>,
    k: usize,
    tol: f64,
) -> PyResult<Pairs> {
    let matrix = sparse(&matrix)?;
    let mass = mass.as_ref().map(sparse).transpose()?;
    let options = SpectrumOptions { count: Some(k), tolerance: tol, resources: job.resources.clone() };
    let spectrum = job.run(py, || {
        Spectrum::of_matrix(&Nodes::numbered(matrix.size())?, &matrix, mass.as_ref(), &options)
    })?;
    job.tell(spectrum.notes());
    Ok((spectrum.eigenvalues().to_vec(), into_array(py, spectrum.eigenvectors().to_owned())?))
}

/// The `operator` is its size, a bound on its eigenvalues, and the function that multiplies by it.
#[pyfunction]
pub fn eigsh_of_operator(
    py: Python<'_>,
    job: &Job,
    operator: (usize, f64, Py<PyAny>),
    mass: Option<Compressed<'_>>,
    k: usize,
    tol: f64,
) -> PyResult<Pairs> {
    let (size, bound, multiply) = operator;
    let operator = PythonOperator { size, bound, multiply, raised: OnceLock::new() };
    let mass = mass.as_ref().map(sparse).transpose()?;
    let options = LowestOptions { tolerance: tol, resources: job.resources.clone() };
    let result = job.run(py, || match &mass {
        Some(mass) => lowest_generalized_with(&operator, mass, k, &options),
        None => lowest_with(&operator, k, &options),
    });
    if let Some(error) = operator.raised.into_inner() {
        return Err(error);
    }
    let pairs = result?;
    job.tell(&pairs.notes);
    Ok((pairs.values, into_array(py, pairs.vectors)?))
}

struct PythonOperator {
    size: usize,
    bound: f64,
    /// From a block's entries, row after row, to the product as an array of the block's shape.
    multiply: Py<PyAny>,
    /// The first exception that it raised.
    raised: OnceLock<PyErr>,
}

impl LinearOperator for PythonOperator {
    fn size(&self) -> usize {
        self.size
    }

    fn bound(&self) -> f64 {
        self.bound
    }

    fn step(&self, step: Step, x: &Block, y: &mut Block) -> Result<()> {
        let in_python = |py: Python<'_>| -> PyResult<()> {
            let returned = self.multiply.call1(py, (PyArray1::from_slice(py, x.as_slice()),))?;
            let product = Matrix::<f64>::of(returned.bind(py))?;
            let product = product.view()?;
            for (i, row) in y.as_mut_slice().chunks_mut(x.ncols()).enumerate() {
                for (j, y) in row.iter_mut().enumerate() {
                    *y = step.combine(product[(i, j)], x.row(i)[j], *y);
                }
            }
            Ok(())
        };
        // Without a result, the interpreter is shutting down.
        Python::try_attach(in_python).ok_or(Error::Cancelled)?.map_err(|error| {
            self.raised.get_or_init(|| error);
            Error::Cancelled
        })
    }
}
