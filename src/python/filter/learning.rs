//! The operations behind the PyTorch layers. They read and write the tensors' own memory, as flat NumPy arrays.

use std::hash::BuildHasher;

use numpy::{Element, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::Nodes;
use crate::linalg::Real;
use crate::linalg::learning::{Operand, Sweep, TwoWayMatrix};
use crate::python::arrays::Indices;
use crate::python::job::Job;

/// A hash of an array's bytes, by which a prepared matrix is found again.
#[pyfunction]
pub fn fingerprint(bytes: PyReadonlyArray1<'_, u8>) -> PyResult<u64> {
    Ok(foldhash::quality::FixedState::default().hash_one(bytes.as_slice()?))
}

enum Precision {
    Single(TwoWayMatrix<f32>),
    Double(TwoWayMatrix<f64>),
}

/// A square matrix and its transpose. All arrays must have the type of its values.
#[pyclass(frozen, name = "TwoWayMatrix")]
pub struct PyTwoWayMatrix(Precision);

#[pymethods]
impl PyTwoWayMatrix {
    #[new]
    fn new(
        job: &Job,
        size: usize,
        rows: Indices<'_>,
        columns: Indices<'_>,
        values: &Bound<'_, PyAny>,
        for_series: bool,
    ) -> PyResult<Self> {
        let ends = [rows.as_slice()?, columns.as_slice()?];
        if size > Nodes::MAX || ends.iter().any(|end| end.iter().any(|&node| node as usize >= size)) {
            return Err(PyValueError::new_err(format!(
                "an edge has a node outside the {size} rows of the signals"
            )));
        }
        Ok(Self(match values.extract::<PyReadonlyArray1<'_, f32>>() {
            Ok(values) => Precision::Single(build(job, size, ends, &values, for_series)?),
            Err(_) => Precision::Double(build(job, size, ends, &values.extract()?, for_series)?),
        }))
    }

    /// Runs the `operation` of this name from its `inputs` to its `outputs`. An array that is not wanted is empty.
    fn run(
        &self,
        py: Python<'_>,
        job: &Job,
        operation: &str,
        transposed: bool,
        inputs: Arrays<'_>,
        outputs: Arrays<'_>,
    ) -> PyResult<()> {
        let call = Call { operation, transposed, inputs, outputs };
        match &self.0 {
            Precision::Single(matrix) => call.run(py, job, matrix),
            Precision::Double(matrix) => call.run(py, job, matrix),
        }
    }
}

fn build<T: Real + Element>(
    job: &Job,
    size: usize,
    [rows, columns]: [&[i64]; 2],
    values: &PyReadonlyArray1<'_, T>,
    for_series: bool,
) -> PyResult<TwoWayMatrix<T>> {
    let entries = values.as_slice()?;
    job.run(values.py(), || Ok(TwoWayMatrix::new(size, rows, columns, entries, for_series)))
}

type Arrays<'py> = Vec<Bound<'py, PyAny>>;

struct Call<'a, 'py> {
    operation: &'a str,
    transposed: bool,
    inputs: Arrays<'py>,
    outputs: Arrays<'py>,
}

impl Call<'_, '_> {
    fn run<T: Real + Element>(self, py: Python<'_>, job: &Job, matrix: &TwoWayMatrix<T>) -> PyResult<()> {
        let Self { operation, transposed, .. } = self;
        let readers = self
            .inputs
            .iter()
            .map(|array| array.extract())
            .collect::<PyResult<Vec<PyReadonlyArray1<'_, T>>>>()?;
        let mut writers = self
            .outputs
            .iter()
            .map(|array| array.extract())
            .collect::<PyResult<Vec<PyReadwriteArray1<'_, T>>>>()?;
        let inputs = readers.iter().map(|array| array.as_slice()).collect::<Result<Vec<_>, _>>()?;
        let mut outputs =
            writers.iter_mut().map(|array| array.as_slice_mut()).collect::<Result<Vec<_>, _>>()?;
        job.run(py, || {
            dispatch(&matrix.operand(transposed, &job.resources)?, operation, &inputs, &mut outputs)
        })
    }
}

fn dispatch<T: Real>(
    matrix: &Operand<'_, T>,
    operation: &str,
    inputs: &[&[T]],
    outputs: &mut [&mut [T]],
) -> crate::Result<()> {
    match (operation, inputs, outputs) {
        ("product", [x], [y]) => {
            matrix.product(x, y);
            Ok(())
        }
        ("terms", [x], [stack]) => matrix.terms(x, stack),
        ("combine", [stack], [y]) => matrix.combine(stack, y),
        ("sweep", &[x, coefficients, z], [sum, moments]) => {
            let sum = (!sum.is_empty()).then_some(&mut **sum);
            matrix.sweep(Sweep {
                x,
                coefficients,
                sum,
                moments: (!z.is_empty()).then_some((z, &mut **moments)),
            })
        }
        _ => unreachable!("there is no operation {operation} on these arrays"),
    }
}
