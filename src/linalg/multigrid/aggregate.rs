//! Groups the nodes of a graph into aggregates.
//!
//! A node *follows* a neighbour if their edge is among its own heaviest. Its value then cannot differ much from that
//! neighbour's in a smooth signal, however light or heavy the rest of the graph is. So an aggregate is a root with its
//! followers, and never spans an edge that is weak for both ends.

use crate::linalg::pages::tabulate;
use crate::linalg::sparse::Csr;

/// The aggregate of a node that is in none.
pub(super) const LEFT_OUT: u32 = u32::MAX;
/// A node follows the edges that have this share of its heaviest weight.
const STRONG_SHARE: f64 = 0.5;
/// A node with this many times the mean number of neighbours is a hub, and gets to be a root first.
const HUB_OVER_MEAN: usize = 4;
/// A node whose excess is this many times its weights is all but solved by Jacobi's method, and needs no aggregate.
const DOMINANT_EXCESS: f64 = 4.0;

/// Each node's aggregate, and their number. They are numbered in the order of their first nodes, which keeps locality.
pub(super) fn aggregates(weights: &Csr<f64>, excess: &[f64]) -> (Vec<u32>, usize) {
    let n = weights.height();
    // Each node's heaviest edge, as its other end and its weight. A node that needs no aggregate has none.
    let heaviest: Vec<Option<(u32, f64)>> = tabulate(n, |i| {
        let (j, weight) = weights.row(i).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let total: f64 = weights.row(i).map(|(_, weight)| weight.abs()).sum();
        (weight > 0.0 && excess[i] < DOMINANT_EXCESS * total).then_some((j as u32, weight))
    });
    let mut roots = vec![LEFT_OUT; n];
    gather_followers(weights, &heaviest, &mut roots);
    attach_the_rest(&heaviest, &mut roots);

    let mut numbers = vec![LEFT_OUT; n];
    let mut count = 0;
    for root in roots.iter_mut().filter(|root| **root != LEFT_OUT) {
        if numbers[*root as usize] == LEFT_OUT {
            numbers[*root as usize] = count;
            count += 1;
        }
        *root = numbers[*root as usize];
    }
    (roots, count as usize)
}

/// Makes a root of each free node of whose followers most are still free.
fn gather_followers(weights: &Csr<f64>, heaviest: &[Option<(u32, f64)>], roots: &mut [u32]) {
    let n = weights.height();
    let hub_degree = HUB_OVER_MEAN * weights.pattern().columns().len() / n;
    let hubs = (0..n).filter(|&i| weights.pattern().span(i).len() > hub_degree);
    let is_strong =
        |&(j, weight): &(usize, f64)| heaviest[j].is_some_and(|(_, most)| weight >= STRONG_SHARE * most);
    let mut free = Vec::new();
    for i in hubs.chain(0..n) {
        if roots[i] != LEFT_OUT || heaviest[i].is_none() {
            continue;
        }
        free.clear();
        free.extend(weights.row(i).filter(is_strong).map(|(j, _)| j));
        let followers = free.len();
        free.retain(|&j| roots[j] == LEFT_OUT);
        if 2 * free.len() > followers {
            roots[i] = i as u32;
            for &j in &free {
                roots[j] = i as u32;
            }
        }
    }
}

/// Each node that is still free goes along heaviest edges, and joins the first aggregate that it meets. If its way ends or
/// closes before that, the way itself becomes one.
fn attach_the_rest(heaviest: &[Option<(u32, f64)>], roots: &mut [u32]) {
    let mut way = Vec::new();
    for start in 0..roots.len() {
        let mut node = start;
        while let (LEFT_OUT, Some((next, _))) = (roots[node], heaviest[node]) {
            roots[node] = start as u32;
            way.push(node);
            node = next as usize;
        }
        let root = if roots[node] == LEFT_OUT { start as u32 } else { roots[node] };
        for node in way.drain(..) {
            roots[node] = root;
        }
    }
}
