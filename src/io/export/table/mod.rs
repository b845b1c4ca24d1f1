//! Results as rows of cells, made one at a time so that no table needs memory of its own.

mod clusters;
mod digits;
mod labelled;
mod lesson;
mod training;
mod write;

use std::borrow::Cow;
use std::fmt;

use faer::MatRef;

use digits::Digits;
pub use write::{TableFormat, TableOptions};

use crate::error::{Error, Result};
use crate::graph::{Graph, Nodes, Resistances};
use crate::linalg::{Scalar, SparseMatrix};

/// One value of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// A name or a word.
    Text(Cow<'a, str>),
    /// A count or an index.
    Integer(usize),
    /// A finite number.
    Number(f64),
    /// Yes or no.
    Bool(bool),
    /// No value: an empty cell, JSON's `null`, or NaN in an array.
    Empty,
}

impl<'a> Cell<'a> {
    /// A cell that borrows its text.
    pub(super) fn text(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Option<f64>> for Cell<'_> {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Empty, Self::Number)
    }
}

/// Appends the cells of the row with the given index.
type RowMaker<'a> = dyn Fn(usize, &mut Vec<Cell<'a>>) + Sync + 'a;

/// A header and rows, to be written as CSV, TSV, JSON or `.npy`.
///
/// ```
/// use spectral_gcn::io::{Table, TableFormat, TableOptions};
///
/// let mut csv = Vec::new();
/// Table::of_eigenvalues(&[0.0, 1.5]).write(&mut csv, TableFormat::Csv, &TableOptions::default())?;
/// assert_eq!(csv, b"index,eigenvalue\n0,0\n1,1.5\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Table<'a> {
    header: Vec<String>,
    height: usize,
    make_row: Box<RowMaker<'a>>,
}

impl<'a> Table<'a> {
    /// A table of `height` rows. `make_row` gets a row's index and appends a cell for each column.
    /// The first column is the rows' key, which `.npy` leaves out.
    pub fn new(
        header: impl IntoIterator<Item = impl Into<String>>,
        height: usize,
        make_row: impl Fn(usize, &mut Vec<Cell<'a>>) + Sync + 'a,
    ) -> Self {
        Self { header: header.into_iter().map(Into::into).collect(), height, make_row: Box::new(make_row) }
    }

    /// `node`, then the signals.
    pub fn of_signals<T: Scalar>(nodes: &'a Nodes, names: &[String], values: MatRef<'a, T>) -> Result<Self> {
        Self::of_nodes(nodes).with_columns(names, values)
    }

    /// `node`, then the signals, with an empty cell for each NaN.
    pub fn of_signals_with_gaps(nodes: &'a Nodes, names: &[String], values: MatRef<'a, f64>) -> Result<Self> {
        let Self { header, height, make_row } = Self::of_signals(nodes, names, values)?;
        Ok(Self::new(header, height, move |i, row| {
            make_row(i, row);
            for cell in row.iter_mut().filter(|cell| matches!(cell, Cell::Number(x) if x.is_nan())) {
                *cell = Cell::Empty;
            }
        }))
    }

    /// `index,eigenvalue`.
    pub fn of_eigenvalues(values: &'a [f64]) -> Self {
        Self::new(["index", "eigenvalue"], values.len(), |i, row| {
            row.extend([Cell::Integer(i), Cell::Number(values[i])])
        })
    }

    /// `node`, then a column per node, with the zeros written out.
    pub fn of_matrix<T: Scalar>(nodes: &'a Nodes, matrix: &'a SparseMatrix<T>) -> Result<Self> {
        let names: Vec<&str> = nodes.iter().collect();
        Self::of_nodes(nodes).with_entries(&names, (matrix.size(), matrix.size()), |i, j| matrix.get(i, j))
    }

    /// `node,neighbors,weights`: each row's nonzero columns and their entries, separated by spaces. A
    /// name that holds a space or a quotation mark is written as a JSON string.
    pub fn of_neighbors<T: Scalar>(nodes: &'a Nodes, matrix: &'a SparseMatrix<T>) -> Result<Self> {
        check_shape((matrix.size(), matrix.size()), nodes.len(), nodes.len())?;
        Ok(Self::new(["node", "neighbors", "weights"], nodes.len(), move |i, row| {
            let mut neighbors = Vec::new();
            let mut weights = Vec::new();
            for (j, weight) in matrix.row(i) {
                neighbors.push(name_in_list(nodes.name(j)));
                weights.push(number_in_list(weight));
            }
            row.push(Cell::text(nodes.name(i)));
            row.push(Cell::Text(neighbors.join(" ").into()));
            row.push(Cell::Text(weights.join(" ").into()));
        }))
    }

    /// `source,target`, and `weight` unless all are 1. A node without edges is a row of weight 0.
    pub fn of_edges(graph: &'a Graph) -> Self {
        let mut edges: Vec<(u32, u32, f64)> = Vec::new();
        let mut has_edge = vec![false; graph.node_count()];
        for (i, j, weight) in graph.edges() {
            edges.push((i as u32, j as u32, weight));
            has_edge[i] = true;
            has_edge[j] = true;
        }
        let isolated = (0..graph.node_count() as u32).filter(|&node| !has_edge[node as usize]);
        edges.extend(isolated.map(|node| (node, node, 0.0)));

        let is_weighted = edges.iter().any(|&(_, _, weight)| weight != 1.0);
        let mut header = vec!["source", "target"];
        if is_weighted {
            header.push("weight");
        }
        Self::new(header, edges.len(), move |i, row| {
            let (source, target, weight) = edges[i];
            row.push(Cell::text(graph.nodes().name(source as usize)));
            row.push(Cell::text(graph.nodes().name(target as usize)));
            if is_weighted {
                row.push(Cell::Number(weight));
            }
        })
    }

    /// The single column `node`.
    fn of_nodes(nodes: &'a Nodes) -> Self {
        Self::new(["node"], nodes.len(), |i, row| row.push(Cell::text(nodes.name(i))))
    }

    /// `source,target,resistance`. Between components the resistance is the text `inf`.
    pub fn of_resistances(nodes: &'a Nodes, resistances: &'a Resistances) -> Self {
        Self::new(["source", "target", "resistance"], resistances.pairs.len(), |i, row| {
            let ((source, target), value) = (resistances.pairs[i], resistances.values[i]);
            row.extend([source, target].map(|node| Cell::text(nodes.name(node))));
            row.push(if value.is_finite() { Cell::Number(value) } else { Cell::text("inf") });
        })
    }

    /// The same table with more columns. A complex one becomes `NAME_re,NAME_im`.
    pub fn with_columns<T: Scalar>(self, names: &[String], values: MatRef<'a, T>) -> Result<Self> {
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        self.with_entries(&names, values.shape(), move |i, j| values[(i, j)])
    }

    /// The same table followed by the columns of a matrix of this `shape`, whose entry (i, j) is `entry(i, j)`.
    fn with_entries<T: Scalar>(
        self,
        names: &[&str],
        shape: (usize, usize),
        entry: impl Fn(usize, usize) -> T + Sync + 'a,
    ) -> Result<Self> {
        let Self { mut header, height, make_row } = self;
        let width = names.len();
        check_shape(shape, height, width)?;
        for &name in names {
            if T::IS_REAL {
                header.push(name.to_owned());
            } else {
                header.push(format!("{name}_re"));
                header.push(format!("{name}_im"));
            }
        }
        Ok(Self::new(header, height, move |i, row| {
            make_row(i, row);
            for j in 0..width {
                let value = entry(i, j);
                row.push(Cell::Number(value.re()));
                if !T::IS_REAL {
                    row.push(Cell::Number(value.im()));
                }
            }
        }))
    }

    /// The columns' names.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The number of rows below the header.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The cells of row `i`, which must be below [`height`](Self::height).
    pub fn row(&self, i: usize) -> Vec<Cell<'a>> {
        let mut row = Vec::with_capacity(self.header.len());
        (self.make_row)(i, &mut row);
        row
    }
}

impl fmt::Debug for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("header", &self.header)
            .field("height", &self.height)
            .finish_non_exhaustive()
    }
}

/// Fails unless a matrix of this `shape` has a row for each of the table's, and a column for each name.
fn check_shape(shape: (usize, usize), height: usize, name_count: usize) -> Result<()> {
    if shape == (height, name_count) {
        return Ok(());
    }
    let (rows, columns) = shape;
    Err(Error::Invalid(format!("{rows}×{columns} values do not fit {height} rows and {name_count} names")))
}

/// A name for a list that spaces separate: as it is, or as a JSON string if it would be ambiguous.
fn name_in_list(name: &str) -> String {
    if name.contains(|letter: char| letter.is_whitespace() || letter == '"') {
        serde_json::Value::from(name).to_string()
    } else {
        name.to_owned()
    }
}

/// A number as one word. A complex one is written as Python reads it: `1-2j`.
fn number_in_list<T: Scalar>(value: T) -> String {
    let mut digits = Digits::default();
    let mut text = digits.of_number(value.re()).to_owned();
    if !T::IS_REAL {
        // A negative imaginary part brings its sign along.
        let sign = if value.im() < 0.0 { "" } else { "+" };
        text += &format!("{sign}{}j", digits.of_number(value.im()));
    }
    text
}
