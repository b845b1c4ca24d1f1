//! Raises a partition's modularity by V-cycles in the manner of the Leiden algorithm (Traag, Waltman and van Eck 2019).
//!
//! With volumes that add up to 1, a node of degree d adds 2(w − γ·d·V) to the modularity by joining a cluster of volume V,
//! to which its edges weigh w. γ is the resolution. One V-cycle is:
//!
//! 1. Move nodes to the cluster where they add the most, until none wants to move.
//! 2. Form small connected groups inside each cluster, and do a V-cycle on the network of those groups.
//! 3. Move single nodes once more.

use std::collections::VecDeque;
use std::ops::Range;

use crate::analysis::network::{Groups, Network, Ties};
use crate::error::Result;
use crate::hash;
use crate::resources::Resources;

/// A move must gain this share of the node's degree, so that rounding cannot send a node back and forth. Being relative,
/// it lets an outlier of tiny degree move too.
const MIN_RELATIVE_GAIN: f64 = 1e-9;
/// V-cycles end once one gains less than this, which would not show in three digits.
const MIN_CYCLE_GAIN: f64 = 5e-4;
/// The V-cycles of a full search. Each gains a fraction of what the last did, so more would only take time on a graph
/// without structure.
pub(in crate::analysis::cluster) const FULL_SEARCH: Range<u64> = 0..4;
/// The most work of one round of moves, in passes over all edges. A graph with communities needs two or three. One without
/// would take dozens, for gains that mean nothing, and a hub could be visited again after every move.
const MAX_PASSES: usize = 10;

/// Whether moves may leave a cluster empty.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::analysis::cluster) enum ClusterCount {
    Fixed,
    MayFall,
}

/// A partition whose modularity at this `resolution` is no lower than that of the `labels`, from the V-cycles with
/// these numbers. Each number forms other groups.
pub(in crate::analysis::cluster) fn improve(
    network: &Network,
    mut labels: Vec<usize>,
    resolution: f64,
    count: ClusterCount,
    cycles: Range<u64>,
    resources: &Resources,
) -> Result<Vec<usize>> {
    let mut modularity = network.score(&labels).modularity(resolution);
    for cycle in cycles {
        let search = Search { resolution, count, first_node: hash::mix(cycle) as usize, resources };
        labels = search.v_cycle(network, labels)?;
        let before = modularity;
        modularity = network.score(&labels).modularity(resolution);
        if modularity - before < MIN_CYCLE_GAIN {
            break;
        }
    }
    Ok(labels)
}

struct Search<'a> {
    resolution: f64,
    count: ClusterCount,
    /// Where grouping starts. It differs between cycles, so that each tries other groups.
    first_node: usize,
    resources: &'a Resources,
}

impl Search<'_> {
    fn v_cycle(&self, network: &Network, labels: Vec<usize>) -> Result<Vec<usize>> {
        self.resources.check_cancelled()?;
        let labels = self.move_nodes(network, labels);
        let groups = network.group(&labels, self.first_node, &|node, group, weight| {
            self.gain(weight, network.volumes[node], group.volume)
        });
        if groups.count == network.node_count() {
            return Ok(labels);
        }
        let coarse_labels = self.v_cycle(&network.contract(&groups), groups.restrict(&labels))?;
        Ok(self.move_nodes(network, groups.prolong(&coarse_labels)))
    }

    /// Half of what a node of this `degree` adds by joining a cluster of this `volume`, with edges of this `weight` to it.
    fn gain(&self, weight: f64, degree: f64, volume: f64) -> f64 {
        weight - self.resolution * degree * volume
    }

    /// Visits every node, and after each move those neighbours that might now want to follow. The labels that it returns
    /// count from 0 without gaps.
    fn move_nodes(&self, network: &Network, mut labels: Vec<usize>) -> Vec<usize> {
        let n = network.node_count();
        let mut volumes = vec![0.0; n];
        let mut members = vec![0usize; n];
        for (node, &label) in labels.iter().enumerate() {
            volumes[label] += network.volumes[node];
            members[label] += 1;
        }
        let mut queue: VecDeque<usize> = (0..n).collect();
        let mut is_queued = vec![true; n];
        let mut ties = Ties::new(n);
        let mut work_left = MAX_PASSES * (n + 2 * network.edge_count());
        while work_left > 0
            && let Some(node) = queue.pop_front()
        {
            work_left = work_left.saturating_sub(1 + network.edges.row(node).len());
            is_queued[node] = false;
            let home = labels[node];
            if self.count == ClusterCount::Fixed && members[home] == 1 {
                continue;
            }
            ties.collect(network.edges.row(node), &labels);
            let degree = network.volumes[node];
            let Some(target) = self.better_cluster(degree, home, &ties, &volumes) else { continue };

            labels[node] = target;
            volumes[home] -= degree;
            volumes[target] += degree;
            members[home] -= 1;
            members[target] += 1;
            for (neighbor, _) in network.edges.row(node) {
                if labels[neighbor] != target && !is_queued[neighbor] {
                    is_queued[neighbor] = true;
                    queue.push_back(neighbor);
                }
            }
        }
        Groups::renumbered(labels).of_node
    }

    /// The neighbouring cluster to which a node adds the most, if that beats staying at `home`.
    fn better_cluster(&self, degree: f64, home: usize, ties: &Ties, volumes: &[f64]) -> Option<usize> {
        let mut best = None;
        let mut to_beat =
            self.gain(ties.to(home), degree, volumes[home] - degree) + MIN_RELATIVE_GAIN * degree;
        for (cluster, weight) in ties.iter() {
            let gain = self.gain(weight, degree, volumes[cluster]);
            if cluster != home && gain > to_beat {
                best = Some(cluster);
                to_beat = gain;
            }
        }
        best
    }
}
