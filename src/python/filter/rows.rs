//! What `spectral_gcn.dask` needs on each worker: merging rows, dividing a coarse graph, and a stage of a recurrence.

use numpy::{
    IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::response::PyResponse;
use crate::FilterOptions;
use crate::analysis::divide_weighted_nodes;
use crate::filter::local_rows::{LocalRows, Outcome, Series, Stage};
use crate::graph::{Compressor, SelfLoops};
use crate::linalg::Csr;
use crate::linalg::sparse::Pattern;
use crate::linalg::sparse::order::Permutation;
use crate::python::job::Job;

type Vector<'py, T> = PyReadonlyArray1<'py, T>;
type NewVector<'py, T> = Bound<'py, PyArray1<T>>;
/// Compressed rows: their offsets, their columns, and their weights, of which there are none if all are 1.
type Compressed<'py> = (Vector<'py, i64>, Vector<'py, u32>, Vector<'py, f64>);
type NewCompressed<'py> = (NewVector<'py, i64>, NewVector<'py, u32>, NewVector<'py, f64>);

fn unfit() -> PyErr {
    PyValueError::new_err("the arrays do not fit each other")
}

fn square_matrix((offsets, columns, weights): &Compressed<'_>) -> PyResult<Csr<f64>> {
    let offsets: Vec<usize> = offsets.as_slice()?.iter().map(|&offset| offset as usize).collect();
    let pattern = Pattern::checked_square(offsets.into(), columns.to_vec()?.into()).ok_or_else(unfit)?;
    match weights.len() {
        0 => Ok(Csr::with_shared_value(pattern, 1.0)),
        count if count == pattern.columns().len() => Ok(Csr::with_values(pattern, weights.to_vec()?)),
        _ => Err(unfit()),
    }
}

fn offsets_array<'py>(py: Python<'py>, offsets: impl Iterator<Item = usize>) -> NewVector<'py, i64> {
    Vec::from_iter(offsets.map(|offset| offset as i64)).into_pyarray(py)
}

/// The `rows` from the first up to the second, from all their `entries` as (row, column), by the rules for `merge` and for
/// self-loops. It also gives each row's self-loop, and the number of places whose weights disagree.
#[pyfunction]
pub fn merge_rows<'py>(
    job: &Job,
    rows: (usize, usize),
    entries: PyReadonlyArray2<'py, u32>,
    weights: Vector<'py, f64>,
    rules: (String, String),
) -> PyResult<(NewCompressed<'py>, NewVector<'py, f64>, usize)> {
    let py = entries.py();
    let range = rows.0..rows.1;
    let pairs = entries.as_slice()?.as_chunks::<2>().0.to_vec();
    let weights = weights.to_vec()?;
    let has_weights_that_fit = weights.is_empty() || weights.len() == pairs.len();
    if !has_weights_that_fit || !pairs.iter().all(|&[row, _]| range.contains(&(row as usize))) {
        return Err(unfit());
    }
    // An undirected graph's entries come both ways already.
    let compressor = Compressor { node_count: range.end, directed: true, merge: rules.0.parse()? };
    let multiplicity = rules.1.parse::<SelfLoops>()?.multiplicity();
    let merged = job.run(py, || Ok(compressor.rows_in(range, pairs, weights)))?;
    let loops = Vec::from_iter(merged.loops.iter().map(|weight| multiplicity * weight));
    let offsets = offsets_array(py, [0].into_iter().chain(merged.ends));
    Ok((
        (offsets, merged.columns.into_pyarray(py), merged.values.into_pyarray(py)),
        loops.into_pyarray(py),
        merged.repeats.disagreements,
    ))
}

/// Each node's part, of `count` parts of about equal total `sizes` with little weight between them.
#[pyfunction]
pub fn divide_rows(
    py: Python<'_>,
    job: &Job,
    edges: Compressed<'_>,
    sizes: Vec<usize>,
    count: usize,
) -> PyResult<Vec<usize>> {
    let edges = square_matrix(&edges)?;
    if sizes.len() != edges.height() || !(1..=sizes.len()).contains(&count) {
        return Err(unfit());
    }
    job.run(py, || divide_weighted_nodes(&edges, sizes, count, &job.resources))
}

/// The Chebyshev series of a `response`, for a Laplacian with these conventional and tight `bounds`.
#[pyfunction]
pub fn chebyshev_series(
    py: Python<'_>,
    job: &Job,
    response: &PyResponse,
    bounds: (f64, f64),
    degree: Option<usize>,
    tolerance: f64,
) -> PyResult<Series> {
    let options = FilterOptions { degree, tolerance, ..FilterOptions::default() };
    let series = job.run(py, || response.response.series_for(bounds.0, bounds.1, &options));
    response.reraise(py)?;
    Ok(job.noted(series?))
}

#[pyclass(frozen, name = "LocalRows")]
pub struct PyLocalRows(LocalRows);

/// What a [`PyLocalRows`] is made from, as Python's dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Contents<'py> {
    edges: Compressed<'py>,
    /// The order that the edges are in, which is empty for the nodes' own. Without one, they are reordered now.
    order: Option<Vector<'py, u32>>,
    outflows: Vector<'py, f64>,
    loops: Vector<'py, f64>,
    own: (usize, usize),
    directed: bool,
}

/// A [`Stage`], as Python's dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Steps {
    operator: String,
    loop_weight: f64,
    steps: (usize, usize),
    series: Option<Series>,
    is_last: bool,
}

#[pymethods]
impl PyLocalRows {
    #[new]
    fn new(py: Python<'_>, job: &Job, contents: Contents<'_>) -> PyResult<Self> {
        let edges = square_matrix(&contents.edges)?;
        let n = edges.height();
        let order = match &contents.order {
            Some(nodes) if nodes.len() == n => Some(Permutation::checked(nodes.to_vec()?).ok_or_else(unfit)?),
            _ => None,
        };
        let own = contents.own.0..contents.own.1;
        if contents.outflows.len() != n || contents.loops.len() != n || own.start > own.end || own.end > n {
            return Err(unfit());
        }
        let (outflows, loops) = (contents.outflows.to_vec()?, contents.loops.to_vec()?);
        let rows = LocalRows { edges, order, outflows, loops, own, is_directed: contents.directed };
        if contents.order.is_some() { Ok(Self(rows)) } else { job.run(py, || Ok(Self(rows.reordered()))) }
    }

    /// The dict that makes it again.
    fn contents<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, pyo3::types::PyDict>> {
        let LocalRows { edges, order, outflows, loops, own, is_directed } = &self.0;
        let weights = if edges.shared_value().is_some() { &[] } else { edges.values() };
        let offsets = offsets_array(py, edges.pattern().offsets().iter().copied());
        let contents = pyo3::types::PyDict::new(py);
        contents.set_item(
            "edges",
            (offsets, PyArray1::from_slice(py, edges.pattern().columns()), PyArray1::from_slice(py, weights)),
        )?;
        contents.set_item(
            "order",
            PyArray1::from_slice(py, order.as_ref().map_or(&[][..], |order| &order.nodes)),
        )?;
        contents.set_item("outflows", PyArray1::from_slice(py, outflows))?;
        contents.set_item("loops", PyArray1::from_slice(py, loops))?;
        contents.set_item("own", (own.start, own.end))?;
        contents.set_item("directed", is_directed)?;
        Ok(contents)
    }

    /// The result and the terms of [`LocalRows::run`], as flat arrays.
    fn run<'py>(
        &self,
        py: Python<'py>,
        job: &Job,
        steps: Steps,
        terms: Vec<Vec<PyReadonlyArray2<'py, f64>>>,
        width: usize,
    ) -> PyResult<(NewVector<'py, f64>, Vec<NewVector<'py, f64>>)> {
        let Steps { operator, loop_weight, steps: (first, end), series, is_last } = steps;
        let stage = Stage { operator: operator.parse()?, loop_weight, steps: first..end, series, is_last };
        let mut slices = Vec::new();
        for pieces in &terms {
            slices.push(pieces.iter().map(|piece| piece.as_slice()).collect::<Result<Vec<_>, _>>()?);
        }
        let Outcome { result, terms } = job.run(py, || self.0.run(&stage, &slices, width, &job.resources))?;
        Ok((result.into_pyarray(py), terms.into_iter().map(|term| term.into_pyarray(py)).collect()))
    }
}
