//! NumPy's arrays as faer's matrices and back, without copies.

use std::any::Any;
use std::sync::Arc;

use faer::{Mat, MatRef};
use num_complex::Complex64;
use numpy::ndarray::{ArrayView2, ShapeBuilder};
use numpy::{
    Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::Scalar;

/// The real form of a type, or its complex form if there is a charge. A Python class cannot be generic.
pub enum RealOrComplex<R, C> {
    Real(R),
    Complex(C),
}

/// Evaluates the same expression for either variant of a [`RealOrComplex`].
macro_rules! either {
    ($value:expr, $inner:pat => $body:expr) => {
        match $value {
            $crate::python::arrays::RealOrComplex::Real($inner) => $body,
            $crate::python::arrays::RealOrComplex::Complex($inner) => $body,
        }
    };
}
pub(super) use either;

/// A scalar that both the library and NumPy have.
pub trait Number: Scalar + Element {}
impl Number for f64 {}
impl Number for Complex64 {}

/// A borrowed array of two dimensions, stored by rows or by columns.
pub struct Matrix<'py, T: Element>(PyReadonlyArray2<'py, T>);

impl<'py, T: Element> Matrix<'py, T> {
    /// Borrows a NumPy array, which must already have the type `T`.
    pub fn of(array: &Bound<'py, PyAny>) -> PyResult<Self> {
        Ok(Self(array.extract()?))
    }

    /// The same memory as faer's matrix. It fails unless the array is contiguous.
    pub fn view(&self) -> PyResult<MatRef<'_, T>> {
        let entries = self.0.as_slice()?;
        let rows = self.0.shape()[0];
        let columns = self.0.shape()[1];
        if self.0.is_fortran_contiguous() {
            Ok(MatRef::from_column_major_slice(entries, rows, columns))
        } else {
            Ok(MatRef::from_row_major_slice(entries, rows, columns))
        }
    }
}

/// Positions from Python.
pub type Indices<'py> = PyReadonlyArray1<'py, i64>;

/// A copy of them. A negative one comes out too large for any list.
pub fn indices(array: &Indices<'_>) -> PyResult<Vec<usize>> {
    Ok(array.as_slice()?.iter().map(|&index| index as usize).collect())
}

/// A sparse matrix from Python: the rows, the columns and the values of its entries.
pub type Triplets<'py> = (PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, i64>, PyReadonlyArray1<'py, f64>);
/// The same on its way to Python.
pub type NewTriplets<'py, T = f64> =
    (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<T>>);

/// The entries in order. A negative index comes out too large for any matrix.
pub fn entries<'a>(
    (rows, columns, values): &'a Triplets<'_>,
) -> PyResult<impl ExactSizeIterator<Item = (usize, usize, f64)> + Send + 'a> {
    let rows = rows.as_slice()?;
    let columns = columns.as_slice()?;
    let values = values.as_slice()?;
    if rows.len() != values.len() || columns.len() != values.len() {
        let message = format!("there are {} weights for {} edges", values.len(), rows.len());
        return Err(PyValueError::new_err(message));
    }
    Ok(rows.iter().zip(columns).zip(values).map(|((&i, &j), &value)| (i as usize, j as usize, value)))
}

/// The inverse of [`entries`].
pub fn triplets<T: Element>(
    py: Python<'_>,
    entries: impl Iterator<Item = (usize, usize, T)>,
) -> NewTriplets<'_, T> {
    let (rows, columns, values): (Vec<_>, Vec<_>, Vec<_>) =
        entries.map(|(i, j, value)| (i as i64, j as i64, value)).collect();
    (rows.into_pyarray(py), columns.into_pyarray(py), values.into_pyarray(py))
}

/// A NumPy array of two dimensions, real or complex, whose memory Rust has allocated.
pub type NewArray = Py<PyAny>;

/// Gives a matrix to NumPy, which may write to it.
pub fn into_array<T: Number>(py: Python<'_>, matrix: Mat<T>) -> PyResult<NewArray> {
    // The array gets the only reference to the matrix, so Rust never sees what Python writes.
    Ok(array_over(py, Arc::new(matrix), |matrix| matrix.as_ref())?.into_any().unbind())
}

/// Lets NumPy read the matrix that is a `part` of the `owner`, and keep the owner alive.
pub fn shared_array<O: Any + Send + Sync, T: Number>(
    py: Python<'_>,
    owner: Arc<O>,
    part: fn(&O) -> MatRef<'_, T>,
) -> PyResult<NewArray> {
    let array = array_over(py, owner, part)?;
    array.readwrite().make_nonwriteable();
    Ok(array.into_any().unbind())
}

/// An array's `base`: the Python object that keeps its memory alive.
#[pyclass(frozen)]
struct Owner {
    _value: Arc<dyn Any + Send + Sync>,
}

/// An array over the memory of a `part` of the `owner`. Both callers see to it that Python cannot write what Rust can
/// still read.
#[allow(unsafe_code)]
fn array_over<'py, O: Any + Send + Sync, T: Number>(
    py: Python<'py>,
    owner: Arc<O>,
    part: fn(&O) -> MatRef<'_, T>,
) -> PyResult<Bound<'py, PyArray2<T>>> {
    let base = Bound::new(py, Owner { _value: owner.clone() })?;
    let matrix = part(&owner);
    let stride = |stride: isize| usize::try_from(stride).expect("a stored matrix is not reversed");
    let layout = matrix.shape().strides((stride(matrix.row_stride()), stride(matrix.col_stride())));
    // SAFETY: the address, the shape and the strides are those of a valid `MatRef`, and no stride is negative.
    let view = unsafe { ArrayView2::from_shape_ptr(layout, matrix.as_ptr()) };
    // SAFETY: by the type of `part`, the matrix stays in place for as long as the owner is shared. `base` shares it,
    // and the array keeps `base` alive.
    Ok(unsafe { PyArray2::borrow_from_array(&view, base.into_any()) })
}
