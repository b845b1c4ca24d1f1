//! Twins: nodes that can be swapped without changing the graph.
//!
//! They have equal self-loops and the same weighted neighbours apart from each other. Swaps
//! compose, so twins fall into classes. Hashes of the rows find the candidates in O(edges), and the
//! weights themselves, compared exactly, decide.

use rayon::prelude::*;

use crate::graph::LaplacianMatrix;
use crate::hash;
use crate::linalg::Scalar;

/// The fewest rows that a thread hashes, so that a small graph stays on one thread.
const MIN_ROWS_PER_THREAD: usize = 4096;
/// 2⁶⁴ over the golden ratio, the usual multiplier for spreading consecutive numbers over all bits.
const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// For each node, the first node of its class of twins.
pub(super) fn leaders<T: Scalar>(laplacian: &LaplacianMatrix<T>) -> Vec<u32> {
    let n = laplacian.size();
    let row_hashes: Vec<u64> =
        (0..n).into_par_iter().with_min_len(MIN_ROWS_PER_THREAD).map(|i| row_hash(laplacian, i)).collect();
    let mut leaders: Vec<u32> = (0..n as u32).collect();
    join_nonadjacent_twins(laplacian, &row_hashes, &mut leaders);
    join_adjacent_twins(laplacian, &row_hashes, &mut leaders);
    leaders
}

/// Twins without an edge between them have equal rows, so sorting by hash brings them together.
fn join_nonadjacent_twins<T: Scalar>(
    laplacian: &LaplacianMatrix<T>,
    row_hashes: &[u64],
    leaders: &mut [u32],
) {
    // An isolated node is a component of its own, and twins must share a component.
    let connected = (0..leaders.len()).filter(|&i| laplacian.edges().row(i).len() > 0);
    let mut by_hash: Vec<(u64, usize)> = connected.map(|i| (row_hashes[i], i)).collect();
    by_hash.par_sort_unstable();
    for candidates in by_hash.chunk_by(|(a, _), (b, _)| a == b) {
        let (_, first) = candidates[0];
        for &(_, other) in &candidates[1..] {
            if are_twins(laplacian, first, other) {
                leaders[other] = first as u32;
            }
        }
    }
}

/// Twins with an edge between them have equal rows once that edge is taken out.
fn join_adjacent_twins<T: Scalar>(laplacian: &LaplacianMatrix<T>, row_hashes: &[u64], leaders: &mut [u32]) {
    for i in 0..leaders.len() {
        if leaders[i] as usize != i {
            continue;
        }
        for (j, weight) in laplacian.edges().row(i).filter(|&(j, _)| j > i) {
            let i_without_j = row_hashes[i].wrapping_sub(edge_hash(j, weight));
            let j_without_i = row_hashes[j].wrapping_sub(edge_hash(i, weight));
            if i_without_j == j_without_i && are_twins(laplacian, i, j) {
                leaders[j] = i as u32;
            }
        }
    }
}

/// The exact test. An edge between the two must be real, because swapping its ends conjugates it.
fn are_twins<T: Scalar>(laplacian: &LaplacianMatrix<T>, i: usize, j: usize) -> bool {
    let edges = laplacian.edges();
    let loops = laplacian.loops();
    let other_edges = |node: usize| edges.row(node).filter(move |&(k, _)| k != i && k != j);
    // Elsewhere than on a mesh, equal edges make equal masses.
    let have_equal_areas = !laplacian.is_of_mesh() || laplacian.mass()[i] == laplacian.mass()[j];
    have_equal_areas
        && loops[i] == loops[j]
        && edges.get(i, j).im() == 0.0
        && other_edges(i).eq(other_edges(j))
}

/// A hash of a node's self-loop and edges. It is a sum, so that an edge can be taken out again.
fn row_hash<T: Scalar>(laplacian: &LaplacianMatrix<T>, i: usize) -> u64 {
    let mut sum = weight_bits(T::from(laplacian.loops()[i]));
    for (j, weight) in laplacian.edges().row(i) {
        sum = sum.wrapping_add(edge_hash(j, weight));
    }
    sum
}

fn edge_hash<T: Scalar>(neighbor: usize, weight: T) -> u64 {
    hash::mix(weight_bits(weight) ^ (neighbor as u64).wrapping_mul(GOLDEN_RATIO))
}

/// A word that is the same for equal weights.
fn weight_bits<T: Scalar>(weight: T) -> u64 {
    // Adding 0.0 turns −0.0 into 0.0, which has other bits. The rotation keeps equal parts from cancelling.
    (weight.re() + 0.0).to_bits() ^ (weight.im() + 0.0).to_bits().rotate_left(31)
}
