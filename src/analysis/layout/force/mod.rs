//! Draws a connected graph by forces, on ever finer copies of it (Walshaw 2003; Hu 2005).
//!
//! 1. Turn the weights into pulls, and give each node a mass.
//! 2. Merge neighbours until the graph is small, and place that one by its lowest eigenvectors.
//! 3. On each level, `relax` the places under the forces, and hand them down to the next.
//! 4. `spread` the dense parts, so that every node has room.
//!
//! The numbers in these modules were chosen by eye and by the share of near dots that are in one cluster, on citation,
//! social and road networks.

mod relax;
mod repulsion;
mod spread;

use faer::{Mat, Side};

use self::relax::relax;
use self::spread::spread;
use super::Point;
use crate::analysis::network::{Group, Groups, Network};
use crate::graph::Graph;
use crate::hash;
use crate::linalg::Csr;

/// [x, y]. Single precision is plenty for a picture, and fills twice as many vector lanes.
type Vector = [f32; 2];

/// An edge pulls at most this many times harder, or softer, than the median one. Weights that span many decades would
/// otherwise crush one part of the picture and fling another away.
const MAX_PULL_RATIO: f64 = 50.0;
/// A graph of at most this many nodes is decomposed, and not merged further.
const MAX_NODES_TO_DECOMPOSE: usize = 60;
/// The noise that parts the nodes which start on one spot, as a share of the usual distance between near nodes.
const JITTER: f32 = 0.1;

/// A place for each node of a connected, undirected graph.
pub(super) fn draw(graph: &Graph) -> Vec<Point> {
    let (network, order) = Network::of(graph, 0);
    let mut places = place(&with_pulls_and_masses(network));
    spread(&mut places);
    let point = |[x, y]: Vector| Point { x: x.into(), y: y.into() };
    (0..graph.node_count()).map(|node| point(places[order.position(node)])).collect()
}

/// The `network` with each edge's pull as its weight, and each node's mass as its volume. The masses add up to 1.
///
/// A negative edge pulls least. A pull is divided by (dᵢdⱼ)^¼, or else the hubs would draw all communities into one knot.
fn with_pulls_and_masses(network: Network) -> Network {
    let n = network.node_count();
    let mut positive: Vec<f64> =
        network.edges.rows().flatten().map(|(_, weight)| weight).filter(|&weight| weight > 0.0).collect();
    let middle = positive.len() / 2;
    let median =
        if positive.is_empty() { 1.0 } else { *positive.select_nth_unstable_by(middle, f64::total_cmp).1 };
    let bounded =
        network.edges.map_values(|weight| (weight / median).clamp(1.0 / MAX_PULL_RATIO, MAX_PULL_RATIO));

    let degrees =
        |edges: &Csr<f64>| edges.rows().map(|row| row.map(|(_, weight)| weight).sum()).collect::<Vec<f64>>();
    let discounts: &Vec<f64> = &degrees(&bounded).iter().map(|degree| degree.sqrt().sqrt()).collect();
    let pulls = |i: usize| bounded.row(i).map(move |(j, weight)| (j, weight / (discounts[i] * discounts[j])));
    let edges = Csr::from_rows(n, (0..n).map(pulls));

    let masses: Vec<f64> = degrees(&edges).into_iter().map(f64::sqrt).collect();
    let total: f64 = masses.iter().sum();
    Network { edges, volumes: masses.iter().map(|mass| mass / total).collect(), sizes: network.sizes }
}

/// Places in which the forces on a `network` are about in balance.
fn place(network: &Network) -> Vec<Vector> {
    let n = network.node_count();
    if n == 1 {
        return vec![[0.0; 2]];
    }
    let mut places = if n <= MAX_NODES_TO_DECOMPOSE {
        eigenmap(network)
    } else {
        // Every node joins some group, so each level has at most half the nodes of the one before.
        let groups = network.group(&vec![0; n], 0, &|_, group: Group, pull| pull / group.volume);
        interpolated(network, &groups, &place(&network.contract(&groups)))
    };
    let jitter = JITTER / (n as f32).sqrt();
    for (i, place) in places.iter_mut().enumerate() {
        *place = [0, 1].map(|axis| place[axis] + jitter * hash::noise(0, i, axis) as f32);
    }
    relax(network, &mut places);
    places
}

/// Eigenvectors 1 and 2 of Lx = λMx, for the masses M. Of all drawings that are as wide, they have the shortest edges.
fn eigenmap(network: &Network) -> Vec<Vector> {
    let n = network.node_count();
    let roots: Vec<f64> = network.volumes.iter().map(|mass| mass.sqrt()).collect();
    let mut symmetric = Mat::<f64>::zeros(n, n);
    for i in 0..n {
        for (j, pull) in network.edges.row(i) {
            symmetric[(i, j)] = -pull / (roots[i] * roots[j]);
            symmetric[(i, i)] += pull / network.volumes[i];
        }
    }
    let Ok(eigen) = symmetric.self_adjoint_eigen(Side::Lower) else { return vec![[0.0; 2]; n] };
    let coordinate = |i: usize, index: usize| if index < n { eigen.U()[(i, index)] / roots[i] } else { 0.0 };
    (0..n).map(|i| [coordinate(i, 1) as f32, coordinate(i, 2) as f32]).collect()
}

/// Puts each node half-way between its own group and the weighted mean of its neighbours' groups.
fn interpolated(network: &Network, groups: &Groups, of_group: &[Vector]) -> Vec<Vector> {
    let coordinate = |i: usize, axis: usize| {
        let of_node = |node: usize| of_group[groups.of_node[node]][axis];
        let total_pull: f64 = network.edges.row(i).map(|(_, pull)| pull).sum();
        let mean: f32 = network.edges.row(i).map(|(j, pull)| (pull / total_pull) as f32 * of_node(j)).sum();
        of_node(i).midpoint(mean)
    };
    (0..network.node_count()).map(|i| [coordinate(i, 0), coordinate(i, 1)]).collect()
}

/// x² + y².
#[inline(always)]
fn squared_length([x, y]: Vector) -> f32 {
    x * x + y * y
}

/// `start` + `factor` · `way`.
#[inline(always)]
fn moved(start: Vector, factor: f32, way: Vector) -> Vector {
    [start[0] + factor * way[0], start[1] + factor * way[1]]
}

#[inline(always)]
fn scaled(factor: f32, [x, y]: Vector) -> Vector {
    [factor * x, factor * y]
}

/// The way from one place to another.
#[inline(always)]
fn between(from: Vector, to: Vector) -> Vector {
    [to[0] - from[0], to[1] - from[1]]
}
