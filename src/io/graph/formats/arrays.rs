//! An adjacency matrix as NumPy and SciPy save it: dense in a `.npy`, or sparse in a `.npz`.

use std::io::{self, Cursor, Write};
use std::path::Path;

use faer::{Mat, MatRef};
use npyz::Order;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::data::Features;
use crate::error::{Error, Result, listed, quoted};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::array::compressed::Compressed;
use crate::io::array::npy;
use crate::io::files::bundle::Bundle;
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::{Entries, admit, square};
use crate::linalg::SparseMatrix;

pub(in crate::io) fn read_dense(
    path: &Path,
    matrix: MatRef<'_, f64>,
    options: &GraphOptions,
) -> Result<Draft> {
    let n = square(path, matrix.nrows(), matrix.ncols())?;
    graph(path, n, (0..n).flat_map(|j| (0..n).map(move |i| ([i as f64, j as f64], matrix[(i, j)]))), options)
}

fn graph(
    path: &Path,
    n: usize,
    values: impl Iterator<Item = ([f64; 2], f64)>,
    options: &GraphOptions,
) -> Result<Draft> {
    admit(path, n, 0, options)?;
    let mut entries = Entries::default();
    for ([i, j], value) in values.filter(|entry| entry.1 != 0.0) {
        if !value.is_finite() || ![i, j].iter().all(|index| (0.0..n as f64).contains(index)) {
            return Err(Error::input(path, format!("the {n}×{n} matrix cannot have {value} at ({i}, {j})")));
        }
        entries.push([i as u32, j as u32], value);
    }
    Ok(entries.into_draft(Nodes::numbered(n)?, options))
}

/// The arrays of a `.npz`, which are only unpacked when they are asked for.
#[derive(Clone, Copy)]
pub(in crate::io) struct Arrays<'a>(pub &'a Bundle);

impl Arrays<'_> {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.members().iter().filter_map(|member| member.name.strip_suffix(".npy"))
    }

    pub fn has(self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    pub fn fault(self, message: impl Into<String>) -> Error {
        Error::input(&self.0.path, message)
    }

    fn bytes(self, name: &str) -> Result<Vec<u8>> {
        let member = self.0.members().iter().find(|member| member.name.strip_suffix(".npy") == Some(name));
        self.0.bytes(member.ok_or_else(|| {
            self.fault(format!("there is no array {} among {}", quoted(name), listed(self.names())))
        })?)
    }

    /// Whether an array is a pickle, as it is where Python's `None` was saved.
    pub fn holds_objects(self, name: &str) -> Result<bool> {
        Ok(npy::header(&self.bytes(name)?[..]).is_ok_and(|array| array.uses_pickled_array()))
    }

    pub fn matrix(self, name: &str) -> Result<Mat<f64>> {
        npy::from_bytes(&self.0.path.join(name), &self.bytes(name)?, &self.0.resources)
    }

    /// An array's entries, column after column.
    pub fn list(self, name: &str) -> Result<Vec<f64>> {
        let matrix = self.matrix(name)?;
        Ok((0..matrix.ncols()).flat_map(|j| matrix.col_as_slice(j)).copied().collect())
    }

    fn shape(self, prefix: &str) -> Result<[usize; 2]> {
        let shape = self.list(&format!("{prefix}shape"))?;
        <[f64; 2]>::try_from(shape)
            .map(|shape| shape.map(|length| length as usize))
            .map_err(|_| self.fault("the sparse array is no matrix"))
    }

    /// The matrix whose parts are called `data`, `indices`, `indptr` and `shape` after this prefix.
    pub fn compressed(self, prefix: &str) -> Result<Compressed> {
        let ([rows, width], [offsets, columns, values]) = (
            self.shape(prefix)?,
            ["indptr", "indices", "data"].map(|name| self.list(&format!("{prefix}{name}"))),
        );
        let matrix =
            Compressed::new(width, &offsets?, &columns?, values?).map_err(|fault| self.fault(fault))?;
        if matrix.height() != rows {
            return Err(
                self.fault(format!("the sparse matrix declares {rows} rows, but has {}", matrix.height()))
            );
        }
        Ok(matrix)
    }

    fn format(self) -> Result<String> {
        let bytes = self.bytes("format")?;
        let format = npy::open(&bytes[..], bytes.len() as u64).and_then(|array| array.into_vec::<String>());
        Ok(format.map_err(|error| self.fault(error.to_string()))?.concat())
    }

    pub fn features(self) -> Result<Features> {
        match self.format()?.as_str() {
            "csr" => self.compressed("")?.into_features(),
            other => Err(self.fault(format!(
                "features in the sparse format {} are not read; save the matrix's tocsr()",
                quoted(other)
            ))),
        }
    }

    /// The graph whose matrix is stored by rows or by columns.
    pub fn compressed_graph(self, prefix: &str, by_columns: bool, options: &GraphOptions) -> Result<Draft> {
        let [rows, columns] = self.shape(prefix)?;
        let (n, matrix) = (square(&self.0.path, rows, columns)?, self.compressed(prefix)?);
        let entries = (0..n).flat_map(|i| {
            matrix.row(i).map(move |(j, value)| {
                (if by_columns { [j, i] } else { [i, j] }.map(|index| index as f64), value)
            })
        });
        graph(&self.0.path, n, entries, options)
    }

    /// What `scipy.sparse.save_npz` wrote, or else the archive's one dense array.
    pub fn graph(self, options: &GraphOptions) -> Result<Draft> {
        let path = &self.0.path;
        if let [only] = self.names().collect::<Vec<_>>()[..] {
            return read_dense(path, self.matrix(only)?.as_ref(), options);
        } else if !self.has("format") {
            return Err(self.fault(format!(
                "the arrays {} are neither a sparse matrix nor a known data set",
                listed(self.names())
            )));
        }
        let [rows, columns] = self.shape("")?;
        let (format, n) = (self.format()?, square(path, rows, columns)?);
        let misfit = || self.fault("the sparse matrix's parts differ in length");
        match format.as_str() {
            "csr" | "csc" => self.compressed_graph("", format == "csc", options),
            "coo" => {
                let [rows, columns, values] = ["row", "col", "data"].map(|name| self.list(name));
                let (rows, columns, values) = (rows?, columns?, values?);
                (rows.len() == values.len() && columns.len() == values.len())
                    .then_some(())
                    .ok_or_else(misfit)?;
                graph(path, n, (0..values.len()).map(|at| ([rows[at], columns[at]], values[at])), options)
            }
            "dia" => {
                let (offsets, data) = (self.list("offsets")?, self.matrix("data")?);
                (offsets.len() == data.nrows()).then_some(()).ok_or_else(misfit)?;
                let places = (0..offsets.len()).flat_map(|k| (0..data.ncols().min(n)).map(move |j| (k, j)));
                let entries = places.map(|(k, j)| ([j as f64 - offsets[k], j as f64], data[(k, j)]));
                graph(path, n, entries.filter(|entry| (0.0..n as f64).contains(&entry.0[0])), options)
            }
            other => Err(self.fault(format!(
                "the sparse format {} is not read; save the matrix's tocsr()",
                quoted(other)
            ))),
        }
    }
}

pub(super) fn write(to: &mut dyn Write, matrix: &SparseMatrix) -> io::Result<()> {
    let (mut archive, n, count) = (ZipWriter::new(Cursor::new(Vec::new())), matrix.size(), matrix.nonzeros());
    let mut add = |name: &str, write: &dyn Fn(&mut Vec<u8>) -> io::Result<()>| {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        archive.start_file(format!("{name}.npy"), SimpleFileOptions::default().large_file(true))?;
        archive.write_all(&bytes)
    };
    let ends = || {
        (0..n).scan(0, |end, i| {
            *end += matrix.row(i).count() as i64;
            Some(*end)
        })
    };
    add("format", &|to| npy::write::<str>(to, "|S3", &[], Order::C, ["csr"]))?;
    add("shape", &|to| npy::write::<i64>(to, "<i8", &[2], Order::C, [n as i64; 2]))?;
    add("indptr", &|to| npy::write::<i64>(to, "<i8", &[n + 1], Order::C, [0].into_iter().chain(ends())))?;
    add("indices", &|to| {
        npy::write::<i32>(to, "<i4", &[count], Order::C, matrix.entries().map(|entry| entry.1 as i32))
    })?;
    add("data", &|to| {
        npy::write::<f64>(to, "<f8", &[count], Order::C, matrix.entries().map(|entry| entry.2))
    })?;
    to.write_all(archive.finish()?.get_ref())
}
