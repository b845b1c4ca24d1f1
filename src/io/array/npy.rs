//! NumPy's `.npy` arrays of one or two dimensions.
//!
//! A file has six magic bytes, two for the version, the header's length, a header that is a Python dictionary,
//! and then the numbers.

use std::borrow::Borrow;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use faer::{Mat, MatRef};
use memmap2::Mmap;
use npyz::{DType, Deserialize, NpyFile, NpyWriter, Order, Serialize, TypeChar, WriteOptions, WriterBuilder};
use num_complex::{Complex32, Complex64};

use crate::data::mapped::{MappedMatrix, Numbers};
use crate::error::{Error, Result};
use crate::io::files::budget::Budget;
use crate::io::files::input::Input;
use crate::linalg::{Buffer, Scalar, zeros};
use crate::option::CHARGE;

/// The first bytes of every `.npy` file.
pub(in crate::io) const MAGIC: &[u8] = b"\x93NUMPY";
/// The bytes before the header, at their most: the magic, the version, and four for the header's length.
const PREAMBLE_BYTES: u64 = 12;
/// The longest header that NumPy itself accepts.
const MOST_HEADER_BYTES: u64 = 10_000;
/// Parsing a header takes time exponential in its nesting. A plain array's opens two brackets, so this is generous.
const MOST_HEADER_BRACKETS: usize = 6;

/// An error about what an array holds.
pub(in crate::io) fn invalid(message: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.into())
}

/// The array in a `mapping`, if it is one of single or double precision as this machine holds them.
pub(in crate::io) fn mapped(mapping: &Arc<Mmap>, transpose: bool) -> io::Result<Option<MappedMatrix>> {
    let array = open(&mapping[..], mapping.len() as u64)?;
    let (rows, columns) = matrix_shape(array.shape())?;
    let start = read_checked_header(&mut &mapping[..])?.len();
    let bytes = |each: usize| start..start + rows * columns * each;
    let numbers = match array.dtype().descr().as_str() {
        "'<f4'" => Buffer::mapped(mapping, bytes(4)).map(Numbers::Single),
        "'<f8'" => Buffer::mapped(mapping, bytes(8)).map(Numbers::Double),
        _ => None,
    };
    // Each axis as its length and its stride.
    let mut axes = if array.order() == Order::Fortran {
        [(rows, 1), (columns, rows)]
    } else {
        [(rows, columns), (columns, 1)]
    };
    if transpose && columns > 1 {
        axes.reverse();
    }
    let [(rows, row_stride), (columns, column_stride)] = axes;
    let column_starts = (0..columns).map(|column| column * column_stride).collect();
    Ok(numbers.filter(|_| cfg!(target_endian = "little")).map(|numbers| MappedMatrix {
        numbers,
        rows,
        row_stride,
        column_starts,
    }))
}

/// Reads and parses the header, unless it is too long or too deeply nested. The numbers stay unread.
pub(in crate::io) fn header(mut reader: impl Read) -> io::Result<NpyFile<impl Read>> {
    let checked = read_checked_header(&mut reader)?;
    NpyFile::new(io::Cursor::new(checked).chain(reader))
        .map_err(|error| invalid(format!("the array's header is damaged ({error})")))
}

/// The file's bytes up to the end of the header, if that is safe to parse.
fn read_checked_header(reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(PREAMBLE_BYTES).read_to_end(&mut bytes)?;
    let (start, length) = match bytes.get(MAGIC.len()..) {
        // Version 1 gives the length in two bytes, and later versions in four.
        Some(&[1, _minor, a, b, _, _]) => (PREAMBLE_BYTES - 2, u64::from(u16::from_le_bytes([a, b]))),
        Some(&[_major, _minor, a, b, c, d]) => (PREAMBLE_BYTES, u64::from(u32::from_le_bytes([a, b, c, d]))),
        // The file is cut short, which the parser will report.
        _ => (0, 0),
    };
    let end = start + length.min(MOST_HEADER_BYTES);
    reader.take(end.saturating_sub(PREAMBLE_BYTES)).read_to_end(&mut bytes)?;
    let brackets = bytes[start as usize..].iter().filter(|byte| b"([{".contains(byte)).count();
    if length > MOST_HEADER_BYTES || brackets > MOST_HEADER_BRACKETS {
        return Err(invalid("the array's header is damaged, or is one of records; save it with dtype float"));
    }
    Ok(bytes)
}

/// Opens an array that has at most `limit` bytes, so that a damaged header cannot ask for more.
pub(in crate::io) fn open(reader: impl Read, limit: u64) -> io::Result<NpyFile<impl Read>> {
    let array = header(reader)?;
    match array.dtype().num_bytes() {
        Some(item_bytes) if !array.uses_pickled_array() => check_size(array.shape(), item_bytes, limit)?,
        _ => return Err(invalid("the array holds Python objects; save it with dtype float")),
    }
    Ok(array)
}

/// Fails if an array of this shape has more than `limit` bytes. A length of 0 counts as 1, so that it cannot hide
/// a huge length in another dimension.
fn check_size(shape: &[u64], item_bytes: usize, limit: u64) -> io::Result<()> {
    let bytes =
        shape.iter().try_fold(item_bytes.max(1) as u64, |bytes, &length| bytes.checked_mul(length.max(1)));
    if bytes.is_none_or(|bytes| bytes > limit) {
        return Err(invalid(format!("the file is too short for an array of shape {shape:?}; save it again")));
    }
    Ok(())
}

/// Reads numbers of any type from at most `limit` bytes. An array of one dimension is a column.
pub(in crate::io) fn read<T: Scalar>(reader: impl Read, limit: u64) -> io::Result<Mat<T>> {
    let array = open(reader, limit)?;
    let DType::Plain(dtype) = array.dtype() else {
        return Err(invalid("the array holds records; save it with dtype float"));
    };
    macro_rules! read_real {
        ($stored:ty) => {
            read_values(array, |value: $stored| T::from(value as f64))
        };
    }
    match (dtype.type_char(), dtype.size_field()) {
        (TypeChar::Float, 8) => read_values(array, <T as From<f64>>::from),
        (TypeChar::Float, 4) => read_real!(f32),
        (TypeChar::Int, 1) => read_real!(i8),
        (TypeChar::Int, 2) => read_real!(i16),
        (TypeChar::Int, 4) => read_real!(i32),
        (TypeChar::Int, 8) => read_real!(i64),
        (TypeChar::Uint, 1) => read_real!(u8),
        (TypeChar::Uint, 2) => read_real!(u16),
        (TypeChar::Uint, 4) => read_real!(u32),
        (TypeChar::Uint, 8) => read_real!(u64),
        (TypeChar::Bool, _) => read_values(array, |value: bool| T::from(f64::from(value))),
        (TypeChar::Complex, _) if T::IS_REAL => {
            Err(invalid(format!("the array is complex, which needs {CHARGE}")))
        }
        (TypeChar::Complex, 8) => read_values(array, |z: Complex32| T::from_parts(z.re.into(), z.im.into())),
        (TypeChar::Complex, 16) => read_values(array, |z: Complex64| T::from_parts(z.re, z.im)),
        _ => Err(invalid(format!("arrays of type {dtype} are not read; save it with dtype float"))),
    }
}

/// [`read`], for a whole file. It is refused if it would not fit in memory.
pub(in crate::io) fn from_input<T: Scalar>(input: Input) -> Result<Mat<T>> {
    let path = input.path.clone();
    let budget = input.budget.clone();
    from_bytes(&path, &input.into_bytes()?, &budget)
}

/// The same, for all the `bytes` of the file at `path`.
pub(in crate::io) fn from_bytes<T: Scalar>(path: &Path, bytes: &[u8], budget: &Budget) -> Result<Mat<T>> {
    // A damaged header counts as no numbers here, and is reported when the array is read.
    let matrix_bytes = open(bytes, bytes.len() as u64).map_or(0, |array| bytes_when_read::<T>(&array));
    budget.spend(1, matrix_bytes)?;
    // The file's bytes are dropped before the caller copies the matrix.
    budget.check(1, bytes.len().max(matrix_bytes))?;
    read(bytes, bytes.len() as u64).map_err(|error| Error::input(path, error.to_string()))
}

/// The memory that an array takes as a matrix of `T` or, if it holds texts, as strings.
pub(in crate::io) fn bytes_when_read<T>(array: &NpyFile<impl Read>) -> usize {
    /// A `String`, and the least that the allocator gives for its letters.
    const BYTES_PER_STRING: usize = 56;
    let (rows, columns) = matrix_shape(array.shape()).unwrap_or((array.len() as usize, 1));
    match array.dtype() {
        DType::Plain(dtype) if matches!(dtype.type_char(), TypeChar::UnicodeStr | TypeChar::ByteStr) => {
            let bytes_each = BYTES_PER_STRING.saturating_add(dtype.num_bytes().unwrap_or(0));
            rows.saturating_mul(columns).saturating_mul(bytes_each)
        }
        _ => matrix_bytes::<T>(rows, columns),
    }
}

/// The memory of a matrix, each of whose columns is padded to whole cache lines.
pub(in crate::io) fn matrix_bytes<T>(rows: usize, columns: usize) -> usize {
    const CACHE_LINE: usize = 64;
    let lines_per_column = rows.max(1).saturating_mul(size_of::<T>()).div_ceil(CACHE_LINE);
    lines_per_column.saturating_mul(CACHE_LINE).saturating_mul(columns)
}

/// Reads an array whose numbers are stored as `S`, and converts each.
fn read_values<S: Deserialize, T: Scalar>(
    array: NpyFile<impl Read>,
    convert: impl Fn(S) -> T,
) -> io::Result<Mat<T>> {
    let (rows, columns) = matrix_shape(array.shape())?;
    let mut matrix = zeros(rows, columns);
    // An array in C order lies row by row, and so fills the transpose column by column.
    let mut in_file_order =
        if array.order() == Order::Fortran { matrix.as_mut() } else { matrix.as_mut().transpose_mut() };
    let mut values = array.data::<S>().map_err(|error| invalid(error.to_string()))?;
    for j in 0..in_file_order.ncols() {
        for (i, value) in values.by_ref().take(in_file_order.nrows()).enumerate() {
            in_file_order[(i, j)] = convert(value.map_err(cut_short)?);
        }
    }
    Ok(matrix)
}

/// The rows and columns of the matrix that an array of this shape becomes.
fn matrix_shape(shape: &[u64]) -> io::Result<(usize, usize)> {
    match *shape {
        [] => Ok((1, 1)),
        [rows] => Ok((rows as usize, 1)),
        [rows, columns] => Ok((rows as usize, columns as usize)),
        _ => Err(invalid(format!("the array has the shape {shape:?}; reshape it to two dimensions"))),
    }
}

fn cut_short(cause: io::Error) -> io::Error {
    invalid(format!("the array is damaged or cut short ({cause})"))
}

/// Writes an array whose NumPy type is `dtype`, such as `<f8`. The `values` come in the given `order`.
pub(in crate::io) fn write<'a, S: Serialize + ?Sized + 'a>(
    writer: impl Write,
    dtype: &str,
    shape: &[usize],
    order: Order,
    values: impl IntoIterator<Item = impl Borrow<S>>,
) -> io::Result<()> {
    let mut array = write_header::<S, _>(writer, dtype, shape, order)?;
    for value in values {
        array.push(value.borrow())?;
    }
    array.finish()
}

/// The bytes before the numbers of a matrix that is stored column by column.
pub(in crate::io) fn header_bytes<S: Serialize>(dtype: &str, shape: [usize; 2]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // The writer is dropped without its values, of which it complains only if asked.
    drop(write_header::<S, _>(&mut bytes, dtype, &shape, Order::Fortran)?);
    Ok(bytes)
}

/// Starts an array, and returns the writer that takes its values.
fn write_header<S: Serialize + ?Sized, W: Write>(
    writer: W,
    dtype: &str,
    shape: &[usize],
    order: Order,
) -> io::Result<NpyWriter<S, W>> {
    let dtype = DType::Plain(dtype.parse().map_err(|_| invalid(format!("{dtype} is no NumPy type")))?);
    let shape: Vec<u64> = shape.iter().map(|&length| length as u64).collect();
    WriteOptions::<S>::new().dtype(dtype).shape(&shape).order(order).writer(writer).begin_nd()
}

/// Writes a matrix as `float64` or `complex128`, column by column as it lies in memory.
pub(in crate::io) fn write_matrix<T: Scalar>(writer: impl Write, matrix: MatRef<'_, T>) -> io::Result<()> {
    let shape = [matrix.nrows(), matrix.ncols()];
    let values = matrix.col_iter().flat_map(|column| column.iter());
    if T::IS_REAL {
        write::<f64>(writer, "<f8", &shape, Order::Fortran, values.map(|value| value.re()))
    } else {
        let values = values.map(|value| Complex64::new(value.re(), value.im()));
        write::<Complex64>(writer, "<c16", &shape, Order::Fortran, values)
    }
}
