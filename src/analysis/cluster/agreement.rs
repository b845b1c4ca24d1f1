//! How well two partitions of the same nodes agree, whatever their parts are called.

use std::collections::BTreeMap;

/// The agreement of clusters with known classes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agreement {
    /// The adjusted Rand index: 1 for the same partition, and about 0 by chance (Hubert and Arabie 1985).
    pub adjusted_rand: f64,
    /// The mutual information over the mean of the two entropies.
    pub mutual_information: f64,
    /// The nodes that are not of the class that is commonest in their cluster.
    pub misplaced: usize,
    /// The nodes that were compared.
    pub count: usize,
}

impl Agreement {
    /// From each node's cluster and class.
    pub fn of(pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut contingency = BTreeMap::new();
        for cluster_and_class in pairs {
            *contingency.entry(cluster_and_class).or_insert(0) += 1;
        }
        Self::of_table(&contingency)
    }

    /// From the contingency table, which counts the nodes of each (cluster, class).
    fn of_table(contingency: &BTreeMap<(usize, usize), usize>) -> Self {
        let mut cluster_sizes = BTreeMap::new();
        let mut class_sizes = BTreeMap::new();
        // For each cluster, how many of its nodes are of its commonest class.
        let mut majorities = BTreeMap::new();
        for (&(cluster, class), &size) in contingency {
            *cluster_sizes.entry(cluster).or_insert(0) += size;
            *class_sizes.entry(class).or_insert(0) += size;
            let majority = majorities.entry(cluster).or_insert(0);
            *majority = size.max(*majority);
        }
        let sizes = Sizes {
            total: contingency.values().sum(),
            cells: contingency.values().copied().collect(),
            clusters: cluster_sizes.into_values().collect(),
            classes: class_sizes.into_values().collect(),
        };
        Self {
            adjusted_rand: sizes.adjusted_rand_index(),
            mutual_information: sizes.normalized_mutual_information(),
            misplaced: sizes.total - majorities.values().sum::<usize>(),
            count: sizes.total,
        }
    }
}

/// The numbers of nodes in the nonempty cells of a contingency table, in its margins, and in all of it.
struct Sizes {
    cells: Vec<usize>,
    clusters: Vec<usize>,
    classes: Vec<usize>,
    total: usize,
}

impl Sizes {
    /// (index − expected) / (maximum − expected), where the index counts the pairs of nodes that share both a
    /// cluster and a class.
    fn adjusted_rand_index(&self) -> f64 {
        let pairs_among = |size: usize| size as f64 * (size as f64 - 1.0) / 2.0;
        let pairs_within = |sizes: &[usize]| sizes.iter().map(|&size| pairs_among(size)).sum::<f64>();
        let index = pairs_within(&self.cells);
        let in_clusters = pairs_within(&self.clusters);
        let in_classes = pairs_within(&self.classes);
        let expected = in_clusters * in_classes / pairs_among(self.total).max(1.0);
        let maximum = (in_clusters + in_classes) / 2.0;
        ratio_or_one(index - expected, maximum - expected)
    }

    /// (H(clusters) + H(classes) − H(both)) over the mean of H(clusters) and H(classes).
    fn normalized_mutual_information(&self) -> f64 {
        let entropy = |sizes: &[usize]| {
            let shares = sizes.iter().map(|&size| size as f64 / self.total as f64);
            shares.map(|p| -p * p.ln()).sum::<f64>()
        };
        let separate = entropy(&self.clusters) + entropy(&self.classes);
        let joint = entropy(&self.cells);
        ratio_or_one(separate - joint, separate / 2.0).max(0.0)
    }
}

/// Both scores divide by 0 only where the two partitions are trivial and equal, which is full agreement.
fn ratio_or_one(numerator: f64, denominator: f64) -> f64 {
    if denominator == 0.0 { 1.0 } else { numerator / denominator }
}
