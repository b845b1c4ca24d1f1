//! From eigenvectors to a label for each node.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::kmeans::kmeans;
use crate::graph::{Graph, Nodes};
use crate::hash;

/// Two clusters, from the threshold on `vector` with the least normalized cut. The nodes below it get the label 1, and the others 0.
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

/// How to run k-means on a row of coordinates for each node.
pub(super) struct KMeans<'a> {
    pub count: usize,
    /// Each node's weight.
    pub weights: &'a [f64],
    pub seed: u64,
    /// How often it is started afresh, since it only finds a local minimum.
    pub restarts: u64,
}

impl KMeans<'_> {
    /// The labels of the run with the least `cost`, or of the first such run.
    pub fn best(
        &self,
        nodes: &Nodes,
        coordinates: MatRef<'_, f64>,
        cost: &(dyn Fn(&[usize]) -> f64 + Sync),
    ) -> Vec<usize> {
        let (n, dimensions) = coordinates.shape();
        // The points go in an order that their names set, so the random draws do not depend on the order of the nodes.
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by_cached_key(|&i| hash::text(nodes.name(i)));
        let points = Mat::from_fn(n, dimensions, |point, j| coordinates[(order[point], j)]);
        let point_weights: Vec<f64> = order.iter().map(|&i| self.weights[i]).collect();

        let run = |restart: u64| {
            let point_labels =
                kmeans(points.as_ref(), &point_weights, self.count, hash::pair(self.seed, restart));
            let mut labels = vec![0; n];
            for (&i, label) in order.iter().zip(point_labels) {
                labels[i] = label;
            }
            Candidate { restart, cost: cost(&labels), labels }
        };
        let runs = (0..self.restarts).into_par_iter().map(run);
        let best = runs.min_by(|a, b| a.cost.total_cmp(&b.cost).then(a.restart.cmp(&b.restart)));
        best.map(|candidate| candidate.labels).unwrap_or_default()
    }
}

/// One run of k-means, and how good its result is.
struct Candidate {
    restart: u64,
    cost: f64,
    labels: Vec<usize>,
}
