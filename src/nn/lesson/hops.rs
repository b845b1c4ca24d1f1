//! Distances in hops, by breadth-first search.

use crate::graph::Graph;

/// The nodes that a central one is to be near. This many, evenly spread, stand for all.
const LANDMARKS: usize = 32;

/// A node as the search finds it.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub node: usize,
    /// The index among the sources of the one that is nearest, and the hops from there.
    pub nearest_source: usize,
    pub hops: usize,
}

/// The nodes that are connected to any of the `sources`, the nearest first.
pub(super) fn breadth_first(graph: &Graph, sources: &[usize]) -> Vec<Visit> {
    let mut is_found = vec![false; graph.node_count()];
    let mut visits = Vec::new();
    for (nearest_source, &node) in sources.iter().enumerate() {
        is_found[node] = true;
        visits.push(Visit { node, nearest_source, hops: 0 });
    }
    let mut next = 0;
    while let Some(&visit) = visits.get(next) {
        for (neighbor, _) in graph.neighbors(visit.node) {
            if !is_found[neighbor] {
                is_found[neighbor] = true;
                visits.push(Visit { node: neighbor, hops: visit.hops + 1, ..visit });
            }
        }
        next += 1;
    }
    visits
}

/// The hops from the `source` to each node of a connected graph.
pub(super) fn from_node(graph: &Graph, source: usize) -> Vec<usize> {
    let mut hops = vec![0; graph.node_count()];
    for visit in breadth_first(graph, &[source]) {
        hops[visit.node] = visit.hops;
    }
    hops
}

/// A node in the middle of a connected graph: the one of the least squared hops to the landmarks.
pub(super) fn central_node(graph: &Graph) -> usize {
    let nodes = graph.node_count();
    let mut squared_hops = vec![0; nodes];
    for landmark in (0..nodes).step_by(nodes.div_ceil(LANDMARKS)) {
        for visit in breadth_first(graph, &[landmark]) {
            squared_hops[visit.node] += visit.hops.pow(2);
        }
    }
    (0..nodes).min_by_key(|&node| squared_hops[node]).unwrap_or(0)
}

/// The nodes of the largest component in ascending order, or the `limit` nearest to its first if it has more.
pub(super) fn connected_part(graph: &Graph, limit: usize) -> Vec<usize> {
    let components = graph.components();
    let Some(largest) = components.first() else { return Vec::new() };
    let nearest = breadth_first(graph, &largest[..1]);
    let mut nodes: Vec<usize> = nearest.iter().take(limit).map(|visit| visit.node).collect();
    nodes.sort_unstable();
    nodes
}
