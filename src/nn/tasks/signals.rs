//! Signals on one graph: each is one channel, and its answer comes from all nodes' outputs side by side.

use std::borrow::Cow;

use super::TaskGraph;
use crate::data::Features;
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::nn::Scaling;

pub(super) fn layout<'a>(
    nodes: TaskGraph<'a>,
    values: &'a Features,
    order: Option<&Nodes>,
) -> Result<TaskGraph<'a>> {
    if nodes.features.is_some() {
        return Err(Error::Usage(
            "--features does not apply to signals: each signal is the nodes' one feature".into(),
        ));
    }
    let small = values.matrix.values().iter().all(|value| value.abs() <= 1.0);
    let (mut graph, mut values) = (nodes.graph, Cow::Borrowed(values));
    if let Some(order) = order.filter(|&order| order != graph.nodes()) {
        let former: Vec<_> = order.iter().map(|name| graph.nodes().position(name)).collect();
        values = Cow::Owned(values.transposed().rearranged(&former).transposed());
        graph = graph.rearranged(order.clone(), &former);
    }
    let values = Cow::Owned(values.into_owned().with_names(graph.nodes().iter())?);
    Ok(TaskGraph {
        graph,
        features: Some(values),
        scaling: if small { Scaling::None } else { Scaling::Standard },
        sample: None,
        reading: None,
        groups: None,
    })
}
