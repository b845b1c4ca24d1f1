//! An order of the rows that makes the bandwidth small.
//!
//! 1. Order breadth first from a far end of the graph (Cuthill and McKee 1969).
//! 2. Refine in rounds: each row moves towards the middle of its outermost neighbours, the more the further away
//!    they are (after Lim, Rodrigues and Xiao 2004). The best order that was seen is kept.

use super::permutation::Permutation;
use crate::linalg::sparse::breadth_first::BreadthFirst;
use crate::linalg::sparse::pattern::Pattern;

/// Each search starts where the one before ended, and so finds a node further out. Two or three settle it.
const SEARCHES: usize = 3;
/// The rounds of refinement. All of them together cost little beside the O(n²·bandwidth) that the order saves on.
const ROUNDS: usize = 60;
/// How far a row moves in a round, as a share of the pull on it. It is well below 1 because its neighbours move too.
const DAMPING: f64 = 0.2;

/// An order, and the largest distance of an entry from the diagonal in it.
pub(crate) struct BandOrder {
    pub permutation: Permutation,
    pub bandwidth: usize,
}

/// How far a row's outermost neighbours lie before it and after it.
struct Extent {
    before: usize,
    after: usize,
}

/// The order with the smallest bandwidth that was found, for a symmetric pattern with at least one row.
pub(crate) fn narrowest_band(pattern: &Pattern) -> BandOrder {
    let mut nodes = cuthill_mckee(pattern, 0);
    for _ in 1..SEARCHES {
        nodes = cuthill_mckee(pattern, nodes[nodes.len() - 1] as usize);
    }
    let mut current = Permutation::new(nodes);
    let mut best = BandOrder { permutation: current.clone(), bandwidth: usize::MAX };
    for _ in 0..ROUNDS {
        let extents: Vec<Extent> = (0..pattern.height()).map(|i| extent(pattern, &current, i)).collect();
        let bandwidth = extents.iter().map(|extent| extent.after).max().unwrap_or(0);
        if bandwidth < best.bandwidth {
            best = BandOrder { permutation: current.clone(), bandwidth };
        }
        // No refinement brings a band of half the matrix down to where it pays.
        if 2 * bandwidth > pattern.height() {
            break;
        }
        current = refined(current, &extents, bandwidth);
    }
    best
}

/// All rows, breadth first from `start`, with a node's short neighbouring rows before its long ones.
pub(super) fn cuthill_mckee(pattern: &Pattern, start: usize) -> Vec<u32> {
    let mut search = BreadthFirst::new(pattern);
    for root in [start].into_iter().chain(0..pattern.height()) {
        search.discover(root);
        while let Some(visit) = search.visit_next() {
            visit.discovered.sort_by_key(|&node| pattern.row(node as usize).len());
        }
    }
    search.into_order()
}

fn extent(pattern: &Pattern, order: &Permutation, node: usize) -> Extent {
    let here = order.position(node);
    let mut extent = Extent { before: 0, after: 0 };
    for &neighbor in pattern.row(node) {
        let there = order.position(neighbor as usize);
        extent.before = extent.before.max(here.saturating_sub(there));
        extent.after = extent.after.max(there.saturating_sub(here));
    }
    extent
}

/// One round of refinement.
fn refined(order: Permutation, extents: &[Extent], bandwidth: usize) -> Permutation {
    // The pull grows with the cube of the distance, so that mostly the edges that set the bandwidth are shortened.
    let pull = |distance: usize| distance as f64 * (distance as f64 / bandwidth.max(1) as f64).powi(2);
    let target = |(node, extent): (usize, &Extent)| {
        order.position(node) as f64 + DAMPING * (pull(extent.after) - pull(extent.before))
    };
    let targets: Vec<f64> = extents.iter().enumerate().map(target).collect();
    let mut nodes = order.nodes;
    nodes.sort_by(|&a, &b| targets[a as usize].total_cmp(&targets[b as usize]));
    Permutation::new(nodes)
}
