//! The library's rules for tables and names, for the modules that describe a DataFrame to them.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::data::join::Join;
use crate::data::table::data_frame::{self, Axes, GraphTable, NodeTable, RowNames};
use crate::data::table::edge_columns::NamedColumns;
use crate::data::table::matrix::{Evidence, TableKind};
use crate::data::table::name_order;
use crate::data::table::node_column::{ColumnType, Columns};

/// In an array of positions, this stands for none, as it does in pandas.
const NOWHERE: isize = -1;

/// Whether a DataFrame is a "matrix", a list of "edges", or "ambiguous". The arguments are those of [`GraphTable`],
/// with the `entries` of the square in place of its evidence.
#[pyfunction]
pub fn table_kind(
    header: Vec<Bound<'_, PyString>>,
    axes: &str,
    is_numeric: bool,
    is_labelled_like_matrix: bool,
    entries: Option<PyReadonlyArray2<'_, f64>>,
) -> PyResult<&'static str> {
    let axes = match axes {
        "default" => Axes::Default,
        "same" => Axes::Same,
        "rows named" => Axes::RowsNamed,
        "columns named" => Axes::ColumnsNamed,
        "unrelated" => Axes::Unrelated,
        other => return Err(PyValueError::new_err(format!("axes cannot be {other}"))),
    };
    let evidence = entries.map(|entries| {
        let square = entries.as_array();
        Evidence::of(square.nrows(), |i, j| square[[i, j]])
    });
    let table = GraphTable { header: &texts(&header), axes, is_numeric, is_labelled_like_matrix, evidence };
    Ok(match table.kind() {
        TableKind::Matrix => "matrix",
        TableKind::EdgeList => "edges",
        TableKind::Ambiguous => "ambiguous",
    })
}

/// The columns of the source, the target and the weight, given those that the user chose.
#[pyfunction]
pub fn edge_columns(
    header: Vec<Bound<'_, PyString>>,
    source: Option<usize>,
    target: Option<usize>,
    weight: Option<usize>,
) -> PyResult<(usize, usize, Option<usize>)> {
    match data_frame::edge_columns(&texts(&header), NamedColumns { source, target, weight }) {
        Some(columns) => Ok((columns.source, columns.target, columns.weight)),
        None => Err(PyValueError::new_err("a table of edges needs a column of sources and one of targets")),
    }
}

/// The positions of these names, in the order that an edge list gives its nodes.
#[pyfunction]
pub fn node_order(names: Vec<String>) -> Vec<usize> {
    let compare = name_order::comparison(names.iter().map(String::as_str));
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_unstable_by(|&a, &b| compare(&names[a], &names[b]));
    order
}

/// A [`Join`] as arrays of positions.
#[pyclass(frozen, get_all, name = "Join")]
pub struct PyJoin {
    row_of_node: Py<PyArray1<isize>>,
    unknown_rows: Py<PyArray1<isize>>,
    repeated_rows: Py<PyArray1<isize>>,
    absent_nodes: Py<PyArray1<isize>>,
}

#[pymethods]
impl PyJoin {
    #[new]
    fn new(py: Python<'_>, node_of_row: PyReadonlyArray1<'_, isize>, node_count: usize) -> PyResult<Self> {
        let join = join_of(node_of_row.as_slice()?, node_count);
        let array = |positions: Vec<isize>| positions.into_pyarray(py).unbind();
        let signed = |positions: &[usize]| positions.iter().map(|&position| position as isize).collect();
        Ok(Self {
            row_of_node: array(
                join.row_of_node.iter().map(|row| row.map_or(NOWHERE, |row| row as isize)).collect(),
            ),
            unknown_rows: array(signed(&join.unknown_rows)),
            repeated_rows: array(signed(&join.repeated_rows)),
            absent_nodes: array(join.absent_nodes().map(|node| node as isize).collect()),
        })
    }
}

fn join_of(node_of_row: &[isize], node_count: usize) -> Join {
    Join::new(node_of_row.iter().map(|&node| usize::try_from(node).ok()), node_count)
}

/// The column that names a DataFrame's rows, unless the index does, and any other that looks like names too.
/// `columns` is a `_Columns` of `_names.py`, and the other arguments are those of [`NodeTable`].
#[pyfunction]
pub fn name_column(
    header: Vec<Bound<'_, PyString>>,
    columns: Bound<'_, PyAny>,
    index_name: Option<Bound<'_, PyString>>,
    index_is_integers: bool,
    noun: &str,
    skip_unknown_nodes: bool,
) -> PyResult<(Option<usize>, Option<usize>)> {
    let index_name = index_name.as_ref().map(|name| name.to_string_lossy());
    let table = NodeTable {
        header: &texts(&header),
        index_name: index_name.as_deref(),
        index_is_integers,
        noun,
        skip_unknown_nodes,
    };
    Ok(match table.row_names(&PandasColumns(columns))? {
        RowNames::Column(column) => (Some(column), None),
        RowNames::FirstColumnOr(rival) => (Some(0), Some(rival)),
        RowNames::Index => (None, None),
        RowNames::IndexInDoubt => (None, Some(0)),
    })
}

/// Passes the library's questions about columns on to Python.
struct PandasColumns<'py>(Bound<'py, PyAny>);

impl Columns for PandasColumns<'_> {
    type Error = PyErr;

    fn column_type(&self, column: usize) -> PyResult<ColumnType> {
        let numpy_kind: char = self.0.call_method1("kind", (column,))?.extract()?;
        Ok(match numpy_kind {
            'i' | 'u' => ColumnType::Integers,
            'O' => ColumnType::Text,
            _ => ColumnType::Other,
        })
    }

    fn is_distinct(&self, column: usize) -> PyResult<bool> {
        self.0.call_method1("is_distinct", (column,))?.extract()
    }

    fn join(&self, column: usize) -> PyResult<Join> {
        let node_of_row: PyReadonlyArray1<'_, isize> = self.0.call_method1("nodes", (column,))?.extract()?;
        Ok(join_of(node_of_row.as_slice()?, self.0.getattr("node_count")?.extract()?))
    }
}

/// Headings are only compared with the usual names, so one that is no valid Unicode need not be an error.
fn texts(header: &[Bound<'_, PyString>]) -> Vec<String> {
    header.iter().map(|heading| heading.to_string_lossy().into_owned()).collect()
}
