//! Parts of nearly equal size with a small cut, by multilevel partitioning (Karypis and Kumar 1998).
//!
//! 1. Coarsen along heavy edges, until each part would have a few dozen nodes.
//! 2. Divide the coarsest network by growing regions, several times, and keep the best.
//! 3. Carry the parts back up, and lower the cut at each level.
//! 4. Coarsen again, now within the parts, and lower the cut on the way up once more.

use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::boundary::{Parts, Queued};
use crate::analysis::network::{Group, Network};
use crate::error::Result;
use crate::hash;
use crate::resources::Resources;

/// Coarsening ends at about this many nodes for each part: few enough to try many starts, and enough to balance with.
const COARSE_NODES_PER_PART: usize = 30;
/// It also ends when a level keeps more than this share of the nodes.
const MAX_KEPT_SHARE: f64 = 0.95;
/// The starts on the coarsest network, the whole runs, and the further V-cycles of each. More of any would lower the cut
/// by a percent or so, at a cost in proportion.
const STARTS: u64 = 8;
const RUNS: u64 = 2;
const EXTRA_CYCLES: u64 = 2;

/// Each node's part, of `count` parts that are not empty and have at most `capacity` nodes. They must be able to hold all.
pub(in crate::analysis::cluster) fn balanced_parts(
    network: &Network,
    count: usize,
    capacity: usize,
    resources: &Resources,
) -> Result<Vec<usize>> {
    let partitioner = Partitioner { count, capacity, total_size: network.sizes.iter().sum(), resources };
    let runs: Vec<Vec<usize>> =
        (0..RUNS).into_par_iter().map(|run| partitioner.run(network, run)).collect::<Result<_>>()?;
    Ok(least_cut(network, runs))
}

fn least_cut(network: &Network, partitions: Vec<Vec<usize>>) -> Vec<usize> {
    let scored = partitions.into_iter().map(|labels| (network.score(&labels).cut, labels));
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, labels)| labels).unwrap_or_default()
}

struct Partitioner<'a> {
    count: usize,
    capacity: usize,
    total_size: usize,
    resources: &'a Resources,
}

impl Partitioner<'_> {
    fn run(&self, network: &Network, run: u64) -> Result<Vec<usize>> {
        let mut results: Vec<Vec<usize>> = Vec::new();
        for cycle in 0..=EXTRA_CYCLES {
            self.resources.report("dividing the graph", cycle as f64 / (EXTRA_CYCLES + 1) as f64)?;
            let labels = self.v_cycle(network, results.last().cloned(), hash::pair(run, cycle))?;
            // Only now is the capacity held exactly.
            let mut parts = Parts::new(network, labels, self.count);
            parts.refine(self.capacity);
            results.push(parts.labels);
        }
        Ok(least_cut(network, results))
    }

    /// Improves the `labels`, or makes some if there are none yet.
    fn v_cycle(&self, network: &Network, labels: Option<Vec<usize>>, seed: u64) -> Result<Vec<usize>> {
        self.resources.check_cancelled()?;
        let n = network.node_count();
        let all_in_one = vec![0; n];
        let appeal = |node: usize, group: Group, weight: f64| self.appeal(network.sizes[node], group, weight);
        let groups = network.group(labels.as_ref().unwrap_or(&all_in_one), seed as usize, &appeal);

        let is_coarsest =
            n <= COARSE_NODES_PER_PART * self.count || groups.count as f64 > MAX_KEPT_SHARE * n as f64;
        let labels = match labels {
            Some(labels) if is_coarsest => labels,
            None if is_coarsest => return Ok(self.best_start(network, seed)),
            _ => {
                let coarse_labels = labels.map(|labels| groups.restrict(&labels));
                groups.prolong(&self.v_cycle(&network.contract(&groups), coarse_labels, hash::mix(seed))?)
            }
        };
        Ok(self.refined(network, labels))
    }

    /// How much a node of this `size` wants to join a `group`. Heavy edges and small groups come first, so that the groups
    /// stay round and even. None grows beyond twice the mean node of the coarsest network.
    fn appeal(&self, size: usize, group: Group, weight: f64) -> f64 {
        let largest = 2 * self.total_size / (COARSE_NODES_PER_PART * self.count);
        if size + group.size > largest { 0.0 } else { weight / (group.size as f64).sqrt() }
    }

    /// Refines with room for at least one more node in each part, without which nothing could move.
    fn refined(&self, network: &Network, labels: Vec<usize>) -> Vec<usize> {
        let largest_node = network.sizes.iter().copied().max().unwrap_or(1);
        let mut parts = Parts::new(network, labels, self.count);
        parts.refine(self.capacity.max(self.total_size.div_ceil(self.count) + largest_node));
        parts.labels
    }

    fn best_start(&self, network: &Network, seed: u64) -> Vec<usize> {
        let start = |attempt: u64| {
            let mut nodes: Vec<usize> = (0..network.node_count()).collect();
            nodes.sort_by_cached_key(|&node| hash::pair(hash::pair(seed, attempt), node as u64));
            let mut labels = vec![0; nodes.len()];
            bisect(network, nodes, 0..self.count, &mut labels);
            self.refined(network, labels)
        };
        least_cut(network, (0..STARTS).map(start).collect())
    }
}

/// Shares the `nodes`, which all have the label `parts.start`, among these `parts`, by halving again and again.
fn bisect(network: &Network, nodes: Vec<usize>, parts: std::ops::Range<usize>, labels: &mut [usize]) {
    if parts.len() < 2 {
        return;
    }
    let middle = parts.start + parts.len() / 2;
    let total_size: usize = nodes.iter().map(|&node| network.sizes[node]).sum();
    let wanted_size = total_size * (parts.end - middle) / parts.len();

    let mut region = GrowingRegion::new(network, &nodes, labels, middle);
    let mut size = 0;
    // Each side keeps at least a node for each of its parts.
    for taken in 0..nodes.len() - (middle - parts.start) {
        if size >= wanted_size && taken >= parts.end - middle {
            break;
        }
        size += region.take_next().map_or(0, |node| network.sizes[node]);
    }
    let (grown, rest) = nodes.iter().partition(|&&node| labels[node] == middle);
    bisect(network, rest, parts.start..middle, labels);
    bisect(network, grown, middle..parts.end, labels);
}

/// A region that grows within a set of nodes, always by the neighbour that adds the least to the cut.
struct GrowingRegion<'a> {
    network: &'a Network,
    labels: &'a mut [usize],
    /// The label of the set's other nodes, and that of the region.
    outside: usize,
    inside: usize,
    /// Where the region starts, and goes on when it has no neighbour left.
    seeds: std::slice::Iter<'a, usize>,
    /// For each neighbour, its weight to the region less that to the rest of the set.
    gains: foldhash::HashMap<usize, f64>,
    frontier: BinaryHeap<Queued>,
}

impl<'a> GrowingRegion<'a> {
    fn new(network: &'a Network, nodes: &'a [usize], labels: &'a mut [usize], inside: usize) -> Self {
        let outside = labels[nodes[0]];
        Self {
            network,
            labels,
            outside,
            inside,
            seeds: nodes.iter(),
            gains: Default::default(),
            frontier: BinaryHeap::new(),
        }
    }

    /// Adds a node and returns it, unless the set is used up.
    fn take_next(&mut self) -> Option<usize> {
        let node = loop {
            let candidate = match self.frontier.pop() {
                Some(queued) => queued.node,
                None => *self.seeds.next()?,
            };
            if self.labels[candidate] == self.outside {
                break candidate;
            }
        };
        for (neighbor, weight) in self.network.edges.row(node) {
            if self.labels[neighbor] == self.outside {
                let within_set =
                    self.network.edges.row(neighbor).filter(|&(other, _)| self.labels[other] == self.outside);
                let gain = self
                    .gains
                    .entry(neighbor)
                    .or_insert_with(|| -within_set.map(|(_, weight)| weight).sum::<f64>());
                *gain += 2.0 * weight;
                self.frontier.push(Queued { gain: *gain, turn: neighbor, node: neighbor });
            }
        }
        self.labels[node] = self.inside;
        Some(node)
    }
}
