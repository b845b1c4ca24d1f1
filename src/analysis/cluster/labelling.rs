//! From eigenvectors to a label for each node.

use std::ops::Range;

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::cuts::VolumesAround;
use super::kmeans::kmeans;
use crate::graph::{Graph, Nodes};
use crate::hash;

/// Two clusters, from the threshold on `vector` with the least normalized cut. The nodes below it get the label 1, and the others 0.
pub(super) fn by_sweep_cut(graph: &Graph, vector: &[f64]) -> Vec<usize> {
    let n = vector.len();
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by(|&a, &b| vector[a].total_cmp(&vector[b]));
    let mut rank = vec![0; n];
    for (place, &i) in order.iter().enumerate() {
        rank[i] = place;
    }

    // Running sums would take heavy edges out of the cut again, and leave their rounding in place of a light one. So all
    // sums here only add.
    let degrees = graph.degrees();
    let volumes = VolumesAround::new(&order.iter().map(|&i| degrees[i]).collect::<Vec<f64>>());
    let mut cuts = RangeSums::new(n);
    for i in 0..n {
        // An edge is cut once its lower end is below the threshold, and until its upper end is too.
        for (j, weight) in graph.neighbors(i).filter(|&(j, _)| rank[i] < rank[j]) {
            cuts.add(rank[i] + 1..rank[j] + 1, weight);
        }
    }
    let score = |size: usize| cuts.at(size) / volumes.before[size] + cuts.at(size) / volumes.from[size];
    let best_size =
        (1..n).map(|size| (score(size), size)).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1, |(_, size)| size);
    rank.into_iter().map(|place| usize::from(place < best_size)).collect()
}

/// Numbers to whose ranges a value can be added in O(log n), as a segment tree. Entry k covers entries 2k and 2k + 1, and
/// the second half of the entries are the leaves.
struct RangeSums(Vec<f64>);

impl RangeSums {
    fn new(length: usize) -> Self {
        Self(vec![0.0; 2 * length])
    }

    fn add(&mut self, range: Range<usize>, value: f64) {
        let first_leaf = self.0.len() / 2;
        let mut start = first_leaf + range.start;
        let mut end = first_leaf + range.end;
        while start < end {
            // An end that does not fill its parent takes the value itself.
            if start % 2 == 1 {
                self.0[start] += value;
            }
            if end % 2 == 1 {
                self.0[end - 1] += value;
            }
            start = start.div_ceil(2);
            end /= 2;
        }
    }

    fn at(&self, index: usize) -> f64 {
        let leaf = self.0.len() / 2 + index;
        std::iter::successors(Some(leaf), |&entry| (entry > 1).then_some(entry / 2))
            .map(|entry| self.0[entry])
            .sum()
    }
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
