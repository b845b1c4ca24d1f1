//! The clusters of the highest modularity. No one method finds them on every graph, so several compete:
//!
//! | Start | What it is there for |
//! |---|---|
//! | Communities, merged by modularity | Networks with hubs and many small communities |
//! | Communities, merged by density | Clouds of points with outliers |
//! | Spectral clustering | Meshes and roads |
//! | Regularised spectral clustering | A few large communities in a sparse, noisy network |
//!
//! Each start is improved by moving nodes and groups, its clusters are made connected, and the best result wins.

use std::ops::{Range, RangeInclusive};

use rayon::prelude::*;

use super::eigengap::MAX_CLUSTERS;
use super::labelling::KMeans;
use super::multilevel::{ClusterCount, Communities, FULL_SEARCH, Linkage, connect_clusters, improve};
use super::options::{ClusterOptions, RESOLUTION};
use super::partition::Partition;
use super::{normalized_cut, regularized};
use crate::analysis::network::Network;
use crate::error::Result;
use crate::fourier::Spectrum;
use crate::graph::{Graph, Laplacian};
use crate::linalg::sparse::order::Permutation;
use crate::note::{Note, rounded};
use crate::option::COUNT;

/// The starts of k-means. There are few, because moving nodes afterwards mends most of a poor one.
const RESTARTS: u64 = 2;
/// Plain spectral clustering has gone astray if it gets less than this share of the merged communities' modularity. Its
/// regularised form then takes its place.
const SOUND_SHARE: f64 = 0.95;
/// That form costs a second decomposition. So beyond a few clusters it is tried only where the communities are faint:
/// where they get less than this share of 1 − 1/k, the most that k clusters can. Both are judgements.
const FEW_CLUSTERS: usize = 4;
const FAINT_SHARE: f64 = 0.7;
/// Where the count is chosen, at least this many eigenvalues are computed, so that a plot shows what comes after.
const MIN_EIGENVALUES_SHOWN: usize = 13;
/// The search is repeated on a rewired graph only for these numbers of edges. With fewer, one random graph says little
/// about the next. With more it would take longer than all the rest, since without communities it is slow to settle.
const EDGES_TO_REWIRE: RangeInclusive<usize> = 200..=200_000;
/// A modularity counts as better than chance from this many times the rewired graph's. The margin is for the longer
/// search that the real graph gets.
const CHANCE_MARGIN: f64 = 1.1;
/// Every start gets the V-cycles before this one, and only the best gets the rest.
const FIRST_CYCLE_OF_WINNER: u64 = 1;
/// The other counts that a note names.
const RUNNERS_UP: usize = 3;
/// At the narrowest necks, a cluster counts as more than a clump of outliers from this many nodes, and from one in this many
/// of the mean size. Both are judgements.
const MIN_NODES_AT_NECKS: usize = 12;
const MEAN_OVER_MIN_SIZE: usize = 20;
/// The partition at those necks is taken if its normalized cut is this many times lower than the winner's. Separate clouds
/// of points are mostly far beyond that, and the communities of real networks below.
const NEARLY_DISCONNECTED: f64 = 30.0;
/// From this factor on it is at least pointed out. A judgement.
const FAR_CLEANER: f64 = 8.0;

/// Divides an undirected graph without strays.
pub(super) fn partition(
    graph: &Graph,
    component_count: usize,
    options: &ClusterOptions,
    notes: &mut Vec<Note>,
) -> Result<Partition> {
    let contest = Contest::new(graph, options);
    let communities_of_graph =
        || contest.communities(&contest.network, options.count.unwrap_or(component_count));
    let lowest_pairs =
        |pairs: usize| normalized_cut::lowest_pairs(graph, pairs.min(graph.node_count()), options);
    let (communities, spectrum, count) = match options.count {
        Some(count) => {
            // The search for communities has one thread, and the eigensolver takes the others.
            let (communities, spectrum) = rayon::join(communities_of_graph, || lowest_pairs(count));
            (communities?, spectrum?, count)
        }
        None => {
            let communities = communities_of_graph()?;
            let count = contest.natural_count(&communities);
            (communities, lowest_pairs(MIN_EIGENVALUES_SHOWN.max(count + 1))?, count)
        }
    };

    let (winner, chance_modularity) =
        rayon::join(|| contest.run(&communities, &spectrum, count), || contest.by_chance(count));
    let mut winner = winner?;
    let mut chance_modularity = chance_modularity?;
    if options.count.is_none() {
        notes.push(contest.note_on_count(&communities, count, component_count));
    } else if options.resolution.is_none() {
        let at_necks = contest.at_necks(&communities, count);
        if contest.prefers_necks(&winner, &at_necks, notes) {
            winner = at_necks;
            // An uneven cut has a low modularity however real it is, so chance is no measure for it.
            chance_modularity = None;
        }
    }
    notes.extend(contest.warn_of_chance(&winner, chance_modularity));
    let labels = contest.order.positions.iter().map(|&position| winner[position as usize]).collect();
    Ok(Partition { labels, eigenvalues: spectrum.eigenvalues().to_vec(), chance_modularity })
}

/// The number of communities in an undirected graph without strays, up to the most that are ever chosen.
pub(super) fn natural_count(
    graph: &Graph,
    component_count: usize,
    options: &ClusterOptions,
) -> Result<usize> {
    let contest = Contest::new(graph, options);
    Ok(contest.natural_count(&contest.communities(&contest.network, component_count)?))
}

/// A graph, and the same as a network. All labels here are in the network's `order`.
struct Contest<'a> {
    graph: &'a Graph,
    network: Network,
    order: Permutation,
    resolution: f64,
    options: &'a ClusterOptions,
}

impl<'a> Contest<'a> {
    fn new(graph: &'a Graph, options: &'a ClusterOptions) -> Self {
        let (network, order) = Network::of(graph, options.seed);
        Self { graph, network, order, resolution: options.resolution.unwrap_or(1.0), options }
    }

    fn communities(&self, network: &Network, at_least: usize) -> Result<Communities> {
        Communities::find(network, self.resolution, at_least, &self.options.resources)
    }

    /// The `communities`, merged to `count` clusters of even volume.
    fn merged(&self, communities: &Communities, count: usize) -> Vec<usize> {
        communities.labels(&communities.merges(Linkage::Modularity { resolution: self.resolution }), count)
    }

    /// The `communities`, merged to `count` clusters with the narrowest necks between them.
    fn at_necks(&self, communities: &Communities, count: usize) -> Vec<usize> {
        communities.labels(&communities.merges(self.by_density(count)), count)
    }

    /// Merging by density, on the way to `count` clusters.
    fn by_density(&self, count: usize) -> Linkage {
        let mean_size = self.network.node_count() / count;
        Linkage::Density {
            min_size: (mean_size / MEAN_OVER_MIN_SIZE).max(MIN_NODES_AT_NECKS).min(mean_size / 2),
        }
    }

    fn improved(&self, network: &Network, labels: Vec<usize>, cycles: Range<u64>) -> Result<Vec<usize>> {
        let resources = &self.options.resources;
        Ok(connect_clusters(
            network,
            &improve(network, labels, self.resolution, ClusterCount::Fixed, cycles, resources)?,
        ))
    }

    fn modularity(&self, labels: &[usize]) -> f64 {
        self.network.score(labels).modularity(self.resolution)
    }

    /// Labels of the graph's nodes, in the network's order.
    fn reordered(&self, labels: &[usize]) -> Vec<usize> {
        self.order.nodes.iter().map(|&node| labels[node as usize]).collect()
    }

    fn natural_count(&self, communities: &Communities) -> usize {
        communities.count_without_splinters(self.resolution).min(MAX_CLUSTERS)
    }

    /// Every start gets one V-cycle, and the best of them the rest of a full search.
    fn run(&self, communities: &Communities, spectrum: &Spectrum, count: usize) -> Result<Vec<usize>> {
        let mut starts = vec![self.merged(communities, count)];
        if communities.count() > count {
            starts.push(self.at_necks(communities, count));
        }
        let spectral =
            self.reordered(&normalized_cut::labels(self.graph, spectrum, count, self.options.seed, RESTARTS));
        let of_communities = self.network.score(&starts[0]).modularity(1.0);
        let is_sound = self.network.score(&spectral).modularity(1.0) >= SOUND_SHARE * of_communities;
        let is_faint = of_communities < FAINT_SHARE * (1.0 - 1.0 / count as f64);
        if !is_sound && (count <= FEW_CLUSTERS || is_faint) {
            starts.push(self.regularized_start(count)?);
        }
        if is_sound {
            starts.push(spectral);
        }

        let first_cycle = |start: &Vec<usize>| {
            self.improved(&self.network, start.clone(), FULL_SEARCH.start..FIRST_CYCLE_OF_WINNER)
        };
        let results: Vec<Vec<usize>> = starts.par_iter().map(first_cycle).collect::<Result<_>>()?;
        let scored = results.into_iter().map(|labels| (self.modularity(&labels), labels));
        let best = scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, labels)| labels).unwrap_or_default();
        self.improved(&self.network, best, FIRST_CYCLE_OF_WINNER..FULL_SEARCH.end)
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
        if !EDGES_TO_REWIRE.contains(&self.network.edge_count()) || self.options.resolution.is_some() {
            return Ok(None);
        }
        let rewired = self.network.rewired(self.options.seed);
        // Rewiring may break small pieces off. They use up no cluster, and are dealt out among them.
        let communities = self.communities(&rewired, count)?;
        let merges = communities.merges(Linkage::Modularity { resolution: self.resolution });
        let loose_pieces = communities.count() - merges.len() - 1;
        let merged = rewired.by_falling_volume(communities.labels(&merges, count + loose_pieces));
        let labels =
            self.improved(&rewired, merged.iter().map(|label| label % count).collect(), FULL_SEARCH)?;
        Ok(Some(rewired.score(&labels).modularity(1.0)))
    }

    fn warn_of_chance(&self, labels: &[usize], chance: Option<f64>) -> Option<Note> {
        let modularity = self.network.score(labels).modularity(1.0);
        let chance = chance.filter(|&chance| chance > 0.0 && modularity < CHANCE_MARGIN * chance)?;
        Some(Note::warning(format!(
            "the clusters may mean nothing: their modularity is {modularity:.3}, and the same edges rewired at random \
             reach {chance:.3}"
        )))
    }

    /// Says which count was chosen, and names the runners-up: the smaller counts that are the most distinct, because
    /// the merge that would end them crosses a far thinner neck than the merge that made them.
    fn note_on_count(&self, communities: &Communities, count: usize, component_count: usize) -> Note {
        let merges = communities.merges(self.by_density(count));
        let mut distinct: Vec<(usize, f64)> = Vec::new();
        for (made, pair) in merges.windows(2).enumerate() {
            let remaining = communities.count() - made - 1;
            if remaining < count {
                distinct.push((remaining, pair[0].density() / pair[1].density()));
            }
        }
        if (2..count).contains(&component_count) {
            distinct.push((component_count, f64::INFINITY));
        }
        distinct.sort_by(|a, b| b.1.total_cmp(&a.1));

        let in_words = |&(count, _): &(usize, f64)| {
            let labels = self.merged(communities, count);
            let at_necks = communities.labels(&merges, count);
            let modularity = self
                .network
                .score(&labels)
                .modularity(1.0)
                .max(self.network.score(&at_necks).modularity(1.0));
            format!("{} (modularity at least {modularity:.3})", COUNT.set_to(count))
        };
        let runners_up: Vec<String> = distinct.iter().take(RUNNERS_UP).map(in_words).collect();
        let reason = if communities.count_without_splinters(self.resolution) > count {
            "the most that is chosen unasked"
        } else if communities.count() > count {
            "within 1% of the highest modularity"
        } else {
            "which has the highest modularity"
        };
        let condition = if self.options.resolution.is_some() { " at this resolution" } else { "" };
        let others = if runners_up.is_empty() {
            String::new()
        } else {
            format!("; the runners-up are {}", runners_up.join(", "))
        };
        Note::remark(format!("chose {}, {reason}{condition}{others}", COUNT.set_to(count)))
    }

    /// Modularity likes even volumes, and would sooner cut through a large cluster than leave it beside a small one. So a
    /// graph that nearly falls apart `at_necks` is cut there, as one that does is cut between its components.
    fn prefers_necks(&self, winner: &[usize], at_necks: &[usize], notes: &mut Vec<Note>) -> bool {
        let even = self.network.score(winner);
        let uneven = self.network.score(at_necks);
        if NEARLY_DISCONNECTED * uneven.normalized_cut < even.normalized_cut {
            notes.push(Note::remark(format!(
                "the graph nearly falls apart into these clusters, so they were preferred to more even ones with a \
                 modularity of {:.3}, which {} gives",
                even.modularity(1.0),
                RESOLUTION.set_to(1)
            )));
            return true;
        }
        if FAR_CLEANER * uneven.normalized_cut < even.normalized_cut
            && uneven.cut < even.cut
            && uneven.by_chance > even.by_chance
        {
            // The resolution at which the two have the same modularity. At half of it the cleaner cut wins clearly.
            let break_even = (even.cut - uneven.cut) / (uneven.by_chance - even.by_chance);
            notes.push(Note::warning(format!(
                "clusters of less even size would cut {:.2}% of the weight, and these cut {:.2}%; {} prefers the cleaner cut",
                100.0 * uneven.cut,
                100.0 * even.cut,
                RESOLUTION.set_to(rounded(break_even / 2.0))
            )));
        }
        false
    }
}
