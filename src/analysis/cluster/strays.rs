//! Stray components: those too small to deserve one of the k clusters.

use crate::error::counted;
use crate::note::Note;

/// A component is a stray if a typical cluster has more than this many times its nodes. A judgement.
const STRAY_RATIO: usize = 4;
/// Pairs and triples are strays even in a small graph, if the largest component is over twice their size.
const TINY_COMPONENT: usize = 3;
/// The number of clusters that is assumed in telling strays, where it has yet to be chosen. A judgement.
const ASSUMED_COUNT: usize = 5;

/// Where the strays begin among the `components`, which come by falling size.
pub(super) fn first_stray(components: &[Vec<usize>], cluster_count: Option<usize>) -> usize {
    let largest = components[0].len();
    let cluster_count = cluster_count.unwrap_or(ASSUMED_COUNT).max(1);
    let is_stray = |size: usize| {
        // A typical cluster has largest / cluster_count nodes.
        let far_below_typical = size.saturating_mul(cluster_count).saturating_mul(STRAY_RATIO) < largest;
        let tiny = size <= TINY_COMPONENT && 2 * size < largest;
        far_below_typical || tiny
    };
    components.partition_point(|nodes| !is_stray(nodes.len()))
}

pub(super) fn note_on_strays(strays: &[Vec<usize>], first_label: usize) -> Note {
    let components = counted(strays.len(), "stray component");
    let nodes = counted(strays.iter().map(Vec::len).sum(), "node");
    Note::remark(format!("{components} of {nodes} in all got labels of their own, from {first_label} on"))
}
