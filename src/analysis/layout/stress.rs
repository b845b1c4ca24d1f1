//! Draws a connected graph by lowering the stress Σ (‖xᵢ − xⱼ‖ − dᵢⱼ)² / dᵢⱼ², where dᵢⱼ counts the hops from i to j.
//!
//! 1. Choose a few pivots that are far apart, and count the hops from each.
//! 2. Classical scaling on those hops gives a start (Brandes and Pich 2007).
//! 3. Stress majorization refines it. Of all pairs it keeps the edges, and lets each pivot stand for the nodes
//!    near it (Ortmann, Klimenta and Brandes 2016).
//!
//! The limits below are judgements, which trade the quality of the picture against time.

use faer::{Mat, Side};
use rayon::prelude::*;

use super::Point;
use crate::graph::Graph;
use crate::hash;
use crate::linalg::product;
use crate::linalg::sparse::BreadthFirst;

/// There are as many pivots as keep the table of hops to about this many entries, within the next two limits.
const HOP_TABLE_ENTRIES: usize = 4_000_000;
const MIN_PIVOTS: usize = 16;
const MAX_PIVOTS: usize = 200;
/// About how many terms of the stress all rounds may sum, which bounds the time.
const MAX_TERMS: usize = 400_000_000;
/// The most rounds of majorization. A graph below `TINY_GRAPH` nodes settles sooner.
const MAX_ROUNDS: usize = 300;
const MAX_ROUNDS_IF_TINY: usize = 100;
const TINY_GRAPH: usize = 20;
/// All nodes move at once, so full steps could oscillate. A node's new place is this blend of its old place and
/// its best place.
const OLD_PLACE_WEIGHT: f64 = 0.2;
const BEST_PLACE_WEIGHT: f64 = 0.8;
/// The noise in the start, in hops. It parts the nodes that have the same hops to all pivots.
const JITTER: f64 = 0.2;
/// Added to a squared distance, so that two nodes on one spot cause no division by 0.
const MIN_SQUARED_DISTANCE: f64 = 1e-18;
/// The least size of the projected points that is divided by, for the same reason.
const MIN_EXTENT: f64 = 1e-300;
/// The fewest nodes that are worth handing to another thread.
const MIN_NODES_PER_TASK: usize = 256;

/// A node that stands for those around it.
struct Pivot {
    node: usize,
    /// The hops from it to each node.
    hops: Vec<f32>,
    /// The number of nodes that have it as their nearest pivot.
    region_size: f32,
}

/// A place for each node of a connected, undirected graph of three or more, in units of about one hop.
pub(super) fn draw(graph: &Graph) -> Vec<Point> {
    let n = graph.node_count();
    let pivots = choose_pivots(graph, (HOP_TABLE_ENTRIES / n).clamp(MIN_PIVOTS, MAX_PIVOTS).min(n));
    let mut points = classical_scaling(&pivots);

    let terms_per_round = n * pivots.len() + 2 * graph.edge_count();
    let max_rounds = if n < TINY_GRAPH { MAX_ROUNDS_IF_TINY } else { MAX_ROUNDS };
    for _ in 0..max_rounds.min(MAX_TERMS / terms_per_round) {
        points = majorize(graph, &pivots, &points);
    }
    points
}

/// Whether hops in a connected graph are much like distances in a plane, so that this method draws it true to shape.
pub(super) fn is_long_and_flat(graph: &Graph) -> bool {
    /// Below this diameter, hops are too coarse to be distances.
    const MIN_DIAMETER: f32 = 12.0;
    /// A lattice has up to one node for each square hop of its diameter. Trees and power grids have more than a plane holds.
    const MAX_NODES_PER_SQUARE_HOP: f32 = 1.5;
    /// The share of classical scaling's squared singular values that the leading two must have.
    const MIN_SHARE_IN_PLANE: f64 = 0.85;

    if graph.node_count() < MIN_PIVOTS {
        return false;
    }
    let pivots = choose_pivots(graph, MIN_PIVOTS);
    let diameter = diameter(&pivots);
    if diameter < MIN_DIAMETER || graph.node_count() as f32 > MAX_NODES_PER_SQUARE_HOP * diameter.powi(2) {
        return false;
    }
    let centred = doubly_centred_squared_hops(&pivots);
    let gram = product::<f64>(centred.transpose(), centred.as_ref());
    let Ok(squares) = gram.self_adjoint_eigenvalues(Side::Lower) else { return false };
    let share_in_plane = squares.iter().rev().take(2).sum::<f64>() / squares.iter().sum::<f64>();
    share_in_plane >= MIN_SHARE_IN_PLANE
}

/// The most hops from any of the `pivots`.
fn diameter(pivots: &[Pivot]) -> f32 {
    pivots.iter().flat_map(|pivot| &pivot.hops).copied().fold(0.0, f32::max)
}

/// Takes as each pivot the node that is furthest from the pivots before it. A hash breaks ties.
fn choose_pivots(graph: &Graph, count: usize) -> Vec<Pivot> {
    let n = graph.node_count();
    let mut pivots = Vec::with_capacity(count);
    let mut nearest_pivot = vec![0; n];
    let mut hops_to_nearest = vec![f32::MAX; n];
    for p in 0..count {
        let node = (0..n).max_by_key(|&i| (hops_to_nearest[i] as u32, hash::mix(i as u64))).unwrap_or(0);
        let hops = hops_from(graph, node);
        for i in 0..n {
            if hops[i] < hops_to_nearest[i] {
                hops_to_nearest[i] = hops[i];
                nearest_pivot[i] = p;
            }
        }
        pivots.push(Pivot { node, hops, region_size: 0.0 });
    }
    for p in nearest_pivot {
        pivots[p].region_size += 1.0;
    }
    pivots
}

/// The hops from `start` to each node, by breadth-first search, or −1 where there is no path.
fn hops_from(graph: &Graph, start: usize) -> Vec<f32> {
    let mut hops = vec![-1.0; graph.node_count()];
    hops[start] = 0.0;
    let mut search = BreadthFirst::new(graph.links().pattern());
    search.discover(start);
    while let Some(visit) = search.visit_next() {
        for &neighbor in visit.discovered.iter() {
            hops[neighbor as usize] = hops[visit.node] + 1.0;
        }
    }
    hops
}

/// Projects the doubly centred squared hops on their two leading singular vectors.
fn classical_scaling(pivots: &[Pivot]) -> Vec<Point> {
    let centred = doubly_centred_squared_hops(pivots);
    let n = centred.nrows();
    let gram = product::<f64>(centred.transpose(), centred.as_ref());
    // Eigenvalues ascend, so the leading direction is the last column.
    let plane = match gram.self_adjoint_eigen(Side::Lower) {
        Ok(eigen) => product::<f64>(centred.as_ref(), eigen.U().subcols(pivots.len() - 2, 2)),
        Err(_) => Mat::zeros(n, 2),
    };
    // The drawing should be about as wide as the graph's diameter.
    let scale = f64::from(diameter(pivots)) / 2.0 / plane.norm_max().max(MIN_EXTENT);
    let coordinate =
        |i: usize, column: usize| scale * plane[(i, column)] + JITTER * hash::noise(0, i, column);
    (0..n).map(|i| Point { x: coordinate(i, 1), y: coordinate(i, 0) }).collect()
}

/// The squared hops, with a row per node and a column per pivot, shifted so that every row and column has mean 0.
fn doubly_centred_squared_hops(pivots: &[Pivot]) -> Mat<f64> {
    let n = pivots[0].hops.len();
    let count = pivots.len();
    let squared = |i: usize, p: usize| f64::from(pivots[p].hops[i]).powi(2);
    let row_mean = |i: usize| (0..count).map(|p| squared(i, p)).sum::<f64>() / count as f64;
    let row_means: Vec<f64> = (0..n).map(row_mean).collect();
    let column_mean = |p: usize| (0..n).map(|i| squared(i, p) - row_means[i]).sum::<f64>() / n as f64;
    let column_means: Vec<f64> = (0..count).map(column_mean).collect();
    Mat::from_fn(n, count, |i, p| squared(i, p) - row_means[i] - column_means[p])
}

/// One round of stress majorization: each node moves towards its best place, given the present places of the others.
fn majorize(graph: &Graph, pivots: &[Pivot], points: &[Point]) -> Vec<Point> {
    let pivot_points: Vec<Point> = pivots.iter().map(|pivot| points[pivot.node]).collect();
    let new_place = |i: usize| {
        let here = points[i];
        let mut best = BestPlace::default();
        for (j, _) in graph.neighbors(i) {
            best.add_term(here, points[j], 1.0, 1.0);
        }
        for (pivot, &pivot_point) in pivots.iter().zip(&pivot_points) {
            // A pivot within one hop is the node itself or a neighbour, which has been counted.
            if pivot.hops[i] > 1.0 {
                best.add_term(here, pivot_point, f64::from(pivot.hops[i]), f64::from(pivot.region_size));
            }
        }
        Point {
            x: OLD_PLACE_WEIGHT * here.x + BEST_PLACE_WEIGHT * best.x_sum / best.weight_sum,
            y: OLD_PLACE_WEIGHT * here.y + BEST_PLACE_WEIGHT * best.y_sum / best.weight_sum,
        }
    };
    (0..points.len()).into_par_iter().with_min_len(MIN_NODES_PER_TASK).map(new_place).collect()
}

/// A node's best place, as the weighted mean of the places that its terms of the stress call for.
#[derive(Default)]
struct BestPlace {
    x_sum: f64,
    y_sum: f64,
    weight_sum: f64,
}

impl BestPlace {
    /// Adds the term of `multiplicity` nodes at `other`. They call for the place that lies `hops` away from them,
    /// in the direction of `here`.
    #[inline(always)]
    fn add_term(&mut self, here: Point, other: Point, hops: f64, multiplicity: f64) {
        let dx = here.x - other.x;
        let dy = here.y - other.y;
        let stretch = hops / (dx * dx + dy * dy + MIN_SQUARED_DISTANCE).sqrt();
        let weight = multiplicity / (hops * hops);
        self.x_sum += weight * (other.x + stretch * dx);
        self.y_sum += weight * (other.y + stretch * dy);
        self.weight_sum += weight;
    }
}
