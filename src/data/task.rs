//! What is classified, and the structure that some data sets have beside their graph.

use super::Features;
use crate::graph::Nodes;
use crate::named::named_enum;

named_enum! {
    /// What a data set's labels and splits belong to.
    #[derive(Default)]
    pub enum Task {
        /// Each node of the graph.
        #[default]
        Nodes = "nodes",
        /// Each of many graphs, which lie side by side in one.
        Graphs = "graphs",
        /// Each of many signals on one graph.
        Signals = "signals",
        /// The sign of each edge, at the time when it appears.
        Edges = "edges",
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Examples {
    Nodes,
    Graphs,
    /// Their names, and a row for each with a column per node.
    Signals(Nodes, Features),
    /// In the order of their file, with the time that a snapshot spans.
    Edges(Vec<TimedEdge>, f64),
}

/// An edge that appears at some time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimedEdge {
    pub ends: [u32; 2],
    pub weight: f64,
    pub time: f64,
    pub snapshot: u32,
}

/// Edges that have a type.
#[derive(Clone, Debug)]
pub(crate) struct Relations {
    /// Sorted.
    pub names: Vec<String>,
    /// The ends of each distinct arc, and its place among the names.
    pub arcs: Vec<([u32; 2], u32)>,
}

impl Relations {
    pub fn new(ends: impl Iterator<Item = [u32; 2]>, types: &super::Labels) -> Self {
        let mut arcs: Vec<_> =
            ends.enumerate().filter_map(|(at, ends)| Some((ends, types.class(at)? as u32))).collect();
        arcs.sort_unstable();
        arcs.dedup();
        Self { names: types.classes().to_vec(), arcs }
    }
}
