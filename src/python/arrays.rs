//! NumPy's arrays as faer's matrices and back, without copies.

use std::any::Any;

use faer::{Mat, MatRef};
use num_complex::Complex64;
use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::Scalar;

/// What is real, or complex if there is a charge.
pub enum Field<R, C> {
    Real(R),
    Complex(C),
}

/// The same expression for either variant of a [`Field`].
macro_rules! either {
    ($field:expr, $own:pat => $body:expr) => {
        match $field {
            $crate::python::arrays::Field::Real($own) => $body,
            $crate::python::arrays::Field::Complex($own) => $body,
        }
    };
}
pub(super) use either;

pub trait Number: Scalar + Element {}
impl Number for f64 {}
impl Number for Complex64 {}

/// A borrowed array of two dimensions, stored by rows or by columns.
pub struct Matrix<'py, T: Element>(PyReadonlyArray2<'py, T>);

impl<'py, T: Element> Matrix<'py, T> {
    pub fn of(array: &Bound<'py, PyAny>) -> PyResult<Self> {
        Ok(Self(array.extract()?))
    }

    pub fn view(&self) -> PyResult<MatRef<'_, T>> {
        let (entries, rows, columns) = (self.0.as_slice()?, self.0.shape()[0], self.0.shape()[1]);
        Ok(match self.0.is_fortran_contiguous() {
            true => MatRef::from_column_major_slice(entries, rows, columns),
            false => MatRef::from_row_major_slice(entries, rows, columns),
        })
    }
}

/// Rows, columns and values.
pub type Triplets<'py> = (PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, f64>);
pub type NewTriplets<'py, T = f64> =
    (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<T>>);

/// The entries in order. A negative index comes out too large for any matrix.
pub fn entries<'a>(
    (rows, columns, values): &'a Triplets<'_>,
) -> PyResult<impl ExactSizeIterator<Item = (usize, usize, f64)> + Send + 'a> {
    let (rows, columns, values) = (rows.as_slice()?, columns.as_slice()?, values.as_slice()?);
    if rows.len() != values.len() || columns.len() != values.len() {
        return Err(PyValueError::new_err(format!(
            "there are {} weights for {} edges",
            values.len(),
            rows.len()
        )));
    }
    Ok(rows.iter().zip(columns).zip(values).map(|((&i, &j), &value)| (i as usize, j as usize, value)))
}

pub fn triplets<T: Element>(
    py: Python<'_>,
    entries: impl Iterator<Item = (usize, usize, T)>,
) -> NewTriplets<'_, T> {
    let (rows, columns, values): (Vec<_>, Vec<_>, Vec<_>) =
        entries.map(|(i, j, value)| (i as i64, j as i64, value)).collect();
    (rows.into_pyarray(py), columns.into_pyarray(py), values.into_pyarray(py))
}

/// A matrix that `numpy.asarray` looks into, and keeps alive for as long as it does.
#[pyclass(frozen)]
pub struct Buffer {
    _owner: Box<dyn Any + Send + Sync>,
    address: usize,
    shape: (usize, usize),
    strides: (isize, isize),
    real: bool,
    read_only: bool,
}

impl Buffer {
    /// A view that cannot be written. The `owner` must keep the `matrix` where it is.
    pub fn shared<T: Scalar>(matrix: MatRef<'_, T>, owner: impl Any + Send + Sync) -> Self {
        let size = size_of::<T>() as isize;
        Self {
            _owner: Box::new(owner),
            address: matrix.as_ptr().expose_provenance(),
            shape: matrix.shape(),
            strides: (matrix.row_stride() * size, matrix.col_stride() * size),
            real: T::IS_REAL,
            read_only: true,
        }
    }
}

impl<T: Scalar> From<Mat<T>> for Buffer {
    fn from(matrix: Mat<T>) -> Self {
        let view = Self::shared(matrix.as_ref(), ());
        Self { _owner: Box::new(matrix), read_only: false, ..view }
    }
}

#[pymethods]
impl Buffer {
    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (interface, order) = (PyDict::new(py), if cfg!(target_endian = "little") { '<' } else { '>' });
        interface.set_item("version", 3)?;
        interface.set_item("typestr", format!("{order}{}", if self.real { "f8" } else { "c16" }))?;
        interface.set_item("shape", self.shape)?;
        interface.set_item("strides", self.strides)?;
        interface.set_item("data", (self.address, self.read_only))?;
        Ok(interface)
    }
}
