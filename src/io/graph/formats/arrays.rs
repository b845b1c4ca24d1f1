//! An adjacency matrix as NumPy and SciPy save it: dense in a `.npy`, or sparse in a `.npz`.

use std::path::Path;

use faer::MatRef;

use crate::error::{Error, Result, choices, quoted};
use crate::graph::Nodes;
use crate::io::GraphOptions;
use crate::io::array::npz::Arrays;
use crate::io::files::budget::{Budget, Meter};
use crate::io::graph::draft::Draft;
use crate::io::graph::entries::{Entries, admit, square_size};

const PARTS_DIFFER: &str = "the sparse matrix's parts differ in length";

/// Takes the entries of an n×n matrix from a file, and checks each.
struct Adjacency<'a> {
    path: &'a Path,
    n: usize,
    entries: Entries,
    budget: &'a Budget,
    meter: Meter,
}

impl<'a> Adjacency<'a> {
    fn new(path: &'a Path, n: usize, options: &GraphOptions, budget: &'a Budget) -> Result<Self> {
        admit(path, n, 0, options)?;
        Ok(Self { path, n, entries: Entries::default(), budget, meter: budget.meter() })
    }

    /// Indices are floats, because all arrays are read as floats.
    fn has_index(&self, index: f64) -> bool {
        (0.0..self.n as f64).contains(&index)
    }

    /// Adds an entry, unless it is 0. It must be finite, and lie inside the matrix.
    #[inline]
    fn add(&mut self, row: f64, column: f64, value: f64) -> Result<()> {
        if value == 0.0 {
            return Ok(());
        }
        if !value.is_finite() || !self.has_index(row) || !self.has_index(column) {
            return Err(self.bad_entry(row, column, value));
        }
        self.entries.push([row as u32, column as u32], value);
        self.meter.reach(self.entries.bytes())
    }

    fn bad_entry(&self, row: f64, column: f64, value: f64) -> Error {
        let n = self.n;
        Error::input(self.path, format!("the {n}×{n} matrix cannot have {value} at ({row}, {column})"))
    }

    fn finish(self, options: &GraphOptions) -> Result<Draft> {
        self.entries.into_summed_draft(Nodes::numbered(self.n)?, options, self.budget)
    }
}

/// The graph of a dense matrix that was read from the file at `path`.
pub(in crate::io) fn read_dense(
    path: &Path,
    matrix: MatRef<'_, f64>,
    options: &GraphOptions,
    budget: &Budget,
) -> Result<Draft> {
    let n = square_size(path, matrix.nrows(), matrix.ncols())?;
    let mut adjacency = Adjacency::new(path, n, options, budget)?;
    for j in 0..n {
        for i in 0..n {
            adjacency.add(i as f64, j as f64, matrix[(i, j)])?;
        }
    }
    adjacency.finish(options)
}

/// The ways to read a `.npz` as a graph.
impl Arrays<'_> {
    /// The graph of what `scipy.sparse.save_npz` wrote, or else of the archive's one dense array.
    pub fn graph(self, options: &GraphOptions) -> Result<Draft> {
        let names: Vec<&str> = self.names().collect();
        if let [only] = names[..] {
            return read_dense(self.path(), self.matrix(only)?.as_ref(), options, &self.0.budget);
        }
        if !self.has("format") {
            let names = choices(names);
            return Err(
                self.fault(format!("the arrays {names} are neither a sparse matrix nor a known data set"))
            );
        }
        let (rows, columns) = self.sparse_shape("")?;
        let format = self.sparse_format()?;
        let n = square_size(self.path(), rows, columns)?;
        match format.as_str() {
            "csr" | "csc" => self.compressed_graph("", format == "csc", options),
            "coo" => self.coordinate_graph(n, options),
            "dia" => self.diagonal_graph(n, options),
            other => {
                let message =
                    format!("the sparse format {} is not read; save the matrix's tocsr()", quoted(other));
                Err(self.fault(message))
            }
        }
    }

    /// The graph of a matrix in compressed rows or, if `by_columns`, compressed columns. The names of its arrays
    /// start with `prefix`.
    pub fn compressed_graph(self, prefix: &str, by_columns: bool, options: &GraphOptions) -> Result<Draft> {
        let (rows, columns) = self.sparse_shape(prefix)?;
        let n = square_size(self.path(), rows, columns)?;
        let matrix = self.compressed(prefix)?;
        let mut adjacency = Adjacency::new(self.path(), n, options, &self.0.budget)?;
        for i in 0..n {
            for (j, value) in matrix.row(i) {
                // Compressed columns are the compressed rows of the transpose.
                let (row, column) = if by_columns { (j, i) } else { (i, j) };
                adjacency.add(row as f64, column as f64, value)?;
            }
        }
        adjacency.finish(options)
    }

    /// SciPy's `coo` format, which lists each entry's row, column and value.
    fn coordinate_graph(self, n: usize, options: &GraphOptions) -> Result<Draft> {
        let rows = self.list("row")?;
        let columns = self.list("col")?;
        let values = self.list("data")?;
        if rows.len() != values.len() || columns.len() != values.len() {
            return Err(self.fault(PARTS_DIFFER));
        }
        let mut adjacency = Adjacency::new(self.path(), n, options, &self.0.budget)?;
        for at in 0..values.len() {
            adjacency.add(rows[at], columns[at], values[at])?;
        }
        adjacency.finish(options)
    }

    /// SciPy's `dia` format, in which `data[k, j]` is the entry in column j of the diagonal `offsets[k]`.
    fn diagonal_graph(self, n: usize, options: &GraphOptions) -> Result<Draft> {
        let offsets = self.list("offsets")?;
        let data = self.matrix("data")?;
        if offsets.len() != data.nrows() {
            return Err(self.fault(PARTS_DIFFER));
        }
        let mut adjacency = Adjacency::new(self.path(), n, options, &self.0.budget)?;
        for (k, offset) in offsets.iter().enumerate() {
            for j in 0..data.ncols().min(n) {
                // What lies outside the matrix only pads the shorter diagonals.
                let row = j as f64 - offset;
                if adjacency.has_index(row) {
                    adjacency.add(row, j as f64, data[(k, j)])?;
                }
            }
        }
        adjacency.finish(options)
    }
}
