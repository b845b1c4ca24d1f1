//! Every task as one graph, values on its nodes, and the nodes where each example's answer is read.
//!
//! Many graphs lie side by side in that one, and so do the moments of a graph that changes.

mod edges;
mod graphs;
mod signals;

use std::borrow::Cow;

use crate::data::{Dataset, Examples, Features, Task};
use crate::error::{Error, Result};
use crate::graph::{Graph, Nodes};
use crate::linalg::Csr;
use crate::nn::config::settings::Recipe;
use crate::nn::prepare::inputs::Scaling;

/// What a data set asks of a model. It decides the recipe, and a model keeps it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TaskSpec {
    pub task: Task,
    /// Whether an example may have many labels.
    pub multi_label: bool,
    /// Whether there are many graphs.
    pub many_graphs: bool,
    /// The types of the edges.
    pub relations: Vec<String>,
    /// The time that a snapshot spans.
    pub period: Option<f64>,
    /// Whether the edges have different weights, if that is known.
    pub weighted: Option<bool>,
}

impl TaskSpec {
    pub(super) fn of(dataset: &Dataset) -> Self {
        Self {
            task: dataset.task(),
            multi_label: dataset.tags().is_some(),
            many_graphs: dataset.membership().is_some(),
            period: if let Examples::Edges(_, period) = dataset.examples { Some(period) } else { None },
            weighted: (dataset.task() != Task::Edges).then(|| dataset.graph().is_weighted()),
            // Copies of a graph in time and pooled nodes have no typed arcs.
            relations: if matches!(dataset.task(), Task::Nodes | Task::Graphs) {
                dataset.relations().to_vec()
            } else {
                Vec::new()
            },
        }
    }
}

pub(crate) struct TaskGraph<'a> {
    pub graph: Graph,
    /// A row per node, or for signals a row for each.
    pub features: Option<Cow<'a, Features>>,
    /// The scaling that suits those features.
    pub scaling: Scaling,
    /// The rows that it is measured on, if not all.
    pub sample: Option<Features>,
    /// Equally many rows for each example, which combine the nodes' outputs. Signals have none.
    pub reading: Option<Csr<f64>>,
    /// For each example its graph or its moment, where examples that share one go into one batch.
    pub groups: Option<Vec<usize>>,
}

impl<'a> TaskGraph<'a> {
    /// `order` is that of the nodes which a model of signals was trained on.
    pub fn new(dataset: &'a Dataset, recipe: &Recipe, order: Option<&Nodes>) -> Result<Self> {
        if let Some(fault) = dataset.incomplete() {
            return Err(Error::Invalid(fault.into()));
        }
        let (graph, n) = (dataset.graph().clone(), dataset.graph().node_count());
        let nodes = Self {
            graph,
            features: dataset.features().map(Cow::Borrowed),
            scaling: Scaling::Auto,
            sample: None,
            reading: Some(Csr::from_rows(n, (0..n).map(|i| [(i, 1.0)]))),
            groups: dataset.membership().map(|graphs| (0..n).filter_map(|i| graphs.class(i)).collect()),
        };
        match &dataset.examples {
            Examples::Nodes => Ok(nodes),
            Examples::Graphs => Ok(graphs::layout(nodes, dataset.graph_count(), recipe.readout)),
            Examples::Signals(_, values) => signals::layout(nodes, values, order),
            Examples::Edges(events, _) => edges::layout(&nodes, events, recipe.history),
        }
    }
}
