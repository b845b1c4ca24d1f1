//! Signals on one graph: each is one channel, and its answer comes from all nodes' outputs side by side.

use std::borrow::Cow;

use super::TaskGraph;
use crate::data::Features;
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::nn::config::Scaling;
use crate::option::FEATURES;

/// `signals` has a row per signal and a column per node. The network has weights for each node's position, so the
/// nodes are put in the `trained_order`, if there is one.
pub(super) fn task_graph<'a>(
    of_nodes: TaskGraph<'a>,
    signals: &'a Features,
    trained_order: Option<&Nodes>,
) -> Result<TaskGraph<'a>> {
    if of_nodes.features.is_some() {
        return Err(Error::Usage(format!(
            "{FEATURES} does not apply to signals: each signal is the nodes' one feature"
        )));
    }
    // Values within ±1, such as an image's intensities, need no scaling.
    let is_scaled = signals.matrix.values().iter().all(|value| value.abs() <= 1.0);
    let mut graph = of_nodes.graph;
    let mut signals = Cow::Borrowed(signals);
    if let Some(order) = trained_order
        && order != graph.nodes()
    {
        let former: Vec<_> = order.iter().map(|name| graph.nodes().position(name)).collect();
        signals = Cow::Owned(signals.transposed().rearranged(&former).transposed());
        graph = graph.rearranged(order.clone(), &former);
    }
    // A model keeps its features' names, and thereby the order of the nodes.
    let named = signals.into_owned().with_names(graph.nodes().iter())?;
    Ok(TaskGraph {
        graph,
        features: Some(Cow::Owned(named)),
        default_scaling: if is_scaled { Scaling::None } else { Scaling::Standard },
        scaling_sample: None,
        readout: None,
        groups: None,
    })
}
