//! The clusters of the highest modularity. No one method finds them on every graph, so several compete:
//!
//! | Start | Where it does best |
//! |---|---|
//! | Communities, merged by modularity | Networks with hubs and many small communities |
//! | Communities, merged by density | Clouds of points with outliers |
//! | Spectral clustering | Meshes and roads |
//! | Regularised spectral clustering | A few large communities in a sparse, noisy network |
//!
//! Each start is improved by moving nodes and groups, and the best result wins.

use rayon::prelude::*;

use super::eigengap::MAX_CLUSTERS;
use super::labelling::KMeans;
use super::multilevel::{ClusterCount, Communities, Linkage, Network, Score, improve};
use super::options::{ClusterOptions, RESOLUTION};
use super::partition::Partition;
use super::summary::sizes_in_words;
use super::{normalized_cut, regularized};
use crate::error::Result;
use crate::graph::{Graph, Laplacian};
use crate::linalg::sparse::order::Permutation;
use crate::note::{Note, rounded};
use crate::option::COUNT;

/// The starts of k-means. There are few, because moving nodes afterwards mends most of a poor one.
const RESTARTS: u64 = 2;
/// The regularised start is tried only if plain spectral clustering gets less than this share of the communities'
/// modularity. Otherwise it has not been led astray, and regularising has nothing to mend.
const SOUND_SHARE: f64 = 0.95;
/// Where the count is chosen, at least this many eigenvalues are computed, so that a plot shows what comes after.
const MIN_EIGENVALUES_SHOWN: usize = 13;
/// The search is repeated on a rewired graph only up to this many edges. Without communities it is slow to settle, and
/// on a larger graph it would take longer than all the rest.
const MAX_EDGES_TO_REWIRE: usize = 200_000;
const RUNNERS_UP: usize = 3;
/// Another partition is pointed out if it cuts this many times less weight, and has no cluster below this share of the mean
/// size. Both are judgements, which leave out the dangling trees of any real network.
const FAR_CLEANER: f64 = 4.0;
const MIN_SHARE_OF_MEAN_SIZE: f64 = 0.2;

/// Divides an undirected graph without strays.
pub(super) fn partition(
    graph: &Graph,
    component_count: usize,
    options: &ClusterOptions,
    notes: &mut Vec<Note>,
) -> Result<Partition> {
    let contest = Contest::new(graph, options);
    let communities = contest.communities(&contest.network, options.count.unwrap_or(component_count))?;
    let count = options.count.unwrap_or(communities.count().min(MAX_CLUSTERS));

    let (outcome, chance_modularity) =
        rayon::join(|| contest.run(&communities, count), || contest.by_chance(count));
    let Outcome { winner, starts, eigenvalues } = outcome?;
    if options.count.is_none() {
        notes.push(contest.note_on_count(&communities, count, component_count));
    } else {
        notes.extend(contest.warn_of_cleaner_cut(&winner, &starts, count));
    }
    let labels = contest.order.positions.iter().map(|&position| winner[position as usize]).collect();
    Ok(Partition { labels, eigenvalues, chance_modularity: chance_modularity? })
}

/// The number of communities in an undirected graph without strays, up to the most that are ever chosen.
pub(super) fn natural_count(
    graph: &Graph,
    component_count: usize,
    options: &ClusterOptions,
) -> Result<usize> {
    let contest = Contest::new(graph, options);
    Ok(contest.communities(&contest.network, component_count)?.count().min(MAX_CLUSTERS))
}

/// A graph, and the same as a network. All labels here are in the network's `order`.
struct Contest<'a> {
    graph: &'a Graph,
    network: Network,
    order: Permutation,
    resolution: f64,
    options: &'a ClusterOptions,
}

struct Outcome {
    winner: Vec<usize>,
    /// The partitions that the search started from.
    starts: Vec<Vec<usize>>,
    eigenvalues: Vec<f64>,
}

impl<'a> Contest<'a> {
    fn new(graph: &'a Graph, options: &'a ClusterOptions) -> Self {
        let (network, order) = Network::of(graph, options.seed);
        Self { graph, network, order, resolution: options.resolution.unwrap_or(1.0), options }
    }

    fn communities(&self, network: &Network, at_least: usize) -> Result<Communities> {
        Communities::find(network, self.resolution, at_least, &self.options.resources)
    }

    fn merged(&self, communities: &Communities, linkage: Linkage, count: usize) -> Vec<usize> {
        communities.labels(&communities.merges(linkage, self.resolution), count)
    }

    fn improved(&self, network: &Network, labels: Vec<usize>) -> Result<Vec<usize>> {
        improve(network, labels, self.resolution, ClusterCount::Fixed, &self.options.resources)
    }

    fn modularity(&self, labels: &[usize]) -> f64 {
        self.network.score(labels).modularity(self.resolution)
    }

    /// Labels of the graph's nodes, in the network's order.
    fn reordered(&self, labels: &[usize]) -> Vec<usize> {
        self.order.nodes.iter().map(|&node| labels[node as usize]).collect()
    }

    fn run(&self, communities: &Communities, count: usize) -> Result<Outcome> {
        let mut starts = vec![self.merged(communities, Linkage::Modularity, count)];
        if communities.count() > count {
            starts.push(self.merged(communities, Linkage::Density, count));
        }

        let pairs = if self.options.count.is_some() { count } else { MIN_EIGENVALUES_SHOWN.max(count + 1) };
        let spectrum =
            normalized_cut::lowest_pairs(self.graph, pairs.min(self.graph.node_count()), self.options)?;
        let spectral = self.reordered(&normalized_cut::labels(
            self.graph,
            &spectrum,
            count,
            self.options.seed,
            RESTARTS,
        ));
        let eigenvalues = spectrum.eigenvalues().to_vec();
        drop(spectrum);
        // With as many clusters as communities, a start from few eigenvectors has nothing to add.
        if self.options.count.is_some() && self.is_astray(&spectral, &starts[0]) {
            starts.push(self.regularized_start(count)?);
        }
        starts.push(spectral);

        let results: Vec<Vec<usize>> = starts
            .par_iter()
            .map(|start| self.improved(&self.network, start.clone()))
            .collect::<Result<_>>()?;
        let scored = results.into_iter().map(|labels| (self.modularity(&labels), labels));
        let winner = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, labels)| labels).unwrap_or_default();
        Ok(Outcome { winner, starts, eigenvalues })
    }

    /// Whether the `spectral` partition falls well short of the `merged` communities, by plain modularity.
    fn is_astray(&self, spectral: &[usize], merged: &[usize]) -> bool {
        self.network.score(spectral).modularity(1.0)
            < SOUND_SHARE * self.network.score(merged).modularity(1.0)
    }

    fn regularized_start(&self, count: usize) -> Result<Vec<usize>> {
        let laplacian = self.graph.laplacian(Laplacian::Normalized);
        let points = regularized::directions(
            regularized::eigenvectors(&laplacian, count, &self.options.resources)?.as_ref(),
        );
        let kmeans = KMeans { count, weights: laplacian.mass(), seed: self.options.seed, restarts: RESTARTS };
        let labels = kmeans
            .best(self.graph.nodes(), points.as_ref(), &|labels| -self.modularity(&self.reordered(labels)));
        Ok(self.reordered(&labels))
    }

    /// The baseline: the modularity of `count` clusters in a graph with the same degrees and no communities.
    fn by_chance(&self, count: usize) -> Result<Option<f64>> {
        if self.network.edge_count() > MAX_EDGES_TO_REWIRE || self.options.resolution.is_some() {
            return Ok(None);
        }
        let rewired = self.network.rewired(self.options.seed);
        // Rewiring may break pieces off, and merging cannot join those. They are dealt out among the clusters.
        let merged = self.merged(&self.communities(&rewired, count)?, Linkage::Modularity, count);
        let labels = self.improved(&rewired, merged.iter().map(|label| label % count).collect())?;
        Ok(Some(rewired.score(&labels).modularity(1.0)))
    }

    /// Says which count was chosen, and names the runners-up: the smaller counts that are the most distinct, because
    /// the merge that would end them crosses a far thinner neck than the merge that made them.
    fn note_on_count(&self, communities: &Communities, count: usize, component_count: usize) -> Note {
        let merges = communities.merges(Linkage::Density, self.resolution);
        let mut distinct: Vec<(usize, f64)> = Vec::new();
        for (made, pair) in merges.windows(2).enumerate() {
            let remaining = communities.count() - made - 1;
            if remaining < count {
                distinct.push((remaining, pair[0].density / pair[1].density));
            }
        }
        if (2..count).contains(&component_count) {
            distinct.push((component_count, f64::INFINITY));
        }
        distinct.sort_by(|a, b| b.1.total_cmp(&a.1));

        let in_words = |&(count, _): &(usize, f64)| {
            let labels = self.merged(communities, Linkage::Modularity, count);
            let by_density = communities.labels(&merges, count);
            let modularity = self
                .network
                .score(&labels)
                .modularity(1.0)
                .max(self.network.score(&by_density).modularity(1.0));
            format!("{} (modularity at least {modularity:.3})", COUNT.set_to(count))
        };
        let runners_up: Vec<String> = distinct.iter().take(RUNNERS_UP).map(in_words).collect();
        let reason = if communities.count() > count {
            format!(
                "the most that is chosen unasked, though {} have a higher modularity",
                communities.count()
            )
        } else {
            "which has the highest modularity".into()
        };
        let others = if runners_up.is_empty() {
            String::new()
        } else {
            format!("; the runners-up are {}", runners_up.join(", "))
        };
        Note::remark(format!("chose {}, {reason}{others}", COUNT.set_to(count)))
    }

    /// Modularity likes even volumes, and may cut through a large cluster sooner than leave it beside a small one. This
    /// says so where one of the `starts` shows it, with a resolution at which that start would win.
    fn warn_of_cleaner_cut(&self, winner: &[usize], starts: &[Vec<usize>], count: usize) -> Option<Note> {
        let best = self.network.score(winner);
        let is_cleaner =
            |score: Score| FAR_CLEANER * score.cut < best.cut && score.by_chance > best.by_chance;
        let (cleaner, sizes) = starts.iter().find_map(|labels| {
            let mut sizes = vec![0; count];
            for &label in labels {
                sizes[label] += 1;
            }
            sizes.sort_unstable_by(|a: &usize, b| b.cmp(a));
            let is_sizeable =
                sizes[count - 1] as f64 >= MIN_SHARE_OF_MEAN_SIZE * labels.len() as f64 / count as f64;
            let score = self.network.score(labels);
            (is_sizeable && is_cleaner(score)).then_some((score, sizes))
        })?;
        let break_even = (best.cut - cleaner.cut) / (cleaner.by_chance - best.by_chance);
        Some(Note::warning(format!(
            "clusters of {} nodes would cut {:.2}% of the weight, and these cut {:.2}%; modularity prefers even sizes, and {} \
             prefers the cleaner cut",
            sizes_in_words(&sizes),
            100.0 * cleaner.cut,
            100.0 * best.cut,
            RESOLUTION.set_to(rounded(break_even / 2.0))
        )))
    }
}
