//! Whole graphs: each one's answer combines all of its nodes.

use super::TaskGraph;
use crate::linalg::Csr;
use crate::nn::Readout;

pub(super) fn layout(mut nodes: TaskGraph<'_>, count: usize, readout: Readout) -> TaskGraph<'_> {
    let mut members = vec![Vec::new(); count];
    nodes.groups.take().into_iter().flatten().enumerate().for_each(|(node, graph)| members[graph].push(node));
    let rows = members.iter().map(|own| {
        let weight = if readout == Readout::Mean { 1.0 / own.len() as f64 } else { 1.0 };
        own.iter().map(move |&node| (node, weight))
    });
    TaskGraph { reading: Some(Csr::from_rows(nodes.graph.node_count(), rows)), ..nodes }
}
