//! A graph in the form that multilevel clustering and layout work on, and its coarser copies.

mod ties;

pub(super) use ties::Ties;

use crate::graph::Graph;
use crate::hash;
use crate::linalg::Csr;
use crate::linalg::sparse::order::Permutation;

/// An undirected graph whose nodes may stand for groups. Its weights are scaled so that the volumes add up to 1.
pub(super) struct Network {
    /// The edges between different nodes, in both directions.
    pub(super) edges: Csr<f64>,
    /// The sum of the degrees of the original nodes in each node.
    pub(super) volumes: Vec<f64>,
    /// The number of original nodes in each node.
    pub(super) sizes: Vec<usize>,
}

/// How good a partition is. The first two are the terms of its modularity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Score {
    /// The share of the weight that runs between clusters.
    pub cut: f64,
    /// The share that chance would put inside them: the sum of their squared volumes.
    pub by_chance: f64,
    /// The sum of each cluster's cut over its volume.
    pub normalized_cut: f64,
}

impl Score {
    /// Modularity at this resolution (Reichardt and Bornholdt 2006). At 1 it is Newman and Girvan's.
    pub fn modularity(self, resolution: f64) -> f64 {
        1.0 - self.cut - resolution * self.by_chance
    }
}

/// Groups of nodes, which are to become the nodes of a coarser network.
pub(super) struct Groups {
    /// Each node's group, from 0 to `count` − 1.
    pub of_node: Vec<usize>,
    pub count: usize,
}

/// What a group holds so far, when a node considers joining it.
#[derive(Clone, Copy)]
pub(super) struct Group {
    pub volume: f64,
    pub size: usize,
}

impl Network {
    /// An undirected `graph`, whose weights keep their signs, and the order that its nodes are put in. That order is drawn from
    /// the `seed` and the nodes' names, so no result depends on the order of a file's rows.
    pub fn of(graph: &Graph, seed: u64) -> (Self, Permutation) {
        let mut nodes: Vec<u32> = (0..graph.node_count() as u32).collect();
        nodes.sort_by_cached_key(|&node| hash::pair(seed, hash::text(graph.nodes().name(node as usize))));
        let order = Permutation::new(nodes);
        let degrees = graph.degrees();
        let total: f64 = order.nodes.iter().map(|&node| degrees[node as usize]).sum();
        let total = total.max(f64::MIN_POSITIVE);

        let mut edges = Csr::new(graph.node_count());
        let mut row = Vec::new();
        for &node in &order.nodes {
            row.extend(
                graph.neighbors(node as usize).map(|(other, weight)| (order.position(other), weight / total)),
            );
            row.sort_unstable_by_key(|&(position, _)| position);
            edges.push_row(row.drain(..));
        }
        let volumes = order.nodes.iter().map(|&node| degrees[node as usize] / total).collect();
        (Self { edges, volumes, sizes: vec![1; graph.node_count()] }, order)
    }

    pub fn node_count(&self) -> usize {
        self.volumes.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.pattern().columns().len() / 2
    }

    pub fn score(&self, labels: &[usize]) -> Score {
        let mut volumes = vec![0.0; labels.iter().max().map_or(0, |last| last + 1)];
        let mut cuts = volumes.clone();
        for (node, &label) in labels.iter().enumerate() {
            volumes[label] += self.volumes[node];
            let leaving = self.edges.row(node).filter(|&(neighbor, _)| labels[neighbor] != label);
            cuts[label] += leaving.map(|(_, weight)| weight).sum::<f64>();
        }
        Score {
            cut: cuts.iter().sum(),
            by_chance: volumes.iter().map(|volume| volume * volume).sum(),
            normalized_cut: cuts
                .iter()
                .zip(&volumes)
                .map(|(cut, volume)| cut / volume.max(f64::MIN_POSITIVE))
                .sum(),
        }
    }

    /// The same partition, with its clusters numbered by falling volume.
    pub fn by_falling_volume(&self, labels: Vec<usize>) -> Vec<usize> {
        let mut volumes = vec![0.0; labels.len()];
        for (&label, volume) in labels.iter().zip(&self.volumes) {
            volumes[label] += volume;
        }
        let mut clusters: Vec<u32> = (0..labels.len() as u32).collect();
        clusters.sort_by(|&a, &b| f64::total_cmp(&volumes[b as usize], &volumes[a as usize]));
        let order = Permutation::new(clusters);
        labels.into_iter().map(|label| order.position(label)).collect()
    }

    /// Groups nodes that have the same one of the `labels`.
    ///
    /// The nodes are visited once, from `first` on. One that is still alone joins the neighbouring group with the highest
    /// positive `appeal(node, group, weight between them)`. So every group is connected.
    pub(super) fn group(
        &self,
        labels: &[usize],
        first: usize,
        appeal: &dyn Fn(usize, Group, f64) -> f64,
    ) -> Groups {
        let n = self.node_count();
        let mut of_node: Vec<usize> = (0..n).collect();
        let mut groups: Vec<Group> =
            (0..n).map(|i| Group { volume: self.volumes[i], size: self.sizes[i] }).collect();
        let mut is_alone = vec![true; n];
        let mut ties = Ties::new(n);
        for node in (first % n..n).chain(0..first % n) {
            if !is_alone[node] {
                continue;
            }
            ties.collect(
                self.edges.row(node).filter(|&(neighbor, _)| labels[neighbor] == labels[node]),
                &of_node,
            );
            let offers = ties.iter().map(|(group, weight)| (group, appeal(node, groups[group], weight)));
            let best = offers.filter(|&(_, appeal)| appeal > 0.0).max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((group, _)) = best {
                of_node[node] = group;
                groups[group].volume += self.volumes[node];
                groups[group].size += self.sizes[node];
                is_alone[group] = false;
            }
        }
        Groups::renumbered(of_node)
    }

    /// The network with a node for each of the `groups`.
    pub(super) fn contract(&self, groups: &Groups) -> Self {
        let mut members: Vec<usize> = (0..self.node_count()).collect();
        members.sort_by_key(|&node| groups.of_node[node]);
        let mut coarse = Self { edges: Csr::new(groups.count), volumes: Vec::new(), sizes: Vec::new() };
        let mut ties = Ties::new(groups.count);
        for (group, members) in members.chunk_by(|&a, &b| groups.of_node[a] == groups.of_node[b]).enumerate()
        {
            ties.collect(members.iter().flat_map(|&node| self.edges.row(node)), &groups.of_node);
            coarse.edges.push_row(ties.iter().filter(|&(other, _)| other != group));
            coarse.volumes.push(members.iter().map(|&node| self.volumes[node]).sum());
            coarse.sizes.push(members.iter().map(|&node| self.sizes[node]).sum());
        }
        coarse
    }

    /// A network with the same edges' ends, paired at random: the configuration model. Each node keeps its number of
    /// edges, and the weights are dealt out anew.
    pub fn rewired(&self, seed: u64) -> Self {
        let n = self.node_count();
        let mut ends = self.edges.pattern().columns().to_vec();
        for i in (1..ends.len()).rev() {
            ends.swap(i, hash::pair(seed, i as u64) as usize % (i + 1));
        }
        let weights =
            (0..n).flat_map(|i| self.edges.row(i).filter(move |&(j, _)| i < j)).map(|(_, weight)| weight);
        let mut rows = vec![Vec::new(); n];
        let mut volumes = vec![0.0; n];
        for (pair, weight) in ends.chunks_exact(2).zip(weights).filter(|(pair, _)| pair[0] != pair[1]) {
            for (from, to) in [(pair[0] as usize, pair[1] as usize), (pair[1] as usize, pair[0] as usize)] {
                volumes[from] += weight;
                rows[from].push((to, weight));
            }
        }
        // Self-loops, old and new, are left out, so the volumes are scaled to add up to 1 again.
        let total = volumes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let edges = Csr::from_rows(n, rows).map_values(|weight| weight / total);
        Self {
            edges,
            volumes: volumes.iter().map(|volume| volume / total).collect(),
            sizes: self.sizes.clone(),
        }
    }
}

impl Groups {
    /// The groups of nodes with equal `labels`, which are below the number of nodes, numbered as they first appear.
    pub fn renumbered(mut labels: Vec<usize>) -> Self {
        let mut numbers = vec![None; labels.len()];
        let mut count = 0;
        for label in &mut labels {
            *label = *numbers[*label].get_or_insert_with(|| {
                count += 1;
                count - 1
            });
        }
        Self { of_node: labels, count }
    }

    /// Each group's label, from the nodes' `labels`, which agree within a group.
    pub fn restrict(&self, labels: &[usize]) -> Vec<usize> {
        let mut coarse = vec![0; self.count];
        for (&group, &label) in self.of_node.iter().zip(labels) {
            coarse[group] = label;
        }
        coarse
    }

    /// Each node's label, from the groups' `labels`.
    pub fn prolong(&self, labels: &[usize]) -> Vec<usize> {
        self.of_node.iter().map(|&group| labels[group]).collect()
    }
}
