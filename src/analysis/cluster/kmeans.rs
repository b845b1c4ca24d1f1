//! Lloyd's k-means on weighted points, started by greedy k-means++ (Arthur and Vassilvitskii 2007).

use faer::{Mat, MatRef};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::linalg::{product, vectorized};

/// The most rounds of Lloyd's iteration. A judgement, which only bounds the time of a run that does not settle.
const MAX_ROUNDS: usize = 100;
/// A run has settled once a round moves at most one point in this many. A judgement: on a large graph, the last
/// few points take many rounds and hardly change the cut.
const SETTLED_ONE_IN: usize = 2000;

/// The cluster of each point. Points are the rows of `coordinates`, and every cluster gets at least one.
pub(super) fn kmeans(coordinates: MatRef<'_, f64>, weights: &[f64], k: usize, seed: u64) -> Vec<usize> {
    let n = coordinates.nrows();
    let squared_norms = coordinates.row_iter().map(|point| point.squared_norm_l2()).collect();
    let points = Points { coordinates, weights, squared_norms };

    let mut centres = points.initial_centres(k, &mut ChaCha8Rng::seed_from_u64(seed));
    let mut assignment = Assignment { labels: vec![0; n], squared_distances: vec![f64::INFINITY; n] };
    for _ in 0..MAX_ROUNDS {
        let former_labels = assignment.labels.clone();
        assignment.choose_nearest(&points.squared_distances_to(&centres));
        assignment.fill_empty_clusters(k);
        let moved = assignment.labels.iter().zip(&former_labels).filter(|(new, old)| new != old).count();
        if moved <= n / SETTLED_ONE_IN {
            break;
        }
        points.move_to_means(&mut centres, &assignment.labels);
    }
    assignment.labels
}

/// The weighted points to be clustered.
struct Points<'a> {
    /// A row per point.
    coordinates: MatRef<'a, f64>,
    weights: &'a [f64],
    squared_norms: Vec<f64>,
}

impl Points<'_> {
    /// ‖x − c‖² = ‖x‖² + ‖c‖² − 2xᵀc, with a row for each point x and a column for each row c of `centres`.
    fn squared_distances_to(&self, centres: &Mat<f64>) -> Mat<f64> {
        let mut distances = product::<f64>(self.coordinates, centres.transpose());
        for (c, centre) in centres.row_iter().enumerate() {
            let centre_norm = centre.squared_norm_l2();
            let column = distances.col_as_slice_mut(c);
            vectorized(|| {
                for (entry, point_norm) in column.iter_mut().zip(&self.squared_norms) {
                    *entry = (point_norm + centre_norm - 2.0 * *entry).max(0.0);
                }
            });
        }
        distances
    }

    /// Greedy k-means++. Each centre is the best of a few candidate points, which are drawn in proportion to
    /// their weighted squared distance from the centres so far.
    fn initial_centres(&self, k: usize, random: &mut ChaCha8Rng) -> Mat<f64> {
        let (n, dimension) = self.coordinates.shape();
        // The customary number for the greedy variant, as in scikit-learn.
        let candidate_count = 2 + (k as f64).ln() as usize;
        let mut centres = Mat::zeros(k, dimension);
        // Each point's squared distance from its nearest centre so far.
        let mut nearest = vec![f64::INFINITY; n];
        for c in 0..k {
            let candidates = if c == 0 {
                draw(1, self.weights.to_vec(), random)
            } else {
                let odds = self.weights.iter().zip(&nearest).map(|(weight, distance)| weight * distance);
                draw(candidate_count, odds.collect(), random)
            };
            let rows = Mat::from_fn(candidates.len(), dimension, |t, j| self.coordinates[(candidates[t], j)]);
            let distances = self.squared_distances_to(&rows);
            let best = self.best_candidate(&distances, &nearest);
            for (nearest, &distance) in nearest.iter_mut().zip(distances.col_as_slice(best)) {
                *nearest = nearest.min(distance);
            }
            centres.row_mut(c).copy_from(rows.row(best));
        }
        centres
    }

    /// The column of `distances` whose candidate, as one more centre, leaves the least weighted sum of squares.
    fn best_candidate(&self, distances: &Mat<f64>, nearest: &[f64]) -> usize {
        let mut best = 0;
        let mut least_cost = f64::INFINITY;
        for candidate in 0..distances.ncols() {
            let mut cost = 0.0;
            for ((distance, &nearest), weight) in
                distances.col_as_slice(candidate).iter().zip(nearest).zip(self.weights)
            {
                cost += weight * distance.min(nearest);
            }
            if cost < least_cost {
                best = candidate;
                least_cost = cost;
            }
        }
        best
    }

    /// Moves each centre to the weighted mean of its cluster.
    fn move_to_means(&self, centres: &mut Mat<f64>, labels: &[usize]) {
        let mut cluster_weights = vec![0.0; centres.nrows()];
        for (&c, weight) in labels.iter().zip(self.weights) {
            cluster_weights[c] += weight;
        }
        for (j, coordinate) in self.coordinates.col_iter().enumerate() {
            let means = centres.col_as_slice_mut(j);
            means.fill(0.0);
            for ((x, &c), weight) in coordinate.iter().zip(labels).zip(self.weights) {
                means[c] += weight * x;
            }
            for (mean, cluster_weight) in means.iter_mut().zip(&cluster_weights) {
                *mean /= cluster_weight;
            }
        }
    }
}

/// Draws `count` indices with replacement, each with a probability in proportion to its `odds`.
fn draw(count: usize, odds: Vec<f64>, random: &mut ChaCha8Rng) -> Vec<usize> {
    let mut cumulative = odds;
    let mut total = 0.0;
    for entry in &mut cumulative {
        total += *entry;
        *entry = total;
    }
    let mut drawn = Vec::with_capacity(count);
    for _ in 0..count {
        let threshold = random.random::<f64>() * total;
        drawn.push(cumulative.partition_point(|&sum| sum <= threshold).min(cumulative.len() - 1));
    }
    drawn
}

/// Each point's cluster, and its squared distance from the nearest centre.
struct Assignment {
    labels: Vec<usize>,
    squared_distances: Vec<f64>,
}

impl Assignment {
    /// Gives each point to its nearest centre. `distances` has a column for each centre.
    fn choose_nearest(&mut self, distances: &Mat<f64>) {
        self.squared_distances.fill(f64::INFINITY);
        for c in 0..distances.ncols() {
            let points =
                self.squared_distances.iter_mut().zip(&mut self.labels).zip(distances.col_as_slice(c));
            vectorized(|| {
                for ((nearest, label), &distance) in points {
                    // Storing in both cases leaves no branch, so the loop can take vector instructions.
                    let is_closer = distance < *nearest;
                    *label = if is_closer { c } else { *label };
                    *nearest = if is_closer { distance } else { *nearest };
                }
            });
        }
    }

    /// Gives each empty cluster the point that lies furthest from its centre, among those not alone in a cluster.
    fn fill_empty_clusters(&mut self, k: usize) {
        let Self { labels, squared_distances } = self;
        let mut sizes = vec![0usize; k];
        for &c in labels.iter() {
            sizes[c] += 1;
        }
        while let Some(empty) = sizes.iter().position(|&size| size == 0) {
            let movable = (0..labels.len()).filter(|&i| sizes[labels[i]] > 1);
            let furthest = movable.max_by(|&a, &b| squared_distances[a].total_cmp(&squared_distances[b]));
            let Some(i) = furthest else { return };
            sizes[labels[i]] -= 1;
            labels[i] = empty;
            sizes[empty] = 1;
        }
    }
}
