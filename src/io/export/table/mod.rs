//! Results as rows of cells, made one at a time so that no table needs memory of its own.

mod training;
mod write;

use std::borrow::Cow;
use std::fmt;

use faer::MatRef;

pub use write::{TableFormat, TableOptions};

use crate::error::{Error, Result};
use crate::graph::{Graph, Nodes};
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

impl From<Option<f64>> for Cell<'_> {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Empty, Self::Number)
    }
}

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

    /// `index,eigenvalue`.
    pub fn of_eigenvalues(values: &'a [f64]) -> Self {
        Self::new(["index", "eigenvalue"], values.len(), |i, row| {
            row.extend([Cell::Integer(i), Cell::Number(values[i])])
        })
    }

    /// `node`, then a column per node, with the zeros written out.
    pub fn of_matrix<T: Scalar>(nodes: &'a Nodes, matrix: &'a SparseMatrix<T>) -> Result<Self> {
        Self::of_nodes(nodes).extended(nodes.iter(), (matrix.size(), matrix.size()), |i, j| matrix.get(i, j))
    }

    /// `node,neighbors,weights`: each row's nonzero columns and their entries, separated by spaces. A
    /// name that holds a space or a quotation mark is written as a JSON string.
    pub fn of_neighbors<T: Scalar>(nodes: &'a Nodes, matrix: &'a SparseMatrix<T>) -> Result<Self> {
        let name = |(j, _)| match nodes.name(j) {
            name if name.contains(|letter: char| letter.is_whitespace() || letter == '"') => {
                serde_json::Value::from(name).to_string()
            }
            name => name.to_owned(),
        };
        let weight = |(_, value): (usize, T)| {
            let digits = |part: f64| write::Digits::default().number(part).to_owned();
            let sign = if value.im() < 0.0 { "" } else { "+" };
            if T::IS_REAL {
                digits(value.re())
            } else {
                format!("{}{sign}{}j", digits(value.re()), digits(value.im()))
            }
        };
        // The dense table checks that the matrix fits the nodes.
        let height = Self::of_matrix(nodes, matrix)?.height;
        Ok(Self::new(["node", "neighbors", "weights"], height, move |i, row| {
            let lists: [Vec<String>; 2] =
                [matrix.row(i).map(name).collect(), matrix.row(i).map(weight).collect()];
            row.push(Cell::Text(nodes.name(i).into()));
            row.extend(lists.map(|list| Cell::Text(list.join(" ").into())));
        }))
    }

    /// `source,target`, and `weight` unless all are 1. A node without edges is a row of weight 0.
    pub fn of_edges(graph: &'a Graph) -> Self {
        let mut edges: Vec<(u32, u32, f64)> =
            graph.edges().map(|(i, j, weight)| (i as u32, j as u32, weight)).collect();
        let mut listed = vec![false; graph.node_count()];
        edges.iter().for_each(|&(i, j, _)| (listed[i as usize], listed[j as usize]) = (true, true));
        edges.extend((0..).zip(listed).filter(|(_, listed)| !listed).map(|(i, _)| (i, i, 0.0)));
        let width = if edges.iter().all(|edge| edge.2 == 1.0) { 2 } else { 3 };
        Self::new(["source", "target", "weight"].into_iter().take(width), edges.len(), move |edge, row| {
            let (i, j, weight) = edges[edge];
            let [source, target] = [i, j].map(|node| Cell::Text(graph.nodes().name(node as usize).into()));
            row.extend([source, target, Cell::Number(weight)].into_iter().take(width));
        })
    }

    fn of_nodes(nodes: &'a Nodes) -> Self {
        Self::new(["node"], nodes.len(), |i, row| row.push(Cell::Text(nodes.name(i).into())))
    }

    /// The same table with more columns. A complex one becomes `NAME_re,NAME_im`.
    pub fn with_columns<T: Scalar>(self, names: &[String], values: MatRef<'a, T>) -> Result<Self> {
        self.extended(names.iter().map(String::as_str), values.shape(), move |i, j| values[(i, j)])
    }

    fn extended<'n, T: Scalar>(
        self,
        names: impl ExactSizeIterator<Item = &'n str>,
        shape: (usize, usize),
        value: impl Fn(usize, usize) -> T + Sync + 'a,
    ) -> Result<Self> {
        let Self { mut header, height, make_row } = self;
        if shape != (height, names.len()) {
            let (rows, columns) = shape;
            return Err(Error::Invalid(format!(
                "{rows}×{columns} values do not fit {height} rows and {} names",
                names.len()
            )));
        }
        let suffixes: &[&str] = if T::IS_REAL { &[""] } else { &["_re", "_im"] };
        header.extend(names.flat_map(|name| suffixes.iter().map(move |suffix| format!("{name}{suffix}"))));
        Ok(Self::new(header, height, move |i, row| {
            make_row(i, row);
            for value in (0..shape.1).map(|j| value(i, j)) {
                row.extend([value.re(), value.im()].into_iter().take(suffixes.len()).map(Cell::Number));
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
