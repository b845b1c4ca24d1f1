//! Clustering, and the description of clusters.

use pyo3::prelude::*;

use crate::analysis::{self, ClusterOptions};
use crate::data::Labels;
use crate::python::graph::PyGraph;
use crate::python::job::Job;

/// [`ClusterOptions`], as the dict of Python's keywords.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Clustering {
    k: Option<usize>,
    objective: String,
    resolution: Option<f64>,
    balance: Option<f64>,
    charge: Option<f64>,
    seed: u64,
}

/// Each node's cluster.
#[pyfunction]
pub fn cluster(py: Python<'_>, job: &Job, graph: &PyGraph, keywords: Clustering) -> PyResult<Vec<usize>> {
    let Clustering { k, objective, resolution, balance, charge, seed } = keywords;
    let resources = job.resources.clone();
    let options = ClusterOptions {
        count: k,
        objective: objective.parse()?,
        resolution,
        balance,
        charge,
        seed,
        resources,
    };
    let clusters = job.run(py, || analysis::cluster_with(&graph.0, &options))?;
    job.tell(&clusters.notes);
    Ok(clusters.labels)
}

/// One cluster's description, as a dict. The `leaders` are positions, and the `classes` are (name, nodes).
#[derive(IntoPyObject)]
pub struct Description {
    size: usize,
    volume: f64,
    conductance: f64,
    leaders: Vec<usize>,
    classes: Vec<(String, usize)>,
    share: Option<f64>,
}

#[pyfunction]
pub fn summarize_clusters(
    py: Python<'_>,
    job: &Job,
    graph: &PyGraph,
    clusters: Vec<usize>,
    classes: Vec<Option<String>>,
) -> PyResult<Vec<Description>> {
    let known = Labels::new(classes);
    let summaries = job.run(py, || analysis::summarize_clusters(&graph.0, &clusters, Some(&known)))?;
    let describe = |summary: analysis::ClusterSummary| Description {
        size: summary.size,
        volume: summary.volume,
        conductance: summary.conductance,
        classes: summary
            .classes
            .iter()
            .map(|&(class, nodes)| (known.classes()[class].clone(), nodes))
            .collect(),
        share: summary.main_class().map(|(_, share)| share),
        leaders: summary.leaders,
    };
    Ok(summaries.into_iter().map(describe).collect())
}
