//! The order of elimination.
//!
//! A leaf is eliminated without any fill, and a node with two neighbours only joins them. So trees go first, and then
//! chains. The *core* that is left, in which each chain is one edge, is ordered by approximate minimum degree (Amestoy,
//! Davis and Duff 1996). Of a road network it is about a fifth.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::amd;

use super::survey::Survey;

/// The survey's rows in the order of their elimination, or `None` if the core is too large to be ordered.
pub(super) fn for_elimination(survey: &Survey) -> Option<Vec<u32>> {
    let nodes = 0..survey.degrees.len() as u32;
    let degree = |i: u32| survey.degrees[i as usize];
    let mut order = survey.tree_nodes.clone();
    order.extend(nodes.clone().filter(|&i| degree(i) == 2));

    let core: Vec<u32> = nodes.filter(|&i| degree(i) > 2).collect();
    let (offsets, neighbors) = core_pattern(survey, &core)?;
    order.extend(minimum_degree(&offsets, &neighbors)?.into_iter().map(|place| core[place as usize]));
    Some(order)
}

/// The compressed rows of the graph on the `core`, whose nodes are numbered by their places in that list.
fn core_pattern(survey: &Survey, core: &[u32]) -> Option<(Vec<u32>, Vec<u32>)> {
    let mut place_of = vec![0; survey.degrees.len()];
    for (place, &node) in core.iter().enumerate() {
        place_of[node as usize] = place as u32;
    }
    let mut offsets = vec![0];
    let mut neighbors = Vec::with_capacity(survey.pattern.pattern().columns().len());
    let mut row = Vec::new();
    for &node in core {
        let ends = neighbors_outside_trees(survey, node).map(|next| end_of_chain(survey, node, next));
        row.extend(ends.filter(|&end| end != node).map(|end| place_of[end as usize]));
        row.sort_unstable();
        row.dedup();
        neighbors.append(&mut row);
        // The ordering counts with signed 32-bit numbers.
        offsets.push(i32::try_from(neighbors.len()).ok()? as u32);
    }
    Some((offsets, neighbors))
}

fn neighbors_outside_trees(survey: &Survey, node: u32) -> impl Iterator<Item = u32> + '_ {
    let row = survey.pattern.pattern().row(node as usize);
    row.iter().copied().filter(move |&j| j != node && survey.degrees[j as usize] > 0)
}

/// The node of the core that one reaches by going on from `previous` through `node`.
fn end_of_chain(survey: &Survey, mut previous: u32, mut node: u32) -> u32 {
    while survey.degrees[node as usize] == 2 {
        let next = neighbors_outside_trees(survey, node).find(|&j| j != previous);
        previous = node;
        node = next.expect("a node in a chain has two neighbours");
    }
    node
}

fn minimum_degree(offsets: &[u32], neighbors: &[u32]) -> Option<Vec<u32>> {
    let n = offsets.len() - 1;
    let pattern = SymbolicSparseColMatRef::new_checked(n, n, offsets, None, neighbors);
    let mut scratch = MemBuffer::try_new(amd::order_scratch::<u32>(n, neighbors.len())).ok()?;
    let mut order = vec![0; n];
    let mut inverse = vec![0; n];
    amd::order(&mut order, &mut inverse, pattern, Default::default(), MemStack::new(&mut scratch)).ok()?;
    Some(order)
}
