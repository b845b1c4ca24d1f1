//! From eigenvectors to a label for each node. Both ways keep the candidate with the least normalized cut.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::cuts::Cuts;
use super::kmeans::kmeans;
use crate::graph::Graph;
use crate::hash;

/// How often k-means is started afresh, since it only finds a local minimum. Ten is the convention.
const RESTARTS: u64 = 10;

/// Two clusters, from the best threshold on `vector`. The nodes below it get the label 1, and the others 0.
pub(super) fn by_sweep_cut(graph: &Graph, vector: &[f64]) -> Vec<usize> {
    let n = vector.len();
    let degrees = graph.degrees();
    let total_volume: f64 = degrees.iter().sum();
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by(|&a, &b| vector[a].total_cmp(&vector[b]));

    // Move the nodes to cluster 1 one by one, and keep track of its cut and its volume.
    let mut labels = vec![0; n];
    let mut cut = 0.0;
    let mut volume = 0.0;
    let mut best_score = f64::INFINITY;
    let mut best_size = 1;
    for size in 1..n {
        let i = order[size - 1];
        labels[i] = 1;
        // Its edges into the cluster leave the cut, and its other edges join the cut.
        let changes = graph.neighbors(i).map(|(j, weight)| if labels[j] == 1 { -weight } else { weight });
        cut += changes.sum::<f64>();
        volume += degrees[i];
        let score = cut / volume + cut / (total_volume - volume);
        if score < best_score {
            best_score = score;
            best_size = size;
        }
    }
    for &i in &order[best_size..] {
        labels[i] = 0;
    }
    labels
}

/// One run of k-means, and how good its result is.
struct Candidate {
    restart: u64,
    normalized_cut: f64,
    labels: Vec<usize>,
}

/// As many clusters as `vectors` has columns, from k-means on its rows, which have these `weights`.
pub(super) fn by_kmeans(graph: &Graph, vectors: MatRef<'_, f64>, weights: &[f64], seed: u64) -> Vec<usize> {
    let (n, k) = vectors.shape();
    // The points go in an order that their names set, so the random draws do not depend on the order of the nodes.
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by_cached_key(|&i| hash::text(graph.nodes().name(i)));
    let points = Mat::from_fn(n, k, |point, j| vectors[(order[point], j)]);
    let point_weights: Vec<f64> = order.iter().map(|&i| weights[i]).collect();

    let run = |restart: u64| {
        let point_labels = kmeans(points.as_ref(), &point_weights, k, hash::pair(seed, restart));
        let mut labels = vec![0; n];
        for (&i, label) in order.iter().zip(point_labels) {
            labels[i] = label;
        }
        Candidate { restart, normalized_cut: Cuts::of(graph, &labels).normalized_cut(), labels }
    };
    let best = (0..RESTARTS)
        .into_par_iter()
        .map(run)
        .min_by(|a, b| a.normalized_cut.total_cmp(&b.normalized_cut).then(a.restart.cmp(&b.restart)));
    best.map(|candidate| candidate.labels).unwrap_or_default()
}
