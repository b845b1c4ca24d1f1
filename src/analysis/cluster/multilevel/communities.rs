//! A network's natural communities, and how they merge into fewer.
//!
//! Merging always takes the community of the least volume and joins it to a neighbour. So outliers and dangling trees are
//! taken in first, and never use up a cluster.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::modularity::{ClusterCount, FULL_SEARCH, improve};
use super::network::{Groups, Network};
use crate::error::Result;
use crate::resources::Resources;

/// Where there are too few communities, the resolution is doubled, at most this often. Then each node starts alone.
const MAX_DOUBLINGS: usize = 12;

/// How a community chooses the neighbour that it joins.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::analysis::cluster) enum Linkage {
    /// The one that leaves the highest modularity. It evens out the clusters' volumes.
    Modularity,
    /// The one that it is most densely tied to. It keeps the narrowest necks for last.
    Density,
}

/// The partition of the highest modularity that was found, with any number of clusters.
pub(in crate::analysis::cluster) struct Communities {
    groups: Groups,
    /// A node for each community.
    network: Network,
}

/// One community joining another.
pub(in crate::analysis::cluster) struct Merge {
    absorbed: usize,
    into: usize,
    /// The weight between the two, over what chance would put there.
    pub density: f64,
    /// The volume of the community that is absorbed.
    volume: f64,
    /// The modularity that the merge costs.
    loss: f64,
}

impl Communities {
    /// The communities at this `resolution`, or at a higher one if that is what it takes to have `at_least` so many.
    pub fn find(
        network: &Network,
        mut resolution: f64,
        at_least: usize,
        resources: &Resources,
    ) -> Result<Self> {
        let alone: Vec<usize> = (0..network.node_count()).collect();
        let mut groups = Groups::renumbered(alone.clone());
        for _ in 0..=MAX_DOUBLINGS {
            let found = Groups::renumbered(improve(
                network,
                alone.clone(),
                resolution,
                ClusterCount::MayFall,
                FULL_SEARCH,
                resources,
            )?);
            if found.count >= at_least {
                groups = found;
                break;
            }
            resolution *= 2.0;
        }
        Ok(Self { network: network.contract(&groups), groups })
    }

    pub fn count(&self) -> usize {
        self.groups.count
    }

    /// The number of communities without the splinters: those that are tiny beside a typical one, and that all together
    /// add next to nothing to the modularity.
    pub fn count_without_splinters(&self, resolution: f64) -> usize {
        /// Both shares are judgements. Communities of equal size are never splinters, however many there are.
        const SHARE_OF_TYPICAL_VOLUME: f64 = 0.1;
        const SHARE_OF_MODULARITY: f64 = 0.01;

        let score = self.network.score(&Vec::from_iter(0..self.count()));
        // The sum of the squared volumes is the mean volume of the community that an edge's end lies in.
        let largest_splinter = SHARE_OF_TYPICAL_VOLUME * score.by_chance;
        let mut allowance = SHARE_OF_MODULARITY * score.modularity(resolution);
        let mut count = self.count();
        for merge in self.merges(Linkage::Modularity, resolution) {
            allowance -= merge.loss;
            if merge.volume > largest_splinter || allowance < 0.0 {
                break;
            }
            count -= 1;
        }
        count
    }

    /// All merges in order, until each component is one community.
    pub fn merges(&self, linkage: Linkage, resolution: f64) -> Vec<Merge> {
        let mut volumes = self.network.volumes.clone();
        let mut neighbors: Vec<BTreeMap<usize, f64>> =
            self.network.edges.rows().map(Iterator::collect).collect();
        // The bits of numbers that are not negative sort as the numbers do.
        let entry = |community: usize, volume: f64| Reverse((volume.to_bits(), community));
        let mut smallest: BinaryHeap<_> = (0..volumes.len()).map(|c| entry(c, volumes[c])).collect();
        let mut merges = Vec::new();
        while let Some(Reverse((volume_bits, absorbed))) = smallest.pop() {
            let volume = volumes[absorbed];
            let has_grown_since = volume.to_bits() != volume_bits;
            let appeal = |other: usize, weight: f64| match linkage {
                Linkage::Modularity => weight - resolution * volume * volumes[other],
                Linkage::Density => weight / volumes[other],
            };
            let offers = neighbors[absorbed].iter().map(|(&other, &weight)| (other, weight));
            let best = offers.max_by(|a, b| appeal(a.0, a.1).total_cmp(&appeal(b.0, b.1)));
            let (Some((into, weight)), false) = (best, has_grown_since) else { continue };

            let loss = 2.0 * (resolution * volume * volumes[into] - weight);
            merges.push(Merge { absorbed, into, density: weight / volume / volumes[into], volume, loss });
            volumes[into] += volume;
            smallest.push(entry(into, volumes[into]));
            hand_over_edges(&mut neighbors, absorbed, into);
        }
        merges
    }

    /// Each node's cluster after as many of the `merges` as leave `count` clusters.
    pub fn labels(&self, merges: &[Merge], count: usize) -> Vec<usize> {
        let made = &merges[..self.count().saturating_sub(count).min(merges.len())];
        let mut final_community: Vec<usize> = (0..self.count()).collect();
        // Backwards, so that the community which takes another in has already learned where it ends up.
        for merge in made.iter().rev() {
            final_community[merge.absorbed] = final_community[merge.into];
        }
        Groups::renumbered(self.groups.prolong(&final_community)).of_node
    }
}

/// Moves the edges of the community `absorbed` to the one that it goes `into`.
fn hand_over_edges(neighbors: &mut [BTreeMap<usize, f64>], absorbed: usize, into: usize) {
    for (other, weight) in std::mem::take(&mut neighbors[absorbed]) {
        neighbors[other].remove(&absorbed);
        if other != into {
            *neighbors[other].entry(into).or_default() += weight;
            *neighbors[into].entry(other).or_default() += weight;
        }
    }
}
