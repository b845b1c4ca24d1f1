//! The weight between one node and each cluster near it.

/// A sparse accumulator: it is as long as there are clusters, and is cleared in the time that filling it took.
pub(in crate::analysis) struct Ties {
    weights: Vec<f64>,
    is_listed: Vec<bool>,
    clusters: Vec<usize>,
}

impl Ties {
    pub fn new(cluster_count: usize) -> Self {
        Self {
            weights: vec![0.0; cluster_count],
            is_listed: vec![false; cluster_count],
            clusters: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        for cluster in self.clusters.drain(..) {
            self.weights[cluster] = 0.0;
            self.is_listed[cluster] = false;
        }
    }

    #[inline]
    pub fn add(&mut self, cluster: usize, weight: f64) {
        if !self.is_listed[cluster] {
            self.is_listed[cluster] = true;
            self.clusters.push(cluster);
        }
        self.weights[cluster] += weight;
    }

    /// Starts afresh with a node's `edges`, each counted towards the cluster that `labels` give its other end.
    pub fn collect(&mut self, edges: impl Iterator<Item = (usize, f64)>, labels: &[usize]) {
        self.clear();
        for (neighbor, weight) in edges {
            self.add(labels[neighbor], weight);
        }
    }

    /// The weight to one cluster.
    pub fn to(&self, cluster: usize) -> f64 {
        self.weights[cluster]
    }

    /// Each cluster that has been added, with its weight.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        self.clusters.iter().map(|&cluster| (cluster, self.weights[cluster]))
    }
}
