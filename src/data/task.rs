//! What is classified, and the structure that some data sets have beside their graph.

use super::{Features, Labels};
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

/// The things that a [`Task`] classifies, as far as the graph does not hold them already.
#[derive(Clone, Debug)]
pub(crate) enum Examples {
    /// The graph's nodes.
    Nodes,
    /// The graphs that the data set's membership names.
    Graphs,
    /// The signals' names, and their values with a row per signal and a column per node.
    Signals(Nodes, Features),
    /// The edges in the order of their file, and the time that one snapshot spans.
    Edges(Vec<TimedEdge>, f64),
}

impl Examples {
    /// The edges to classify. There are none in the other tasks.
    pub fn edges(&self) -> &[TimedEdge] {
        if let Self::Edges(edges, _) = self { edges } else { &[] }
    }
}

/// An edge that appears at some time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimedEdge {
    /// The source and the target.
    pub ends: [u32; 2],
    /// As the file gives it, with its sign.
    pub weight: f64,
    pub time: f64,
    /// The number of the interval that `time` falls in, counted from 0.
    pub snapshot: u32,
}

impl TimedEdge {
    /// The edge's label. One of weight 0 has none.
    pub fn sign(&self) -> Option<&'static str> {
        if self.weight == 0.0 {
            None
        } else if self.weight < 0.0 {
            Some("negative")
        } else {
            Some("positive")
        }
    }
}

/// Edges that have a type, as in a knowledge graph.
#[derive(Clone, Debug)]
pub(crate) struct Relations {
    /// The names of the types, sorted.
    pub names: Vec<String>,
    /// Each distinct arc as its source and target, and the index of its type among the names.
    pub arcs: Vec<([u32; 2], u32)>,
}

impl Relations {
    /// From the ends of each arc and its type, in the same order. An arc without a type is left out.
    pub fn new(ends: impl Iterator<Item = [u32; 2]>, types: &Labels) -> Self {
        let mut arcs = Vec::new();
        for (arc, ends) in ends.enumerate() {
            if let Some(relation) = types.class(arc) {
                arcs.push((ends, relation as u32));
            }
        }
        arcs.sort_unstable();
        arcs.dedup();
        Self { names: types.classes().to_vec(), arcs }
    }
}
