//! NumPy's `.npy` arrays of one or two dimensions.

use std::io::{self, Read, Write};
use std::path::Path;

use faer::{Mat, MatRef};
use npyz::{DType, Deserialize, NpyFile, Order, Serialize, TypeChar, WriteOptions, WriterBuilder};
use num_complex::{Complex32, Complex64};

use crate::error::{Error, Result, file_name};
use crate::linalg::{Scalar, zeros};
use crate::resources::Resources;

pub(in crate::io) const MAGIC: &[u8] = b"\x93NUMPY";

pub(in crate::io) fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.into())
}

/// Reads the header. Parsing one takes time exponential in its nesting, and a plain array's has only two brackets.
pub(in crate::io) fn header(mut reader: impl Read) -> io::Result<NpyFile<impl Read>> {
    /// The most bytes that NumPy itself accepts.
    const LONGEST: u64 = 10_000;
    let mut start = Vec::new();
    reader.by_ref().take(12).read_to_end(&mut start)?;
    let (from, length) = match start[..] {
        [_, _, _, _, _, _, 1, _, a, b, _, _] => (10, u64::from(u16::from_le_bytes([a, b]))),
        [_, _, _, _, _, _, _, _, a, b, c, d] => (12, u64::from(u32::from_le_bytes([a, b, c, d]))),
        _ => (0, 0),
    };
    reader.by_ref().take((from + length.min(LONGEST)).saturating_sub(12)).read_to_end(&mut start)?;
    if length > LONGEST || start[from as usize..].iter().filter(|byte| b"([{".contains(byte)).count() > 6 {
        return Err(invalid("the array's header is damaged, or is one of records; save it with dtype float"));
    }
    NpyFile::new(io::Cursor::new(start).chain(reader))
        .map_err(|error| invalid(format!("the array's header is damaged ({error})")))
}

/// Opens an array that has at most `limit` bytes, so that a damaged header cannot ask for more.
pub(in crate::io) fn open(reader: impl Read, limit: u64) -> io::Result<NpyFile<impl Read>> {
    let array = header(reader)?;
    let item = array.dtype().num_bytes().filter(|_| !array.uses_pickled_array());
    let item = item.ok_or_else(|| invalid("the array holds Python objects; save it with dtype float"))?;
    let bytes =
        array.shape().iter().try_fold(item.max(1) as u64, |bytes, &length| bytes.checked_mul(length.max(1)));
    if bytes.is_none_or(|bytes| bytes > limit) {
        return Err(invalid(format!(
            "the file is too short for an array of shape {:?}; save it again",
            array.shape()
        )));
    }
    Ok(array)
}

/// Reads numbers of any type. An array of one dimension is a column.
pub(in crate::io) fn read<T: Scalar>(reader: impl Read, limit: u64) -> io::Result<Mat<T>> {
    let array = open(reader, limit)?;
    let DType::Plain(dtype) = array.dtype() else {
        return Err(invalid("the array holds records; save it with dtype float"));
    };
    macro_rules! real {
        ($type:ty) => {
            matrix(array, |value: $type| T::from(value as f64))
        };
    }
    match (dtype.type_char(), dtype.size_field()) {
        (TypeChar::Float, 8) => matrix(array, <T as From<f64>>::from),
        (TypeChar::Float, 4) => real!(f32),
        (TypeChar::Int, 1) => real!(i8),
        (TypeChar::Int, 2) => real!(i16),
        (TypeChar::Int, 4) => real!(i32),
        (TypeChar::Int, 8) => real!(i64),
        (TypeChar::Uint, 1) => real!(u8),
        (TypeChar::Uint, 2) => real!(u16),
        (TypeChar::Uint, 4) => real!(u32),
        (TypeChar::Uint, 8) => real!(u64),
        (TypeChar::Bool, _) => matrix(array, |value: bool| T::from(f64::from(value))),
        (TypeChar::Complex, _) if T::IS_REAL => Err(invalid("the array is complex, which needs --charge")),
        (TypeChar::Complex, 8) => matrix(array, |z: Complex32| T::from_parts(z.re.into(), z.im.into())),
        (TypeChar::Complex, 16) => matrix(array, |z: Complex64| T::from_parts(z.re, z.im)),
        _ => Err(invalid(format!("arrays of type {dtype} are not read; save it with dtype float"))),
    }
}

/// [`read`], for the whole of the file at `path`.
pub(in crate::io) fn from_bytes<T: Scalar>(
    path: &Path,
    bytes: &[u8],
    resources: &Resources,
) -> Result<Mat<T>> {
    let count = open(bytes, bytes.len() as u64).map_or(0, |array| array.len());
    let work = format!("{}, which holds {count} numbers,", file_name(path));
    resources.admit(
        2.0 * count as f64 * size_of::<T>() as f64,
        &work,
        "save it as a sparse matrix, or raise --max-memory",
    )?;
    read(bytes, bytes.len() as u64).map_err(|error| Error::input(path, error.to_string()))
}

fn matrix<S: Deserialize, T: Scalar>(
    array: NpyFile<impl Read>,
    convert: impl Fn(S) -> T,
) -> io::Result<Mat<T>> {
    let (rows, columns) = match *array.shape() {
        [] => (1, 1),
        [rows] => (rows as usize, 1),
        [rows, columns] => (rows as usize, columns as usize),
        _ => {
            return Err(invalid(format!(
                "the array has the shape {:?}; reshape it to two dimensions",
                array.shape()
            )));
        }
    };
    let mut result = zeros(rows, columns);
    let mut stored =
        if array.order() == Order::Fortran { result.as_mut() } else { result.as_mut().transpose_mut() };
    let mut values = array.data::<S>().map_err(|error| invalid(error.to_string()))?;
    for j in 0..stored.ncols() {
        for (i, value) in values.by_ref().take(stored.nrows()).enumerate() {
            stored[(i, j)] = convert(
                value.map_err(|error| invalid(format!("the array is damaged or cut short ({error})")))?,
            );
        }
    }
    Ok(result)
}

/// Writes an array of the given NumPy type.
pub(in crate::io) fn write<'a, S: Serialize + ?Sized + 'a>(
    writer: impl Write,
    dtype: &str,
    shape: &[usize],
    order: Order,
    values: impl IntoIterator<Item = impl std::borrow::Borrow<S>>,
) -> io::Result<()> {
    let dtype = DType::Plain(dtype.parse().map_err(|_| invalid(format!("{dtype} is no NumPy type")))?);
    let shape: Vec<u64> = shape.iter().map(|&length| length as u64).collect();
    let mut array =
        WriteOptions::<S>::new().dtype(dtype).shape(&shape).order(order).writer(writer).begin_nd()?;
    values.into_iter().try_for_each(|value| array.push(value.borrow()))?;
    array.finish()
}

/// Writes a matrix as `float64` or `complex128`, column by column as it lies in memory.
pub(in crate::io) fn write_matrix<T: Scalar>(writer: impl Write, matrix: MatRef<'_, T>) -> io::Result<()> {
    let (shape, values) =
        ([matrix.nrows(), matrix.ncols()], matrix.col_iter().flat_map(|column| column.iter()));
    if T::IS_REAL {
        write::<f64>(writer, "<f8", &shape, Order::Fortran, values.map(|value| value.re()))
    } else {
        write::<Complex64>(
            writer,
            "<c16",
            &shape,
            Order::Fortran,
            values.map(|value| Complex64::new(value.re(), value.im())),
        )
    }
}
