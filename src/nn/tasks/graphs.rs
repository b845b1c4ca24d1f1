//! Whole graphs: each one's answer combines all of its nodes.

use super::TaskGraph;
use crate::linalg::Csr;
use crate::nn::config::Readout;

/// Gives the task of the nodes a read-out row for each of the `graph_count` graphs.
pub(super) fn task_graph(of_nodes: TaskGraph<'_>, graph_count: usize, rule: Readout) -> TaskGraph<'_> {
    let mut members = vec![Vec::new(); graph_count];
    for (node, &graph) in of_nodes.groups.iter().flatten().enumerate() {
        members[graph].push(node);
    }
    let rows = members.iter().map(|nodes| {
        let weight = if rule == Readout::Mean { 1.0 / nodes.len() as f64 } else { 1.0 };
        nodes.iter().map(move |&node| (node, weight))
    });
    let readout = Csr::from_rows(of_nodes.graph.node_count(), rows);
    // Each graph is now one example, so batches may divide the examples in any way.
    TaskGraph { readout: Some(readout), groups: None, ..of_nodes }
}
