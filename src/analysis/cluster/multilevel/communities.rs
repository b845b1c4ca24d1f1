//! A network's natural communities, and the fewer clusters that they merge into.

use super::merging::{Linkage, Merge, merges};
use super::modularity::{ClusterCount, FULL_SEARCH, improve};
use crate::analysis::network::{Groups, Network};
use crate::error::Result;
use crate::resources::Resources;

/// Where there are too few communities, the resolution is doubled, at most this often. Then each node starts alone.
const MAX_DOUBLINGS: usize = 12;

/// The partition of the highest modularity that was found, with any number of clusters.
pub(in crate::analysis::cluster) struct Communities {
    groups: Groups,
    /// A node for each community.
    network: Network,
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
        for merge in self.merges(Linkage::Modularity { resolution }) {
            allowance -= merge.loss(resolution);
            if merge.absorbed_volume > largest_splinter || allowance < 0.0 {
                break;
            }
            count -= 1;
        }
        count
    }

    /// All merges in order, until each component is one community.
    pub fn merges(&self, linkage: Linkage) -> Vec<Merge> {
        merges(&self.network, linkage)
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
