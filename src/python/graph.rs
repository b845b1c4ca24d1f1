//! A graph: how it is made, its matrices, and the jobs that need no Laplacian.

use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::arrays::{Buffer, Matrix, NewTriplets, Number, Triplets, entries, triplets};
use super::job::Job;
use crate::analysis::{ClusterOptions, cluster_with};
use crate::io::{self, GraphOptions, Signals};
use crate::{Graph, GraphBuilder, KnnOptions, Nodes, Operator, Result, SparseMatrix};

/// The hops between two chances to stop.
const HOPS: usize = 16;

/// [`GraphOptions`], under the names of the command's flags.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Reading {
    format: Option<String>,
    header: Option<bool>,
    source_column: Option<String>,
    target_column: Option<String>,
    weight_column: Option<String>,
    relation_column: Option<String>,
    time_column: Option<String>,
    period: Option<f64>,
    unweighted: bool,
    directed: Option<bool>,
    merge: String,
    self_loops: String,
    nodes: Option<PathBuf>,
    largest_component: bool,
}

impl Reading {
    pub fn options(self, job: &Job) -> Result<GraphOptions> {
        Ok(GraphOptions {
            format: self.format.map(|name| name.parse()).transpose()?,
            header: self.header,
            source_column: self.source_column,
            target_column: self.target_column,
            weight_column: self.weight_column,
            relation_column: self.relation_column,
            time_column: self.time_column,
            period: self.period,
            unweighted: self.unweighted,
            directed: self.directed,
            merge: self.merge.parse()?,
            self_loops: self.self_loops.parse()?,
            nodes: self.nodes,
            largest_component: self.largest_component,
            raw_names: false,
            resources: job.resources.clone(),
        })
    }
}

#[derive(FromPyObject, IntoPyObject)]
pub enum Names {
    Numbered(usize),
    Given(Vec<String>),
}

impl Names {
    pub fn of(nodes: &Nodes) -> Self {
        if nodes.is_anonymous() {
            Self::Numbered(nodes.len())
        } else {
            Self::Given(nodes.iter().map(Into::into).collect())
        }
    }

    pub fn into_nodes(self, job: &Job) -> Result<Nodes> {
        match self {
            Self::Numbered(count) => {
                job.resources.admit(
                    96.0 * count as f64,
                    &format!("a graph of {count} nodes"),
                    "check the indices",
                )?;
                Nodes::numbered(count)
            }
            Self::Given(names) => Nodes::new(names),
        }
    }
}

#[pyclass(frozen, name = "Graph")]
pub struct PyGraph(pub Graph);

#[pymethods]
impl PyGraph {
    /// Without `directed`, the entries are those of a matrix.
    #[staticmethod]
    fn of(
        py: Python<'_>,
        job: &Job,
        names: Names,
        edges: Triplets<'_>,
        directed: Option<bool>,
        reading: Reading,
    ) -> PyResult<Self> {
        let (edges, options) = (entries(&edges)?, reading.options(job)?);
        job.run(py, || {
            Ok(Self(job.noted(io::from_entries(names.into_nodes(job)?, edges, directed, &options)?)))
        })
    }

    /// `points` has the names of its rows, its values, and the names of its columns if it has any.
    #[staticmethod]
    fn knn(
        job: &Job,
        points: (Names, Bound<'_, PyAny>, Vec<String>),
        k: Option<usize>,
        sigma: Option<f64>,
        geographic: bool,
    ) -> PyResult<Self> {
        let (rows, array, names) = points;
        let matrix = Matrix::<f64>::of(&array)?;
        let (values, options) =
            (matrix.view()?, KnnOptions { count: k, sigma, geographic, resources: job.resources.clone() });
        job.run(array.py(), || {
            let (points, named) = (Signals { names, values: values.to_owned() }, rows.into_nodes(job)?);
            Ok(Self(job.noted(points.knn(named, &options)?)))
        })
    }

    /// What [`Self::restore`] takes.
    fn state<'py>(&self, py: Python<'py>) -> (Names, NewTriplets<'py>, bool, &'static str) {
        (self.names(), triplets(py, self.0.edges()), self.0.is_directed(), self.0.merge_rule().name())
    }

    #[staticmethod]
    fn restore(
        py: Python<'_>,
        job: &Job,
        names: Names,
        edges: Triplets<'_>,
        directed: bool,
        merge: &str,
    ) -> PyResult<Self> {
        let edges = entries(&edges)?;
        job.run(py, || {
            let builder = GraphBuilder::new(names.into_nodes(job)?).directed(directed).merge(merge.parse()?);
            Ok(Self(builder.edges(edges).build()?.value))
        })
    }

    fn names(&self) -> Names {
        Names::of(self.0.nodes())
    }

    fn counts(&self) -> (usize, usize, bool) {
        (self.0.node_count(), self.0.edge_count(), self.0.is_directed())
    }

    fn save(&self, py: Python<'_>, job: &Job, path: PathBuf, format: Option<&str>) -> PyResult<()> {
        let format = format.map(str::parse).transpose()?;
        let options = io::WriteOptions { format, resources: job.resources.clone(), ..Default::default() };
        job.run(py, || io::write_graph_with(path, &self.0, &options).map(|notes| job.tell(&notes)))
    }

    /// The matrix's entries or, with `signals`, its power's product with them.
    #[pyo3(signature = (job, operator, add_loops, charge, signals=None))]
    fn matrix(
        &self,
        py: Python<'_>,
        job: &Job,
        operator: &str,
        add_loops: Option<f64>,
        charge: Option<f64>,
        signals: Option<(Bound<'_, PyAny>, usize)>,
    ) -> PyResult<Py<PyAny>> {
        let operator: Operator = operator.parse()?;
        let weight = add_loops.unwrap_or(operator.default_loop_weight());
        match charge {
            None => used(py, job, job.run(py, || self.0.matrix_with(operator, weight))?, signals),
            Some(charge) => used(
                py,
                job,
                job.noted(job.run(py, || self.0.magnetic_matrix(operator, weight, charge))?),
                signals,
            ),
        }
    }

    fn cluster(&self, py: Python<'_>, job: &Job, k: Option<usize>, seed: u64) -> PyResult<Vec<usize>> {
        let options = ClusterOptions { count: k, seed, resources: job.resources.clone() };
        let clusters = job.run(py, || cluster_with(&self.0, &options))?;
        job.tell(&clusters.notes);
        Ok(clusters.labels)
    }
}

fn used<T: Number>(
    py: Python<'_>,
    job: &Job,
    matrix: SparseMatrix<T>,
    signals: Option<(Bound<'_, PyAny>, usize)>,
) -> PyResult<Py<PyAny>> {
    let Some((signals, hops)) = signals else { return triplets(py, matrix.entries()).into_py_any(py) };
    let signals = Matrix::of(&signals)?;
    let x = signals.view()?;
    let propagated = job.run(py, || {
        (HOPS..hops).step_by(HOPS).try_fold(matrix.apply_power(hops.min(HOPS), x)?, |y, done| {
            job.resources.report("propagating", done as f64 / hops as f64);
            matrix.apply_power(HOPS.min(hops - done), y.as_ref())
        })
    })?;
    Buffer::from(propagated).into_py_any(py)
}
