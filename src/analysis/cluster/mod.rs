//! Clustering: a label for each node, such that most edges stay within a cluster.
//!
//! 1. Set aside the stray components, which are too small to deserve one of the k clusters.
//! 2. Divide the rest by `modularity`, by the `normalized_cut`, or by the `flow` of directed edges. Balanced parts take
//!    all nodes, and come from `multilevel` partitioning.
//! 3. Number the clusters by falling size, score the partition, and warn if it looks useless.

mod agreement;
mod cuts;
mod eigengap;
mod flow;
mod kmeans;
mod labelling;
mod modularity;
mod multilevel;
mod normalized_cut;
mod options;
mod partition;
mod regularized;
mod strays;
mod summary;

use std::cmp::Reverse;

pub use agreement::Agreement;
use cuts::{Cuts, label_count};
use multilevel::balanced_parts;
use options::{BALANCE, OBJECTIVE};
pub use options::{ClusterOptions, Objective};
use partition::Partition;
pub use summary::{ClusterSummary, summarize_clusters};

use super::network::Network;
use crate::error::{Error, Result, counted};
use crate::graph::Graph;
use crate::note::Note;
use crate::option::{CHARGE, COUNT, UNWEIGHTED};

/// An answer is lopsided if its largest cluster has over this many times the mean size and over half of the nodes, or else
/// over nine tenths of them. A judgement.
const LOPSIDED_OVER_MEAN: f64 = 5.0;
/// The memory of moving nodes, by the graph's nodes and arcs: several partitions, and a few copies of the graph with their
/// coarser levels.
const BYTES_PER_NODE: f64 = 300.0;
const BYTES_PER_ARC: f64 = 60.0;

/// A partition of the nodes, and how good it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clusters {
    /// Each node's cluster, from 0 for the largest. Each stray component has a label from `count` on.
    pub labels: Vec<usize>,
    /// The number of clusters, besides stray components.
    pub count: usize,
    /// The lowest eigenvalues of the normalized Laplacian, without the stray components. There are none with `balance`
    /// or `charge`, or where the components are the clusters.
    pub eigenvalues: Vec<f64>,
    /// For each label, the weight that leaves it over the smaller of its volume and the rest's.
    pub conductances: Vec<f64>,
    /// The share of the weight inside clusters, less what chance would put there.
    pub modularity: f64,
    /// The sum of each cluster's cut over its volume.
    pub normalized_cut: f64,
    /// What was chosen, the clusters' sizes, and doubts about the answer.
    pub notes: Vec<Note>,
    /// The number of nodes with each label.
    pub sizes: Vec<usize>,
    /// The modularity that as many clusters reach if the edges are rewired at random, with each node keeping its number
    /// of them. It is measured for [`Objective::Modularity`] without a resolution, unless the graph is tiny or
    /// large, or nearly falls apart.
    pub chance_modularity: Option<f64>,
    /// The weight of the edges between clusters.
    pub cut: f64,
}

/// Splits a graph into `count` clusters of high modularity. Stray small components get labels of their own besides.
///
/// If more than `count` components are not strays, each becomes a cluster.
pub fn cluster(graph: &Graph, count: usize) -> Result<Clusters> {
    cluster_with(graph, &ClusterOptions { count: Some(count), ..ClusterOptions::default() })
}

/// Splits a graph as `options` say.
pub fn cluster_with(graph: &Graph, options: &ClusterOptions) -> Result<Clusters> {
    options.check()?;
    let graph = &graph.without_surface();
    if graph.is_signed() {
        return Err(Error::Invalid(format!(
            "some weights are negative, so a cut has no size; give {UNWEIGHTED}, or embed the nodes instead"
        )));
    }
    let mut notes = Vec::new();
    if graph.is_directed() && options.charge.is_none() {
        notes.push(Note::remark(format!(
            "the graph is directed, and its undirected version is used; {} groups by direction too",
            CHARGE.set_to(0.25)
        )));
    }
    let undirected = graph.to_undirected();
    if options.objective == Objective::Modularity || options.balance.is_some() {
        let bytes =
            BYTES_PER_NODE * graph.node_count() as f64 + BYTES_PER_ARC * undirected.links().nonzeros() as f64;
        options.resources.admit(bytes, "clustering", "take the largest component, or fewer edges")?;
    }
    let components = graph.components();
    let first_stray = match options.balance {
        Some(_) => components.len(),
        None => strays::first_stray(&components, options.count),
    };
    let (main_components, strays) = components.split_at(first_stray);
    let mut nodes = main_components.concat();
    nodes.sort_unstable();

    let divided = if options.charge.is_some() { graph } else { &undirected };
    let partition = divide(&divided.subgraph(&nodes), main_components.len(), options, &mut notes)?;
    let mut clusters = vec![Vec::new(); label_count(&partition.labels)];
    for (&node, &label) in nodes.iter().zip(&partition.labels) {
        clusters[label].push(node);
    }
    if !strays.is_empty() {
        notes.push(strays::note_on_strays(strays, clusters.len()));
    }
    let mut result = Clusters::scored(&undirected, clusters, strays, partition, notes);
    result.add_verdict(main_components.len(), options);
    Ok(result)
}

/// Divides a `graph` without strays, in the way that the `options` ask for.
fn divide(
    graph: &Graph,
    component_count: usize,
    options: &ClusterOptions,
    notes: &mut Vec<Note>,
) -> Result<Partition> {
    let n = graph.node_count();
    if let Some(count) = options.count.filter(|count| !(1..=n).contains(count)) {
        return Err(Error::Invalid(format!(
            "{n} nodes cannot make {count} clusters; choose a {COUNT} from 1 to {n}"
        )));
    }
    if let (Some(count), Some(balance)) = (options.count, options.balance) {
        return balanced(graph, count, balance, options, notes);
    }
    if options.count.is_some_and(|count| count < component_count) {
        notes.push(Note::warning(format!(
            "the graph has {component_count} components of some size, and each is a cluster"
        )));
    }
    let components_suffice = match options.count {
        Some(count) => count <= component_count,
        // They are as many as are ever chosen, or they average two nodes or fewer.
        None => component_count >= eigengap::MAX_CLUSTERS || n <= 2 * component_count,
    };
    if components_suffice {
        return Ok(by_component(graph));
    }
    match (options.charge, options.objective) {
        (Some(charge), _) => {
            let count = match options.count {
                Some(count) => count,
                None => count_without_direction(graph, component_count, options, notes)?,
            };
            flow::partition(graph, charge, count, options, notes)
        }
        (None, Objective::Modularity) => modularity::partition(graph, component_count, options, notes),
        (None, Objective::Cut) => normalized_cut::partition(graph, component_count, options, notes),
    }
}

fn by_component(graph: &Graph) -> Partition {
    let mut labels = vec![0; graph.node_count()];
    for (label, nodes) in graph.components().into_iter().enumerate() {
        for node in nodes {
            labels[node] = label;
        }
    }
    Partition::new(labels)
}

fn count_without_direction(
    graph: &Graph,
    component_count: usize,
    options: &ClusterOptions,
    notes: &mut Vec<Note>,
) -> Result<usize> {
    let count = modularity::natural_count(&graph.to_undirected(), component_count, options)?;
    notes.push(Note::warning(format!(
        "chose {} by modularity, which does not see direction; for groups that differ only in their flow, give {COUNT}",
        COUNT.set_to(count)
    )));
    Ok(count)
}

/// `count` parts with at most 1 + `balance` times the mean size.
fn balanced(
    graph: &Graph,
    count: usize,
    balance: f64,
    options: &ClusterOptions,
    notes: &mut Vec<Note>,
) -> Result<Partition> {
    /// Keeps a limit such as 1.15 × 100, which rounds to just below 115, from losing a node.
    const ROUNDING_ALLOWANCE: f64 = 1e-9;

    let n = graph.node_count();
    let allowed = ((1.0 + balance) * n as f64 / count as f64 + ROUNDING_ALLOWANCE) as usize;
    let unavoidable = n.div_ceil(count);
    if allowed < unavoidable {
        notes.push(Note::warning(format!(
            "{} allows {allowed} nodes in a part, but {n} nodes in {count} parts need {unavoidable} in some",
            BALANCE.set_to(balance)
        )));
    }
    let (network, order) = Network::of(graph, options.seed);
    let parts = balanced_parts(&network, count, allowed.clamp(unavoidable, n), &options.resources)?;
    Ok(Partition::new((0..n).map(|node| parts[order.position(node)]).collect()))
}

/// Each node's part, of `count` parts with little weight of the symmetric `edges` between them. A node stands for as many
/// as its size says.
#[cfg(feature = "python")]
pub(crate) fn divide_weighted_nodes(
    edges: &crate::linalg::Csr<f64>,
    sizes: Vec<usize>,
    count: usize,
    resources: &crate::resources::Resources,
) -> Result<Vec<usize>> {
    /// How much larger than the mean a part may be, besides one node.
    const BALANCE: f64 = 0.02;

    let mean = sizes.iter().sum::<usize>() as f64 / count as f64;
    let capacity = ((1.0 + BALANCE) * mean) as usize + sizes.iter().copied().max().unwrap_or(0);
    let degrees: Vec<f64> = edges.rows().map(|row| row.map(|(_, weight)| weight).sum()).collect();
    let total = degrees.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let volumes = degrees.iter().map(|degree| degree / total).collect();
    balanced_parts(
        &Network { edges: edges.map_values(|weight| weight / total), volumes, sizes },
        count,
        capacity,
        resources,
    )
}

impl Clusters {
    /// Numbers the `clusters` and then the `strays`, and measures them on the undirected `graph`.
    fn scored(
        graph: &Graph,
        mut clusters: Vec<Vec<usize>>,
        strays: &[Vec<usize>],
        partition: Partition,
        notes: Vec<Note>,
    ) -> Self {
        // Among clusters of equal size, the one with the first name leads, so the order of the nodes does not matter.
        let first_name = |nodes: &[usize]| nodes.iter().map(|&i| graph.nodes().name(i)).min();
        clusters.sort_by_cached_key(|nodes| (Reverse(nodes.len()), first_name(nodes)));
        let mut labels = vec![0; graph.node_count()];
        for (label, nodes) in clusters.iter().chain(strays).enumerate() {
            for &i in nodes {
                labels[i] = label;
            }
        }
        let cuts = Cuts::of(graph, &labels);
        Self {
            labels,
            count: clusters.len(),
            eigenvalues: partition.eigenvalues,
            conductances: cuts.conductances(),
            modularity: cuts.modularity(),
            normalized_cut: cuts.normalized_cut(),
            notes,
            sizes: clusters.iter().chain(strays).map(Vec::len).collect(),
            chance_modularity: partition.chance_modularity,
            cut: cuts.weight_between(),
        }
    }

    /// Notes the sizes, and warns if one cluster holds nearly everything.
    fn add_verdict(&mut self, component_count: usize, options: &ClusterOptions) {
        let sizes = &self.sizes[..self.count];
        let clusters = counted(self.count, "cluster");
        self.notes.push(Note::remark(format!("{clusters} of {} nodes", summary::sizes_in_words(sizes))));
        if self.count == 1 && options.count.is_none() {
            self.notes.push(Note::warning(format!("no split raises the modularity; {COUNT} forces one")));
        }
        if self.count <= component_count || options.balance.is_some() {
            return;
        }
        let largest_share = sizes[0] as f64 / sizes.iter().sum::<usize>() as f64;
        if largest_share > (LOPSIDED_OVER_MEAN / self.count as f64).clamp(0.5, 0.9) {
            let remedy = if options.charge.is_some() || options.resolution.is_some() {
                format!("try another {COUNT}")
            } else if options.objective == Objective::Cut {
                format!("try {} or {BALANCE}", OBJECTIVE.set_to(Objective::Modularity))
            } else {
                format!("{BALANCE} gives even parts")
            };
            self.notes.push(Note::warning(format!(
                "the answer is lopsided: the largest cluster has {:.1}% of the nodes; {remedy}",
                100.0 * largest_share
            )));
        }
    }
}
