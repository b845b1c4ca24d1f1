//! An order by community, for graphs that no order makes a band of.
//!
//! Communities are found by label propagation (Raghavan, Albert and Kumara 2007): labels start at a few random
//! nodes, and in each round every node takes the label that most of its neighbours have. They need only be good
//! enough to keep most edges within the cache, and must cost less than the passes that they speed up.

use rayon::prelude::*;

use crate::hash;
use crate::linalg::prefetch::prefetch_line;
use crate::linalg::sparse::pattern::Pattern;
use crate::linalg::zeroed;

/// A label is one byte, so that those of millions of nodes stay in the cache.
type Label = u8;
const LABELS: usize = 1 << Label::BITS;
/// It is 0, so that new labels start as this.
const UNLABELLED: Label = 0;

/// Graphs with communities have short paths, so labels have reached nearly every node after this many rounds.
const MAX_ROUNDS: usize = 10;
/// The rounds end early once no more than one node in this many is unlabelled or has changed.
const UNSETTLED_ONE_IN: usize = 20;
/// The neighbours that are asked, so that a hub costs no more than another node, and a count fits a byte.
const MAX_VOTERS: usize = 32;
/// More labels than the second-level cache holds are fetched a node ahead.
const MAX_CACHED_LABELS: usize = 1 << 21;
const NODES_PER_TASK: usize = 4096;

/// The nodes community by community, if the graph has some.
pub(super) fn by_community(pattern: &Pattern) -> Option<Vec<u32>> {
    let labels = propagate_labels(pattern);
    let mut members = vec![Vec::new(); LABELS];
    for (node, &label) in labels.iter().enumerate() {
        members[usize::from(label)].push(node as u32);
    }
    keeps_edges_local(pattern, &labels, &members).then(|| members.concat())
}

fn propagate_labels(pattern: &Pattern) -> Vec<Label> {
    let n = pattern.height();
    let mut labels = zeroed::<Label>(n);
    for label in 1..=Label::MAX {
        labels[hash::mix(label.into()) as usize % n] = label;
    }
    let labels_overflow_cache = n > MAX_CACHED_LABELS;
    for _ in 0..MAX_ROUNDS {
        let mut next = zeroed::<Label>(n);
        next.par_chunks_mut(NODES_PER_TASK).enumerate().for_each(|(task, next)| {
            for (node, label) in (task * NODES_PER_TASK..).zip(next) {
                if labels_overflow_cache && node + 1 < n {
                    for &voter in pattern.row(node + 1).iter().take(MAX_VOTERS) {
                        prefetch_line(&labels[voter as usize]);
                    }
                }
                *label = majority(labels[node], pattern.row(node), &labels);
            }
        });
        let settled = labels.iter().zip(&next).filter(|&(old, new)| old == new && *new != UNLABELLED).count();
        labels = next;
        if n - settled < n / UNSETTLED_ONE_IN {
            break;
        }
    }
    labels
}

/// The commonest label among the `neighbors`. The node's `present` label counts as having one vote, and the larger
/// label wins a tie.
fn majority(present: Label, neighbors: &[u32], labels: &[Label]) -> Label {
    // With the votes in the high byte and the label in the low one, a maximum picks the winner without a branch.
    let ranked = |votes: u16, label: Label| votes << Label::BITS | u16::from(label);
    let mut votes = [0u16; LABELS];
    let mut best = ranked(u16::from(present != UNLABELLED), present);
    for &neighbor in neighbors.iter().take(MAX_VOTERS) {
        let label = labels[neighbor as usize];
        votes[usize::from(label)] += u16::from(label != UNLABELLED);
        best = best.max(ranked(votes[usize::from(label)], label));
    }
    best as Label
}

/// Whether, in a sample, more than a third of the edges stay within a community of under a third of the nodes. With
/// fewer such edges or larger communities, the cache would serve too few reads to pay for the reordering.
fn keeps_edges_local(pattern: &Pattern, labels: &[Label], members: &[Vec<u32>]) -> bool {
    const SAMPLED_NODES: usize = 1000;
    let n = pattern.height();
    let mut edges = 0;
    let mut local_edges = 0;
    for node in (0..n).step_by(1 + n / SAMPLED_NODES) {
        let label = labels[node];
        edges += pattern.row(node).len();
        if members[usize::from(label)].len() < n / 3 {
            local_edges += pattern.row(node).iter().filter(|&&other| labels[other as usize] == label).count();
        }
    }
    3 * local_edges > edges
}
