//! NumPy's `.npz`: a zip archive of `.npy` arrays. SciPy saves a sparse matrix as several such arrays.

use std::io::{self, Cursor, Write};
use std::path::Path;

use faer::Mat;
use npyz::Order;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::compressed::Compressed;
use super::npy;
use crate::data::Features;
use crate::error::{Error, Result, choices, quoted};
use crate::io::files::bundle::Bundle;
use crate::linalg::SparseMatrix;

/// The most bytes in the name of a sparse format, which has three letters.
const MOST_FORMAT_BYTES: u64 = 64;

/// The arrays of a `.npz`, which are only unpacked when they are asked for.
#[derive(Clone, Copy)]
pub(in crate::io) struct Arrays<'a>(pub &'a Bundle);

impl<'a> Arrays<'a> {
    /// The archive's file.
    pub fn path(self) -> &'a Path {
        &self.0.path
    }

    /// The arrays' names, without `.npy`.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        self.0.members().iter().filter_map(|member| member.name.strip_suffix(".npy"))
    }

    /// Whether there is an array of this name.
    pub fn has(self, name: &str) -> bool {
        self.names().any(|present| present == name)
    }

    /// An error that names the archive.
    pub fn fault(self, message: impl Into<String>) -> Error {
        Error::input(self.path(), message)
    }

    /// Unpacks the `.npy` file of an array.
    fn bytes(self, name: &str) -> Result<Vec<u8>> {
        match self.0.members().iter().find(|member| member.name.strip_suffix(".npy") == Some(name)) {
            Some(member) => self.0.bytes(member),
            None => {
                Err(self.fault(format!("there is no array {} among {}", quoted(name), choices(self.names()))))
            }
        }
    }

    /// The shape of an array, if it is a pickle. It is empty where Python's `None` was saved.
    pub fn shape_of_objects(self, name: &str) -> Result<Option<Vec<u64>>> {
        let bytes = self.bytes(name)?;
        let array = npy::header(&bytes[..]).ok().filter(|array| array.uses_pickled_array());
        Ok(array.map(|array| array.shape().to_vec()))
    }

    /// An array of numbers as a matrix. One of one dimension is a column.
    pub fn matrix(self, name: &str) -> Result<Mat<f64>> {
        npy::from_bytes(&self.path().join(name), &self.bytes(name)?, &self.0.budget)
    }

    /// An array's entries, column after column.
    pub fn list(self, name: &str) -> Result<Vec<f64>> {
        let matrix = self.matrix(name)?;
        Ok((0..matrix.ncols()).flat_map(|j| matrix.col_as_slice(j)).copied().collect())
    }

    /// The rows and columns of the sparse matrix whose arrays' names start with `prefix`.
    pub fn sparse_shape(self, prefix: &str) -> Result<(usize, usize)> {
        match self.list(&format!("{prefix}shape"))?[..] {
            [rows, columns] => Ok((rows as usize, columns as usize)),
            _ => Err(self.fault("the sparse array is no matrix")),
        }
    }

    /// SciPy's name for the way in which the sparse matrix is stored, such as `csr` or `coo`.
    pub fn sparse_format(self) -> Result<String> {
        let bytes = self.bytes("format")?;
        let texts = npy::open(&bytes[..], MOST_FORMAT_BYTES).and_then(|array| array.into_vec::<String>());
        Ok(texts.map_err(|error| self.fault(error.to_string()))?.concat())
    }

    /// The sparse matrix whose arrays are called `data`, `indices`, `indptr` and `shape` after this prefix.
    pub fn compressed(self, prefix: &str) -> Result<Compressed> {
        let (rows, width) = self.sparse_shape(prefix)?;
        let offsets = self.list(&format!("{prefix}indptr"))?;
        let columns = self.list(&format!("{prefix}indices"))?;
        let values = self.list(&format!("{prefix}data"))?;
        self.0.budget.spend(1, size_of::<usize>() * offsets.len() + size_of::<u32>() * columns.len())?;
        let matrix = Compressed::new(width, &offsets, &columns, values).map_err(|fault| self.fault(fault))?;
        if matrix.height() != rows {
            let message = format!("the sparse matrix declares {rows} rows, but has {}", matrix.height());
            return Err(self.fault(message));
        }
        Ok(matrix)
    }

    /// The archive's sparse matrix as features, with a row for each node.
    pub fn features(self) -> Result<Features> {
        let format = self.sparse_format()?;
        if format != "csr" {
            return Err(self.fault(format!(
                "features in the sparse format {} are not read; save the matrix's tocsr()",
                quoted(&format)
            )));
        }
        self.compressed("")?.into_features(&self.0.budget)
    }
}

/// Writes a matrix in compressed sparse rows, as `scipy.sparse.save_npz` does.
pub(in crate::io) fn write_sparse(to: &mut dyn Write, matrix: &SparseMatrix) -> io::Result<()> {
    let n = matrix.size();
    let count = matrix.nonzeros();
    let mut offsets = vec![0; n + 1];
    for i in 0..n {
        offsets[i + 1] = offsets[i] + matrix.row(i).count() as i64;
    }
    let columns = || matrix.entries().map(|(_, column, _)| column as i32);
    let values = || matrix.entries().map(|(_, _, value)| value);

    // The zip writer needs to seek, which `to` may not allow. So the archive is made in memory.
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, write: &dyn Fn(&mut Vec<u8>) -> io::Result<()>| {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        archive.start_file(format!("{name}.npy"), SimpleFileOptions::default().large_file(true))?;
        archive.write_all(&bytes)
    };
    add("format", &|bytes| npy::write::<str>(bytes, "|S3", &[], Order::C, ["csr"]))?;
    add("shape", &|bytes| npy::write::<i64>(bytes, "<i8", &[2], Order::C, [n as i64; 2]))?;
    add("indptr", &|bytes| npy::write::<i64>(bytes, "<i8", &[n + 1], Order::C, &offsets))?;
    add("indices", &|bytes| npy::write::<i32>(bytes, "<i4", &[count], Order::C, columns()))?;
    add("data", &|bytes| npy::write::<f64>(bytes, "<f8", &[count], Order::C, values()))?;
    to.write_all(archive.finish()?.get_ref())
}
