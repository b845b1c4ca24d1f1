//! A data set, which Python fills part by part, and takes apart in the same way to pickle it.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::data::{Dataset, Examples, Features, Labels, Part, Relations, Split, Targets, TimedEdge};
use crate::io::{self, DownloadOptions, Published, SignalOptions};
use crate::python::arrays::{Matrix, NewTriplets, Triplets, entries, into_array, triplets};
use crate::python::graph::{Names, PyGraph, Reading};
use crate::python::job::Job;
use crate::{Error, Result};

// The tuples here are what pickles hold, so their forms cannot change.

/// A matrix from Python.
#[derive(FromPyObject)]
enum Values<'py> {
    /// The shape, and the entries row by row.
    Sparse((usize, usize), Triplets<'py>),
    Dense(Bound<'py, PyAny>),
}

/// Values, and their columns' names if they have any.
type Table<'py> = (Values<'py>, Vec<String>);
/// A sparse [`Table`] on its way to Python.
type NewTable<'py, 'a> = (((usize, usize), NewTriplets<'py>), &'a [String]);
/// For each example or node, the name of its class, graph or part, if it has one.
type Words = Vec<Option<String>>;
/// For each edge: its source and target, weight, time and snapshot.
type TimedEdges = Vec<([u32; 2], f64, f64, u32)>;

/// Whether NaN marks a missing value, or is refused.
#[derive(Clone, Copy, PartialEq)]
enum Gaps {
    Allowed,
    Refused,
}

fn features_of(py: Python<'_>, job: &Job, (values, names): Table<'_>, gaps: Gaps) -> PyResult<Features> {
    let features = match values {
        Values::Dense(array) => {
            let matrix = Matrix::of(&array)?;
            let matrix = matrix.view()?;
            job.run(py, || {
                if gaps == Gaps::Allowed { Features::with_gaps(matrix) } else { Features::new(matrix) }
            })?
        }
        Values::Sparse((height, width), triplets) => {
            let mut entries = entries(&triplets)?.peekable();
            let take_row = |i| {
                let mut row = Vec::new();
                while let Some((_, j, value)) = entries.next_if(|&(entry_row, ..)| entry_row == i) {
                    row.push((j, value));
                }
                row
            };
            let rows = (0..height).map(take_row);
            job.run(py, || match gaps {
                Gaps::Allowed => Features::from_rows_with_gaps(width, rows),
                Gaps::Refused => Features::from_rows(width, rows),
            })?
        }
    };
    Ok(if names.is_empty() { features } else { features.with_names(names)? })
}

fn table_of<'py, 'a>(py: Python<'py>, features: &'a Features) -> NewTable<'py, 'a> {
    let shape = (features.height(), features.width());
    let entries = (0..features.height()).flat_map(|i| features.row(i).map(move |(j, value)| (i, j, value)));
    ((shape, triplets(py, entries)), features.names())
}

fn words_of(labels: &Labels) -> Vec<Option<&str>> {
    (0..labels.len()).map(|i| labels.name(i)).collect()
}

fn split_of(words: Words, is_predefined: bool) -> Result<Split> {
    let mut parts = Vec::new();
    for word in words {
        parts.push(word.as_deref().map(str::parse::<Part>).transpose()?);
    }
    Ok(if is_predefined { Split::predefined(parts) } else { Split::new(parts) })
}

/// Fetches a published data set, and returns its folder.
#[pyfunction]
pub fn download(py: Python<'_>, job: &Job, name: &str, mirror: Option<String>) -> PyResult<PathBuf> {
    let options = DownloadOptions { mirror, resources: job.resources.clone(), ..Default::default() };
    job.run(py, || io::download(&Published::named(name)?, &options))
}

#[pyclass(name = "Dataset")]
pub struct PyDataset(pub Dataset);

impl PyDataset {
    /// Moves the data set out, since the library's `with_` methods consume it. If an error then keeps it from being
    /// put back, the Python constructor fails, and nobody sees the empty one.
    fn take(&mut self) -> Dataset {
        let empty = Dataset::new(self.0.graph().clone());
        std::mem::replace(&mut self.0, empty)
    }

    /// Replaces the data set by a changed one.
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

    /// Takes the features, the labels, the targets or the split from a file.
    fn add_file(
        &mut self,
        py: Python<'_>,
        job: &Job,
        part: &str,
        path: PathBuf,
        skip_unknown_nodes: bool,
    ) -> PyResult<()> {
        let nodes = self.0.graph().nodes().clone();
        let examples = self.0.examples();
        let options = SignalOptions {
            attributes: self.0.attributes().clone(),
            skip_unknown_nodes,
            resources: job.resources.clone(),
            ..Default::default()
        };
        let dataset = self.take();
        self.0 = job.run(py, || match part {
            "features" => dataset.with_features(job.noted(io::read_features_with(path, &nodes, &options)?)),
            "labels" => dataset.with_labels(job.noted(io::read_labels_with(path, &examples, &options)?)),
            "targets" => dataset.with_targets(job.noted(io::read_targets_with(path, &examples, &options)?)),
            "split" => dataset.with_splits(job.noted(io::read_splits_with(path, &examples, &options)?)),
            _ => Err(Error::Usage(format!("{part} cannot be a file; read it with pandas"))),
        })?;
        Ok(())
    }

    // Python calls these by name when it unpickles, so each takes a job, even if it has no use for one.

    fn add_features(&mut self, py: Python<'_>, job: &Job, table: Table<'_>) -> PyResult<()> {
        let features = features_of(py, job, table, Gaps::Refused)?;
        self.change(|dataset| dataset.with_features(features))
    }

    /// Features with gaps, and with the name and the values of each column of categories.
    fn add_table(
        &mut self,
        py: Python<'_>,
        job: &Job,
        numbers: Table<'_>,
        categories: Vec<(String, Words)>,
    ) -> PyResult<()> {
        let mut features = features_of(py, job, numbers, Gaps::Allowed)?;
        for (name, words) in categories {
            features = features.with_category(name, Labels::new(words))?;
        }
        self.change(|dataset| dataset.with_features(features))
    }

    /// NaN marks a value that is not known.
    fn add_targets(&mut self, _job: &Job, names: Vec<String>, values: &Bound<'_, PyAny>) -> PyResult<()> {
        let targets = Targets::new(names, Matrix::<f64>::of(values)?.view()?.to_owned())?;
        self.change(|dataset| dataset.with_targets(targets))
    }

    /// Forgets the labels or targets that are one of the `marks`.
    fn forget(&mut self, py: Python<'_>, job: &Job, marks: Vec<String>) -> PyResult<()> {
        let dataset = self.take();
        self.0 = job.run(py, || Ok(job.noted(dataset.with_unlabelled(&marks))))?;
        Ok(())
    }

    fn add_graphs(&mut self, _job: &Job, graphs: Words, task: &str) -> PyResult<()> {
        self.change(|dataset| dataset.with_graphs(Labels::new(graphs), task.parse()?))
    }

    /// The `table` has a row for each signal.
    fn add_signals(&mut self, py: Python<'_>, job: &Job, names: Names, table: Table<'_>) -> PyResult<()> {
        let values = features_of(py, job, table, Gaps::Refused)?;
        let names = job.run(py, || names.into_nodes(job))?;
        self.change(|dataset| dataset.with_signals(names, values))
    }

    /// Adds edges in time.
    fn add_events(&mut self, _job: &Job, edges: TimedEdges, period: f64) -> PyResult<()> {
        let timed_edge = |(ends, weight, time, snapshot)| TimedEdge { ends, weight, time, snapshot };
        let edges = edges.into_iter().map(timed_edge).collect();
        self.change(|dataset| Ok(dataset.with_timed_edges(edges, period)))
    }

    /// Each arc is its source and target, and the index of its relation among the `names`.
    fn add_relations(&mut self, _job: &Job, names: Vec<String>, arcs: Vec<([u32; 2], u32)>) {
        self.0.relations = Some(Relations { names, arcs });
    }

    fn add_labels(&mut self, _job: &Job, labels: Words) -> PyResult<()> {
        self.change(|dataset| dataset.with_labels(Labels::new(labels)))
    }

    fn add_tags(&mut self, py: Python<'_>, job: &Job, table: Table<'_>) -> PyResult<()> {
        let tags = features_of(py, job, table, Gaps::Refused)?;
        self.change(|dataset| dataset.with_tags(tags))
    }

    /// Each split comes with whether it is a published one.
    fn add_splits(&mut self, _job: &Job, splits: Vec<(Words, bool)>) -> PyResult<()> {
        let mut parsed = Vec::new();
        for (words, is_predefined) in splits {
            parsed.push(split_of(words, is_predefined)?);
        }
        self.change(|dataset| dataset.with_splits(parsed))
    }

    /// Records why a part of the data set could not be read.
    fn add_incomplete(&mut self, _job: &Job, fault: String) {
        self.0.incomplete = Some(fault);
    }

    /// What is pickled: for each part that it has, the arguments of its `add_` method, in the order of the calls.
    fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let state = PyDict::new(py);
        self.put_inputs(&state)?;
        self.put_targets(&state)?;
        if let Some(fault) = self.0.incomplete() {
            state.set_item("incomplete", (fault,))?;
        }
        Ok(state)
    }
}

impl PyDataset {
    /// The parts of the `state` that say what the examples are, and what a model sees of them.
    fn put_inputs(&self, state: &Bound<'_, PyDict>) -> PyResult<()> {
        let dataset = &self.0;
        if let Some(features) = dataset.features() {
            let numbers = table_of(state.py(), features);
            if features.is_plain() {
                state.set_item("features", (numbers,))?;
            } else {
                let categories: Vec<_> =
                    features.categories().map(|(name, values)| (name, words_of(values))).collect();
                state.set_item("table", (numbers, categories))?;
            }
        }
        if let Some(graphs) = dataset.membership() {
            state.set_item("graphs", (words_of(graphs), self.task()))?;
        }
        match &dataset.examples {
            Examples::Nodes | Examples::Graphs => {}
            Examples::Signals(names, values) => {
                state.set_item("signals", (Names::of(names), table_of(state.py(), values)))?;
            }
            Examples::Edges(edges, period) => {
                let edges: TimedEdges =
                    edges.iter().map(|edge| (edge.ends, edge.weight, edge.time, edge.snapshot)).collect();
                state.set_item("events", (edges, period))?;
            }
        }
        if let Some(relations) = &dataset.relations {
            state.set_item("relations", (&relations.names, &relations.arcs))?;
        }
        Ok(())
    }

    /// The parts of the `state` that say what is to be learned, and from which examples.
    fn put_targets(&self, state: &Bound<'_, PyDict>) -> PyResult<()> {
        let dataset = &self.0;
        if let Some(labels) = dataset.labels() {
            state.set_item("labels", (words_of(labels),))?;
        }
        if let Some(tags) = dataset.tags() {
            state.set_item("tags", (table_of(state.py(), tags),))?;
        }
        if let Some(targets) = dataset.targets() {
            state.set_item(
                "targets",
                (targets.names(), into_array(state.py(), targets.values().to_owned())?),
            )?;
        }
        let mut splits = Vec::new();
        for split in dataset.splits() {
            let words: Vec<_> = split.iter().map(|part| part.map(Part::name)).collect();
            splits.push((words, split.is_predefined));
        }
        state.set_item("splits", (splits,))
    }
}
