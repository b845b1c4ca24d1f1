//! From a data set's features to what the first layer gets, in the same way for training and prediction.

use super::inputs::Inputs;
use crate::data::Dataset;
use crate::error::{Error, Result, listed};
use crate::graph::{Graph, Nodes};
use crate::linalg::{Csr, Real};
use crate::nn::config::{Columns, Encoding, Scaling};
use crate::nn::tasks::TaskGraph;
use crate::note::Note;
use crate::option::FEATURES;
use crate::resources::Resources;

/// Degrees from this one up share a feature, so that a hub cannot make the input wider than 1000. A judgement.
const MAX_DEGREE: usize = 999;

impl Encoding {
    /// Chooses the encoding for the `task` of a `dataset`, measures what it needs, and tells the user what it does.
    pub(in crate::nn) fn fit(
        task: &TaskGraph<'_>,
        dataset: &Dataset,
        requested: Scaling,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        if let Some(features) = &task.features {
            let rule = if requested == Scaling::Auto { task.default_scaling } else { requested };
            let columns =
                Columns::fit(task.scaling_sample.as_ref().unwrap_or(features), dataset, rule, notes)?;
            notes.extend(columns.notes());
            return Ok(Self::Columns(columns));
        }
        // A node's identity would mean nothing in a graph that was not trained on.
        if dataset.membership().is_some() {
            notes.push(Note::remark("there are no features, so each degree is a feature"));
            let highest = degrees(&task.graph, MAX_DEGREE).max().unwrap_or(0);
            return Ok(Self::Degrees(highest + 1));
        }
        notes.push(Note::remark("there are no features, so each node is a feature of its own"));
        Ok(Self::Identity(task.graph.nodes().clone()))
    }

    /// Encodes the features of a `task`, which need not be the one that the encoding was fitted to.
    pub(super) fn apply<T: Real>(
        &self,
        task: &TaskGraph<'_>,
        resources: &Resources,
        notes: &mut Vec<Note>,
    ) -> Result<Inputs<T>> {
        match (self, task.features.as_deref()) {
            (Self::Identity(known), None) => one_hot_nodes(known, task.graph.nodes()),
            (&Self::Degrees(width), None) => {
                let rows = degrees(&task.graph, width - 1).map(|degree| [(degree, T::ONE)]);
                Ok(Inputs::Sparse(Csr::from_rows(width, rows)))
            }
            (Self::Identity(_) | Self::Degrees(_), Some(_)) => {
                Err(Error::Invalid(format!("the model was trained without features; leave out {FEATURES}")))
            }
            (Self::Columns(columns), Some(features)) => columns.apply(features, resources, notes),
            (Self::Columns(columns), None) => Err(columns.count_error("none")),
        }
    }
}

/// Each node's number of neighbours in either direction, cut off at `limit`.
fn degrees(graph: &Graph, limit: usize) -> impl Iterator<Item = usize> + use<> {
    let graph = graph.to_undirected();
    (0..graph.node_count()).map(move |i| graph.neighbors(i).len().min(limit))
}

/// A row for each of the `nodes`, with a 1 in its column among the `known` nodes of training.
fn one_hot_nodes<T: Real>(known: &Nodes, nodes: &Nodes) -> Result<Inputs<T>> {
    let mut rows = Vec::with_capacity(nodes.len());
    for (i, name) in nodes.iter().enumerate() {
        let Some(column) = known.position_near(name, i) else {
            let unknown = listed(nodes.iter().filter(|name| known.position(name).is_none()));
            return Err(Error::Invalid(format!(
                "the model belongs to another graph: it was trained without features, so it knows only its own nodes, and not {unknown}"
            )));
        };
        rows.push([(column, T::ONE)]);
    }
    Ok(Inputs::Sparse(Csr::from_rows(known.len(), rows)))
}
