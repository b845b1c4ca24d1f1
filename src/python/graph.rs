//! A graph: how it is made, its matrices, and the work that needs no Laplacian.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::arrays::{Indices, Matrix, NewTriplets, Triplets, entries, indices, triplets};
use super::job::Job;
use crate::io::{self, GraphOptions, Signals};
use crate::{Graph, GraphBuilder, KnnOptions, Mesh, Nodes, ResistanceOptions, Result};

/// A generous estimate of the bytes that a graph takes for each node, whatever its edges. One wrong index can imply
/// billions of nodes, and that is refused before anything is allocated.
const BYTES_PER_NODE: f64 = 96.0;

/// [`GraphOptions`], as the dict of Python's keywords.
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
    merge: Option<String>,
    self_loops: String,
    nodes: Option<PathBuf>,
    largest_component: bool,
}

impl Reading {
    pub fn options(self, job: &Job) -> Result<GraphOptions> {
        let mesh_format = self.format.as_ref().and_then(|name| name.parse().ok());
        Ok(GraphOptions {
            format: self.format.filter(|_| mesh_format.is_none()).map(|name| name.parse()).transpose()?,
            mesh_format,
            header: self.header,
            source_column: self.source_column,
            target_column: self.target_column,
            weight_column: self.weight_column,
            relation_column: self.relation_column,
            time_column: self.time_column,
            period: self.period,
            unweighted: self.unweighted,
            directed: self.directed,
            merge_is_chosen: self.merge.is_some(),
            merge: self.merge.map(|name| name.parse()).transpose()?.unwrap_or_default(),
            self_loops: self.self_loops.parse()?,
            nodes: self.nodes,
            largest_component: self.largest_component,
            raw_names: false,
            resources: job.resources.clone(),
        })
    }
}

/// [`KnnOptions`], as the dict of Python's keywords.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Joining {
    k: Option<usize>,
    sigma: Option<f64>,
    local_sigma: bool,
    metric: String,
    standardize: bool,
    geographic: bool,
}

impl Joining {
    fn options(self, job: &Job) -> Result<KnnOptions> {
        Ok(KnnOptions {
            count: self.k,
            sigma: self.sigma,
            local_sigma: self.local_sigma,
            metric: self.metric.parse()?,
            standardize: self.standardize,
            geographic: self.geographic,
            resources: job.resources.clone(),
        })
    }
}

/// The nodes' names, or only their number where they are 0, 1, ….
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
                let work = format!("a graph of {count} nodes");
                job.resources.admit(BYTES_PER_NODE * count as f64, &work, "check the indices")?;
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
    /// A graph from its edges. Without `directed`, they are the entries of an adjacency matrix.
    #[staticmethod]
    fn from_entries(
        py: Python<'_>,
        job: &Job,
        names: Names,
        edges: Triplets<'_>,
        directed: Option<bool>,
        reading: Reading,
    ) -> PyResult<Self> {
        let edges = entries(&edges)?;
        let options = reading.options(job)?;
        let graph = job.run(py, || io::from_entries(names.into_nodes(job)?, edges, directed, &options))?;
        Ok(Self(job.noted(graph)))
    }

    /// The graph of nearest neighbours. `column_names` is empty if the columns of the `points` have none.
    #[staticmethod]
    fn knn(
        job: &Job,
        points: &Bound<'_, PyAny>,
        row_names: Names,
        column_names: Vec<String>,
        joining: Joining,
    ) -> PyResult<Self> {
        let matrix = Matrix::<f64>::of(points)?;
        let values = matrix.view()?;
        let options = joining.options(job)?;
        let graph = job.run(points.py(), || {
            let points = Signals { names: column_names, values: values.to_owned() };
            points.knn(row_names.into_nodes(job)?, &options)
        })?;
        Ok(Self(job.noted(graph)))
    }

    /// The graph of a mesh. Its faces have these `sizes`, and their `corners` come end to end.
    #[staticmethod]
    fn from_mesh(
        job: &Job,
        vertices: &Bound<'_, PyAny>,
        corners: Indices<'_>,
        sizes: Indices<'_>,
    ) -> PyResult<Self> {
        let matrix = Matrix::<f64>::of(vertices)?;
        let points = matrix.view()?;
        let (corners, sizes) = (indices(&corners)?, indices(&sizes)?);
        let mesh = job.run(vertices.py(), || {
            let points: Vec<[f64; 3]> = points.row_iter().map(|row| [row[0], row[1], row[2]]).collect();
            let mut rest = corners.as_slice();
            Mesh::new(&points, sizes.iter().map_while(|&size| rest.split_off(..size)))
        })?;
        Ok(Self(job.noted(mesh).graph().clone()))
    }

    /// What is pickled: the arguments of [`Self::restore`].
    fn state<'py>(&self, py: Python<'py>) -> (Names, NewTriplets<'py>, bool, &'static str, Option<Vec<f64>>) {
        (
            self.names(),
            triplets(py, self.0.edges()),
            self.0.is_directed(),
            self.0.merge_rule().name(),
            self.areas(),
        )
    }

    #[staticmethod]
    #[pyo3(signature = (job, names, edges, directed, merge, areas=None))]
    fn restore(
        py: Python<'_>,
        job: &Job,
        names: Names,
        edges: Triplets<'_>,
        directed: bool,
        merge: &str,
        areas: Option<Vec<f64>>,
    ) -> PyResult<Self> {
        let edges = entries(&edges)?;
        job.run(py, || {
            let builder = GraphBuilder::new(names.into_nodes(job)?).directed(directed).merge(merge.parse()?);
            let graph = builder.edges(edges).build()?.value;
            Ok(Self(match areas {
                Some(areas) => graph.with_areas(&areas)?,
                None => graph,
            }))
        })
    }

    fn names(&self) -> Names {
        Names::of(self.0.nodes())
    }

    fn node_count(&self) -> usize {
        self.0.node_count()
    }

    fn edge_count(&self) -> usize {
        self.0.edge_count()
    }

    fn is_directed(&self) -> bool {
        self.0.is_directed()
    }

    fn areas(&self) -> Option<Vec<f64>> {
        self.0.areas().map(Vec::from)
    }

    fn usual_laplacian(&self) -> &'static str {
        self.0.usual_laplacian().name()
    }

    /// The pairs, which are the edges unless some are given, with their resistances as the values.
    fn resistances<'py>(
        &self,
        py: Python<'py>,
        job: &Job,
        pairs: Option<(Indices<'_>, Indices<'_>)>,
        tol: f64,
        seed: u64,
    ) -> PyResult<NewTriplets<'py>> {
        let pairs = match pairs {
            Some((sources, targets)) => {
                Some(indices(&sources)?.into_iter().zip(indices(&targets)?).collect())
            }
            None => None,
        };
        let options = ResistanceOptions { pairs, tolerance: tol, seed, resources: job.resources.clone() };
        let found = job.run(py, || self.0.resistances_with(&options))?;
        job.tell(&found.notes);
        Ok(triplets(py, found.pairs.into_iter().zip(found.values).map(|((u, v), value)| (u, v, value))))
    }

    fn save(&self, py: Python<'_>, job: &Job, path: PathBuf, format: Option<&str>) -> PyResult<()> {
        let format = format.map(str::parse).transpose()?;
        let options = io::WriteOptions { format, resources: job.resources.clone(), ..Default::default() };
        job.tell(&job.run(py, || io::write_graph_with(path, &self.0, &options))?);
        Ok(())
    }
}
