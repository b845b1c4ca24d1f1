//! The task: a pattern of regions that are +1 or −1, to be recovered from noisy copies.
//!
//! The pattern is the same in every copy, as the classes are when nodes are classified. Both doing nothing and
//! answering 0 have a root mean square error of 1.

use super::hops;
use crate::graph::Graph;
use crate::hash;
use crate::linalg::Block;

/// The noisy copies that go through a layer at once, one in each channel: the hidden width of Kipf and Welling's GCN.
pub(super) const COPIES: usize = 16;
/// The mean size of a region, which is then a few hops across. A judgement.
const NODES_PER_REGION: usize = 50;

/// What each of the lesson's random choices is for, so that no two of them draw the same numbers.
#[derive(Clone, Copy)]
pub(super) enum Stream {
    Regions,
    TrainingNoise,
    TestNoise,
    RemovedEdges,
    Hosts,
    NewGraph,
}

impl Stream {
    pub fn seeded(self, seed: u64) -> u64 {
        hash::pair(seed, self as u64)
    }

    /// So many of the indices below `among`, at random and without repeats.
    pub fn choose(self, count: usize, among: usize, seed: u64) -> Vec<usize> {
        let mut indices: Vec<usize> = (0..among).collect();
        indices.sort_by_cached_key(|&index| hash::pair(self.seeded(seed), index as u64));
        indices.truncate(count);
        indices
    }
}

/// A value of ±1 for each node.
#[derive(Clone)]
pub(super) struct Pattern {
    values: Vec<f32>,
    seed: u64,
}

/// Inputs and their targets, with a row per node and a column per copy.
pub(super) struct Examples {
    pub noisy: Block<f32>,
    pub clean: Block<f32>,
}

impl Pattern {
    /// Some random nodes are +1 and −1 in turn, and every other node follows the nearest of them.
    pub fn on(graph: &Graph, seed: u64) -> Self {
        let nodes = graph.node_count();
        let centres = Stream::Regions.choose((nodes / NODES_PER_REGION).max(2), nodes, seed);
        let mut values = vec![1.0; nodes];
        for visit in hops::breadth_first(graph, &centres) {
            values[visit.node] = if visit.nearest_source % 2 == 0 { 1.0 } else { -1.0 };
        }
        Self { values, seed }
    }

    /// The same with a new node for each of the `hosts`, which has its host's value.
    pub fn extended(&self, hosts: &[usize]) -> Self {
        let mut extended = self.clone();
        extended.values.extend(hosts.iter().map(|&host| self.values[host]));
        extended
    }

    pub fn training_examples(&self) -> Examples {
        self.examples(Stream::TrainingNoise)
    }

    /// Their noise is new, and the same on every graph, so that a change in the error comes from the graph alone.
    pub fn test_examples(&self) -> Examples {
        self.examples(Stream::TestNoise)
    }

    fn examples(&self, stream: Stream) -> Examples {
        // Noise that is uniform within ±√3 has the variance 1.
        let noise = |node, copy| (3f64.sqrt() * hash::noise(stream.seeded(self.seed), node, copy)) as f32;
        let nodes = self.values.len();
        Examples {
            noisy: Block::from_fn(nodes, COPIES, |node, copy| self.values[node] + noise(node, copy)),
            clean: Block::from_fn(nodes, COPIES, |node, _| self.values[node]),
        }
    }
}

impl Examples {
    /// The root mean square error of an `answer`.
    pub fn error(&self, answer: &Block<f32>) -> f64 {
        let clean = self.clean.as_slice();
        let squares = answer.as_slice().iter().zip(clean).map(|(&a, &b)| f64::from(a - b).powi(2));
        (squares.sum::<f64>() / clean.len() as f64).sqrt()
    }
}
