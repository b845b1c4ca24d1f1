//! From a data set's features to what the first layer gets, in the same way for training and prediction.

use foldhash::HashMap;

use super::inputs::Inputs;
use super::scaling;
use crate::data::Features;
use crate::error::{Error, Result, choices, listed};
use crate::graph::{Graph, Nodes};
use crate::linalg::{Csr, Real};
use crate::nn::config::{Encoding, Scaling};
use crate::nn::tasks::TaskGraph;
use crate::note::Note;
use crate::option::{FEATURES, SCALE_FEATURES};
use crate::resources::Resources;

/// Degrees from this one up share a feature, so that a hub cannot make the input wider than 1000. A judgement.
const MAX_DEGREE: usize = 999;

impl Encoding {
    /// Chooses the encoding for the training data, and measures what its scaling needs.
    pub(in crate::nn) fn fit(task: &TaskGraph<'_>, many_graphs: bool, requested: Scaling) -> Self {
        let Some(features) = &task.features else {
            // A node's identity would mean nothing in a graph that was not trained on.
            return if many_graphs {
                let highest = degrees(&task.graph, MAX_DEGREE).max().unwrap_or(0);
                Self::Degrees(highest + 1)
            } else {
                Self::Identity(task.graph.nodes().clone())
            };
        };
        let rule = if requested == Scaling::Auto { task.default_scaling } else { requested };
        let rule = scaling::resolve(rule, &features.matrix);
        let moments = if rule == Scaling::Standard {
            let sample = task.scaling_sample.as_ref().unwrap_or(features);
            scaling::column_moments(&sample.matrix)
        } else {
            Vec::new()
        };
        Self::Columns { width: features.width(), names: features.names().to_vec(), scaling: rule, moments }
    }

    /// Tells the user what was done to the features.
    pub(in crate::nn) fn note(&self) -> Note {
        Note::remark(match self {
            Self::Identity(_) => "there are no features, so each node is a feature of its own".into(),
            Self::Degrees(_) => "there are no features, so each degree is a feature".into(),
            Self::Columns { scaling: Scaling::None, .. } => "the features are not scaled".into(),
            Self::Columns { scaling, .. } => {
                format!("the features are scaled as by {}", SCALE_FEATURES.set_to(scaling))
            }
        })
    }

    /// Encodes the features of a `task`, which need not be the one that the encoding was fitted to.
    pub(super) fn apply<T: Real>(&self, task: &TaskGraph<'_>, resources: &Resources) -> Result<Inputs<T>> {
        match (self, task.features.as_deref()) {
            (Self::Identity(known), None) => one_hot_nodes(known, task.graph.nodes()),
            (&Self::Degrees(width), None) => {
                let rows = degrees(&task.graph, width - 1).map(|degree| [(degree, T::ONE)]);
                Ok(Inputs::Sparse(Csr::from_rows(width, rows)))
            }
            (Self::Identity(_) | Self::Degrees(_), Some(_)) => {
                Err(Error::Invalid(format!("the model was trained without features; leave out {FEATURES}")))
            }
            (Self::Columns { width, names, scaling, moments }, Some(features))
                if features.width() == *width =>
            {
                let columns = model_columns(features, names)?;
                scaling::apply(&features.matrix, *scaling, moments, &columns, resources)
            }
            (Self::Columns { width, .. }, features) => {
                let given = features.map_or("none".into(), |features| features.width().to_string());
                Err(Error::Invalid(format!(
                    "the model takes {width} features, but {given} are given; give {FEATURES} like those it was trained on"
                )))
            }
        }
    }
}

/// For each column of `features`, which of the model's it is. They are matched by name if they share any and the
/// `trained_names` are distinct, and otherwise by position.
fn model_columns(features: &Features, trained_names: &[String]) -> Result<Vec<usize>> {
    let names = features.names();
    let column_of: HashMap<&String, usize> = trained_names.iter().zip(0..).collect();
    let has_duplicates = column_of.len() < trained_names.len();
    let shares_a_name = names.iter().any(|name| column_of.contains_key(name));
    if names == trained_names || has_duplicates || !shares_a_name {
        return Ok((0..features.width()).collect());
    }
    let absent = choices(trained_names.iter().filter(|name| !names.contains(name)));
    if !absent.is_empty() {
        return Err(Error::Invalid(format!(
            "the model was trained on the features {absent}, which are not among those given"
        )));
    }
    Ok(names.iter().map(|name| column_of[name]).collect())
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
