//! A data set, which Python fills part by part, and takes apart in the same way to pickle it.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::arrays::{Matrix, NewTriplets, Triplets, entries, triplets};
use super::graph::{Names, PyGraph, Reading};
use super::job::Job;
use crate::data::{Dataset, Examples, Features, Labels, Part, Relations, Split, TimedEdge};
use crate::io::{self, DownloadOptions, Published, SignalOptions};
use crate::{Error, Result};

#[derive(FromPyObject)]
enum Values<'py> {
    /// The shape, and the entries row by row.
    Sparse((usize, usize), Triplets<'py>),
    Dense(Bound<'py, PyAny>),
}

/// Values, and their columns' names if they have any.
type Table<'py> = (Values<'py>, Vec<String>);
type Words = Vec<Option<String>>;
/// Source and target, weight, time and snapshot.
type Events = Vec<([u32; 2], f64, f64, u32)>;

fn features(py: Python<'_>, job: &Job, (values, names): Table<'_>) -> PyResult<Features> {
    let features = match values {
        Values::Dense(array) => {
            let matrix = Matrix::of(&array)?;
            let matrix = matrix.view()?;
            job.run(py, || Features::new(matrix))?
        }
        Values::Sparse((height, width), triplets) => {
            let mut entries = entries(&triplets)?.peekable();
            let row = |i| {
                Vec::from_iter(
                    std::iter::from_fn(|| entries.next_if(|entry| entry.0 == i))
                        .map(|(_, j, value)| (j, value)),
                )
            };
            job.run(py, || Features::from_rows(width, (0..height).map(row)))?
        }
    };
    Ok(if names.is_empty() { features } else { features.with_names(names)? })
}

fn table<'py, 'a>(
    py: Python<'py>,
    features: &'a Features,
) -> (((usize, usize), NewTriplets<'py>), &'a [String]) {
    let entries = (0..features.height()).flat_map(|i| features.row(i).map(move |(j, value)| (i, j, value)));
    (((features.height(), features.width()), triplets(py, entries)), features.names())
}

fn words(labels: &Labels) -> Vec<Option<&str>> {
    (0..labels.len()).map(|i| labels.name(i)).collect()
}

#[pyfunction]
pub fn download(py: Python<'_>, job: &Job, name: &str, mirror: Option<String>) -> PyResult<PathBuf> {
    let options = DownloadOptions { mirror, resources: job.resources.clone(), ..Default::default() };
    job.run(py, || io::download(&Published::named(name)?, &options))
}

#[pyclass(name = "Dataset")]
pub struct PyDataset(pub Dataset);

impl PyDataset {
    /// If nothing is put back because of an error, Python drops the data set.
    fn take(&mut self) -> Dataset {
        let empty = Dataset::new(self.0.graph().clone());
        std::mem::replace(&mut self.0, empty)
    }

    fn change(&mut self, change: impl FnOnce(Dataset) -> Result<Dataset>) -> PyResult<()> {
        self.0 = change(self.take())?;
        Ok(())
    }
}

#[pymethods]
impl PyDataset {
    #[new]
    fn new(graph: &PyGraph) -> Self {
        Self(Dataset::new(graph.0.clone()))
    }

    #[staticmethod]
    fn read(py: Python<'_>, job: &Job, path: PathBuf, reading: Reading) -> PyResult<Self> {
        job.run(py, || Ok(Self(job.noted(io::read_dataset_with(path, &reading.options(job)?)?))))
    }

    fn graph(&self) -> PyGraph {
        PyGraph(self.0.graph().clone())
    }

    fn task(&self) -> &'static str {
        self.0.task().name()
    }

    fn examples(&self) -> Names {
        Names::of(&self.0.examples())
    }

    /// Takes the features, the labels or the split from a file.
    fn add_file(
        &mut self,
        py: Python<'_>,
        job: &Job,
        part: &str,
        path: PathBuf,
        skip_unknown_nodes: bool,
    ) -> PyResult<()> {
        let (nodes, examples) = (self.0.graph().nodes().clone(), self.0.examples());
        let options = SignalOptions {
            attributes: self.0.attributes().clone(),
            skip_unknown_nodes,
            ..Default::default()
        };
        let old = self.take();
        self.0 = job.run(py, || match part {
            "features" => old.with_features(job.noted(io::read_features_with(path, &nodes, &options)?)),
            "labels" => old.with_labels(job.noted(io::read_labels_with(path, &examples, &options)?)),
            "split" => old.with_splits(job.noted(io::read_splits_with(path, &examples, &options)?)),
            _ => Err(Error::Usage(format!("{part} cannot be a file; read it with pandas"))),
        })?;
        Ok(())
    }

    fn add_features(&mut self, py: Python<'_>, job: &Job, table: Table<'_>) -> PyResult<()> {
        let features = features(py, job, table)?;
        self.change(|own| own.with_features(features))
    }

    fn add_graphs(&mut self, _job: &Job, graphs: Words, task: &str) -> PyResult<()> {
        self.change(|own| own.with_graphs(Labels::new(graphs), task.parse()?))
    }

    /// There is a row for each signal.
    fn add_signals(&mut self, py: Python<'_>, job: &Job, names: Names, table: Table<'_>) -> PyResult<()> {
        let (values, names) = (features(py, job, table)?, job.run(py, || names.into_nodes(job))?);
        self.change(|own| own.with_signals(names, values))
    }

    fn add_events(&mut self, _job: &Job, events: Events, period: f64) -> PyResult<()> {
        let events = events.into_iter().map(|(ends, weight, time, snapshot)| TimedEdge {
            ends,
            weight,
            time,
            snapshot,
        });
        self.change(|own| Ok(own.with_timed_edges(events.collect(), period)))
    }

    fn add_relations(&mut self, _job: &Job, names: Vec<String>, arcs: Vec<([u32; 2], u32)>) {
        self.0.relations = Some(Relations { names, arcs });
    }

    fn add_labels(&mut self, _job: &Job, labels: Words) -> PyResult<()> {
        self.change(|own| own.with_labels(Labels::new(labels)))
    }

    fn add_tags(&mut self, py: Python<'_>, job: &Job, table: Table<'_>) -> PyResult<()> {
        let tags = features(py, job, table)?;
        self.change(|own| own.with_tags(tags))
    }

    /// Each comes with whether it is a published one.
    fn add_splits(&mut self, _job: &Job, splits: Vec<(Words, bool)>) -> PyResult<()> {
        let split = |(parts, made): (Words, bool)| {
            let parts = parts.iter().map(|part| part.as_deref().map(str::parse::<Part>).transpose());
            Ok(if made { Split::predefined } else { Split::new }(parts.collect::<Result<Vec<_>>>()?))
        };
        self.change(|own| own.with_splits(splits.into_iter().map(split).collect::<Result<Vec<_>>>()?))
    }

    fn add_incomplete(&mut self, _job: &Job, fault: String) {
        self.0.incomplete = Some(fault);
    }

    /// For each part that it has, the arguments of its `add_` method, in the order of the calls.
    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (own, state) = (&self.0, PyDict::new(py));
        own.features().map(|features| state.set_item("features", (table(py, features),))).transpose()?;
        own.membership().map(|graphs| state.set_item("graphs", (words(graphs), self.task()))).transpose()?;
        match &own.examples {
            Examples::Nodes | Examples::Graphs => {}
            Examples::Signals(names, values) => {
                state.set_item("signals", (Names::of(names), table(py, values)))?
            }
            Examples::Edges(events, period) => {
                let events: Events =
                    events.iter().map(|own| (own.ends, own.weight, own.time, own.snapshot)).collect();
                state.set_item("events", (events, period))?;
            }
        }
        own.relations.as_ref().map(|own| state.set_item("relations", (&own.names, &own.arcs))).transpose()?;
        own.labels().map(|labels| state.set_item("labels", (words(labels),))).transpose()?;
        own.tags().map(|tags| state.set_item("tags", (table(py, tags),))).transpose()?;
        let split = |split: &Split| {
            (Vec::from_iter(split.iter().map(|part| part.map(Part::name))), split.is_predefined)
        };
        state.set_item("splits", (Vec::from_iter(own.splits().iter().map(split)),))?;
        own.incomplete().map(|fault| state.set_item("incomplete", (fault,))).transpose()?;
        Ok(state)
    }
}
