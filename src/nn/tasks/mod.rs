//! Brings every task into one form: one graph, features on its nodes, and a read-out matrix that says at which
//! nodes each example's answer is read.
//!
//! Many graphs become one by their disjoint union, and so do the snapshots of a graph that changes.

mod edges;
mod graphs;
mod signals;

use std::borrow::Cow;

use super::config::{Recipe, Scaling};
use crate::data::{Dataset, Examples, Features, Part, Split};
use crate::error::{Error, Result};
use crate::graph::{Graph, Nodes};
use crate::linalg::Csr;

/// A data set in the form that all tasks share.
pub(crate) struct TaskGraph<'a> {
    pub graph: Graph,
    /// A row per node. For signals it is a row per signal, with a column per node.
    pub features: Option<Cow<'a, Features>>,
    /// The scaling that suits those features, unless the user chooses one.
    pub default_scaling: Scaling,
    /// The rows that statistics of the features are taken from, if not from all of `features`.
    pub scaling_sample: Option<Features>,
    /// A column per node, and equally many consecutive rows for each example. Each row combines the outputs of some
    /// nodes. Signals have none, since they are read at all nodes.
    pub readout: Option<Csr<f64>>,
    /// For each example its graph or its snapshot, where examples that share one must go into the same batch.
    pub groups: Option<Vec<usize>>,
}

impl<'a> TaskGraph<'a> {
    /// `trained_order` is the order of the nodes that a model of signals was trained on.
    pub fn new(dataset: &'a Dataset, recipe: &Recipe, trained_order: Option<&Nodes>) -> Result<Self> {
        if let Some(fault) = dataset.incomplete() {
            return Err(Error::Invalid(fault.into()));
        }
        if let Some(mapped) = &dataset.mapped_features {
            // Only the features' scaling is fitted here. A batch makes its own read-out.
            let features = Some(Cow::Owned(mapped.sample()?));
            let graph = dataset.graph().clone();
            return Ok(Self {
                graph,
                features,
                default_scaling: Scaling::Auto,
                scaling_sample: None,
                readout: None,
                groups: None,
            });
        }
        let of_nodes = Self::of_nodes(dataset);
        match &dataset.examples {
            Examples::Nodes => Ok(of_nodes),
            Examples::Graphs => Ok(graphs::task_graph(of_nodes, dataset.graph_count(), recipe.readout)),
            Examples::Signals(_, values) => signals::task_graph(of_nodes, values, trained_order),
            Examples::Edges(edges, _) => edges::task_graph(&of_nodes, edges, recipe.history),
        }
    }

    /// Where a model will meet inputs that it has not seen, lets statistics come only from those that a `split` trains on.
    /// The nodes of one graph are all seen in training, whatever their part.
    pub fn sampled_for(self, dataset: &Dataset, split: &Split) -> Self {
        let (Some(features), None) = (&self.features, &dataset.mapped_features) else { return self };
        let rows: Vec<usize> = match (&dataset.examples, dataset.membership()) {
            (Examples::Graphs, Some(membership)) => split.of_members(membership).items(Part::Train).collect(),
            (Examples::Signals(..), _) | (Examples::Nodes, Some(_)) => split.items(Part::Train).collect(),
            _ => return self,
        };
        let rows: Vec<Option<usize>> = rows.into_iter().map(Some).collect();
        Self { scaling_sample: Some(features.rearranged(&rows)), ..self }
    }

    /// The task of classifying nodes, whose read-out is the identity. The other tasks start from it.
    fn of_nodes(dataset: &'a Dataset) -> Self {
        let n = dataset.graph().node_count();
        Self {
            graph: dataset.graph().clone(),
            features: dataset.features().map(Cow::Borrowed),
            default_scaling: Scaling::Auto,
            scaling_sample: None,
            readout: Some(Csr::from_rows(n, (0..n).map(|i| [(i, 1.0)]))),
            groups: dataset.membership().map(|graphs| (0..n).filter_map(|i| graphs.class(i)).collect()),
        }
    }
}
