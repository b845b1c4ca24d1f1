//! The graphs that a trained layer is taken to.

use super::pattern::{Pattern, Stream};
use crate::error::Result;
use crate::graph::{Generated, Generator, Graph};
use crate::resources::Resources;

/// The share of the edges that a slight change removes, or of the nodes that it adds. It is rounded up.
pub const CHANGED_SHARE: f64 = 0.01;
/// A sensor is joined to this many of the nearest, which nearly always leaves the network in one piece.
const SENSOR_NEIGHBORS: usize = 6;

/// What happens to the graph between training and testing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// Nothing.
    None,
    /// A few random edges are removed.
    EdgesRemoved,
    /// A few nodes are added, each joined to both ends of a random edge.
    NodesAdded,
    /// A network of as many sensors takes its place, with a pattern of its own.
    NewGraph,
}

impl Change {
    /// All of them, from the least to the greatest.
    pub const ALL: [Self; 4] = [Self::None, Self::EdgesRemoved, Self::NodesAdded, Self::NewGraph];

    /// A few words for a row or a bar.
    pub fn label(self) -> String {
        let percent = 100.0 * CHANGED_SHARE;
        match self {
            Self::None => "same graph".into(),
            Self::EdgesRemoved => format!("{percent}% fewer edges"),
            Self::NodesAdded => format!("{percent}% more nodes"),
            Self::NewGraph => "new graph".into(),
        }
    }

    /// The changed graph, and the pattern on it.
    pub(super) fn apply(
        self,
        graph: &Graph,
        pattern: &Pattern,
        seed: u64,
        resources: &Resources,
    ) -> Result<(Graph, Pattern)> {
        Ok(match self {
            Self::None => (graph.clone(), pattern.clone()),
            Self::EdgesRemoved => (with_fewer_edges(graph, seed)?, pattern.clone()),
            Self::NodesAdded => {
                let (grown, hosts) = with_more_nodes(graph, seed)?;
                (grown, pattern.extended(&hosts))
            }
            Self::NewGraph => {
                let new = sensors(graph.node_count(), Stream::NewGraph.seeded(seed), resources)?.graph;
                let pattern = Pattern::on(&new, seed);
                (new, pattern)
            }
        })
    }
}

/// Random points in a square, each joined to its nearest.
pub(super) fn sensors(nodes: usize, seed: u64, resources: &Resources) -> Result<Generated> {
    Generator::Sensor { nodes, neighbors: SENSOR_NEIGHBORS }.generate_with(seed, resources)
}

fn few_of(count: usize) -> usize {
    (CHANGED_SHARE * count as f64).ceil() as usize
}

fn with_fewer_edges(graph: &Graph, seed: u64) -> Result<Graph> {
    let edges: Vec<_> = graph.edges().collect();
    let kept = Stream::RemovedEdges.choose(edges.len() - few_of(edges.len()), edges.len(), seed);
    Graph::from_weighted_edges(graph.node_count(), kept.into_iter().map(|index| edges[index]))
}

/// The grown graph, and for each new node the first of the two that it is joined to.
fn with_more_nodes(graph: &Graph, seed: u64) -> Result<(Graph, Vec<usize>)> {
    let nodes = graph.node_count();
    let mut edges: Vec<_> = graph.edges().collect();
    let mut hosts = Vec::new();
    for index in Stream::Hosts.choose(few_of(nodes), edges.len(), seed) {
        let (host, other, weight) = edges[index];
        let new_node = nodes + hosts.len();
        edges.extend([(host, new_node, weight), (other, new_node, weight)]);
        hosts.push(host);
    }
    Ok((Graph::from_weighted_edges(nodes + hosts.len(), edges)?, hosts))
}
