//! Merges communities pair by pair, until each component is one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::analysis::network::Network;

/// Which pair is merged next.
#[derive(Clone, Copy)]
pub(in crate::analysis::cluster) enum Linkage {
    /// The community of the least volume joins the neighbour that leaves the highest modularity at this `resolution`. It
    /// evens out the volumes.
    Modularity { resolution: f64 },
    /// The two that are most densely tied, which keeps the narrowest necks for last. But first each community of fewer
    /// than `min_size` nodes joins a neighbour, so that outliers and dangling trees never use up a cluster.
    Density { min_size: usize },
}

/// One community joining another.
pub(in crate::analysis::cluster) struct Merge {
    pub(super) absorbed: usize,
    pub(super) into: usize,
    /// The volumes of the two.
    pub(super) absorbed_volume: f64,
    pub(super) into_volume: f64,
    /// The weight between them.
    pub(super) weight: f64,
}

impl Merge {
    /// The weight between the two, over what chance would put there.
    pub fn density(&self) -> f64 {
        self.weight / self.absorbed_volume / self.into_volume
    }

    /// The modularity that the merge costs.
    pub(super) fn loss(&self, resolution: f64) -> f64 {
        2.0 * (resolution * self.absorbed_volume * self.into_volume - self.weight)
    }
}

/// All merges in order, for a `network` with a node for each community.
pub(super) fn merges(network: &Network, linkage: Linkage) -> Vec<Merge> {
    let neighbors = network.edges.rows().map(Iterator::collect).collect();
    let mut merger = Merger {
        volumes: network.volumes.clone(),
        sizes: network.sizes.clone(),
        neighbors,
        merges: Vec::new(),
    };
    match linkage {
        Linkage::Modularity { resolution } => {
            merger.absorb_smallest(usize::MAX, &|merge| -merge.loss(resolution))
        }
        Linkage::Density { min_size } => {
            merger.absorb_smallest(min_size, &Merge::density);
            merger.join_densest();
        }
    }
    merger.merges
}

/// The communities that are left. One that has been absorbed has no neighbours.
///
/// The queues below hold numbers by their bits, which sort as the numbers do if they are not negative. An entry that is out
/// of date stays in its queue, and is passed over when it comes up.
struct Merger {
    volumes: Vec<f64>,
    sizes: Vec<usize>,
    neighbors: Vec<BTreeMap<usize, f64>>,
    merges: Vec<Merge>,
}

impl Merger {
    /// As long as there are communities below `min_size`, that of the least volume makes the merge with the highest `appeal`.
    fn absorb_smallest(&mut self, min_size: usize, appeal: &dyn Fn(&Merge) -> f64) {
        let entry = |community: usize, volume: f64| Reverse((volume.to_bits(), community));
        let mut smallest: BinaryHeap<_> =
            self.volumes.iter().enumerate().map(|(c, &volume)| entry(c, volume)).collect();
        while let Some(Reverse((volume_bits, community))) = smallest.pop() {
            if self.volumes[community].to_bits() != volume_bits || self.sizes[community] >= min_size {
                continue;
            }
            if let Some(merge) = self.offers(community).max_by(|a, b| appeal(a).total_cmp(&appeal(b))) {
                let into = merge.into;
                self.carry_out(merge);
                smallest.push(entry(into, self.volumes[into]));
            }
        }
    }

    fn join_densest(&mut self) {
        let entry = |merge: Merge| (merge.density().to_bits(), merge.absorbed, merge.into);
        let mut densest: BinaryHeap<_> =
            (0..self.volumes.len()).flat_map(|c| self.offers(c)).map(entry).collect();
        while let Some((density_bits, absorbed, into)) = densest.pop() {
            let Some(&weight) = self.neighbors[absorbed].get(&into) else { continue };
            let merge = self.offer(absorbed, into, weight);
            if merge.density().to_bits() == density_bits {
                self.carry_out(merge);
                densest.extend(self.offers(into).map(entry));
            }
        }
    }

    /// The merges of a `community` into each of its neighbours.
    fn offers(&self, community: usize) -> impl Iterator<Item = Merge> + '_ {
        self.neighbors[community].iter().map(move |(&into, &weight)| self.offer(community, into, weight))
    }

    fn offer(&self, absorbed: usize, into: usize, weight: f64) -> Merge {
        Merge {
            absorbed,
            into,
            absorbed_volume: self.volumes[absorbed],
            into_volume: self.volumes[into],
            weight,
        }
    }

    fn carry_out(&mut self, merge: Merge) {
        let Merge { absorbed, into, .. } = merge;
        self.volumes[into] += merge.absorbed_volume;
        self.sizes[into] += self.sizes[absorbed];
        for (other, weight) in std::mem::take(&mut self.neighbors[absorbed]) {
            self.neighbors[other].remove(&absorbed);
            if other != into {
                *self.neighbors[other].entry(into).or_default() += weight;
                *self.neighbors[into].entry(other).or_default() += weight;
            }
        }
        self.merges.push(merge);
    }
}
