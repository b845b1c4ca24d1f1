//! Spectral clustering (Shi and Malik 2000): k-means on the k lowest eigenvectors of the random-walk
//! Laplacian, with each node weighted by its degree. That is the relaxation of the normalized cut.
//!
//! 1. Set aside the stray components, which are too small to deserve one of the k clusters.
//! 2. Compute the lowest eigenvectors of the rest. Unless k is given, the widest eigengap sets it.
//! 3. Turn the eigenvectors into labels: by a sweep cut for two clusters, and otherwise by k-means.
//! 4. Number the clusters by falling size, and score the partition.

mod agreement;
mod cuts;
mod eigengap;
mod kmeans;
mod labelling;

use std::cmp::Reverse;

pub use agreement::Agreement;
use cuts::Cuts;

use crate::error::{Error, Result, counted};
use crate::fourier::{Spectrum, SpectrumOptions};
use crate::graph::{Graph, Laplacian};
use crate::note::Note;
use crate::option::{COUNT, UNWEIGHTED};
use crate::resources::Resources;

/// The tolerance of the eigenvectors. They are only rounded to labels, so six digits are judged to be plenty.
const EIGENVECTOR_TOLERANCE: f64 = 1e-6;
/// A component is a stray if a typical cluster has more than this many times its nodes. A judgement.
const STRAY_RATIO: usize = 4;
/// Pairs and triples are strays even in a small graph, if the largest component is over twice their size.
const TINY_COMPONENT: usize = 3;
/// The number of clusters that is assumed in telling strays, where the eigengap has yet to choose it. A judgement.
const ASSUMED_COUNT: usize = 5;

/// How to cluster.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClusterOptions {
    /// The number of clusters, besides stray components. By default the widest gap in the spectrum sets it.
    pub count: Option<usize>,
    /// The seed of k-means.
    pub seed: u64,
    /// The memory limit and the progress callback.
    pub resources: Resources,
}

/// A partition of the nodes, and how good it is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Clusters {
    /// Each node's cluster, from 0 for the largest. Each stray component has a label from `count` on.
    pub labels: Vec<usize>,
    /// The number of clusters, besides stray components.
    pub count: usize,
    /// The lowest eigenvalues of the normalized Laplacian, without the stray components.
    pub eigenvalues: Vec<f64>,
    /// For each label, the weight that leaves it over the smaller of its volume and the rest's.
    pub conductances: Vec<f64>,
    /// The share of the weight inside clusters, less what chance would put there.
    pub modularity: f64,
    /// The sum of each cluster's cut over its volume.
    pub normalized_cut: f64,
    /// What was chosen.
    pub notes: Vec<Note>,
}

/// Splits a graph into `count` clusters. Stray small components get labels of their own besides.
pub fn cluster(graph: &Graph, count: usize) -> Result<Clusters> {
    cluster_with(graph, &ClusterOptions { count: Some(count), ..ClusterOptions::default() })
}

/// Splits a graph as `options` say.
pub fn cluster_with(graph: &Graph, options: &ClusterOptions) -> Result<Clusters> {
    if graph.is_signed() {
        return Err(Error::Invalid(format!(
            "some weights are negative, so a cut has no size; give {UNWEIGHTED}, or embed the nodes instead"
        )));
    }
    let mut notes = Vec::new();
    if graph.is_directed() {
        notes.push(Note::remark("the graph is directed, and its undirected version is used"));
    }
    let components = graph.components();
    let graph = graph.to_undirected();
    let (main_components, strays) = components.split_at(first_stray(&components, options.count));

    let Partition { mut clusters, eigenvalues } = partition(&graph, main_components, options, &mut notes)?;
    if !strays.is_empty() {
        notes.push(note_on_strays(strays, clusters.len()));
    }

    // Among clusters of equal size, the one with the first name leads, so the order of the nodes does not matter.
    let first_name = |nodes: &[usize]| nodes.iter().map(|&i| graph.nodes().name(i)).min();
    clusters.sort_by_cached_key(|nodes| (Reverse(nodes.len()), first_name(nodes)));
    let mut labels = vec![0; graph.node_count()];
    for (label, nodes) in clusters.iter().chain(strays).enumerate() {
        for &i in nodes {
            labels[i] = label;
        }
    }

    let cuts = Cuts::of(&graph, &labels);
    Ok(Clusters {
        labels,
        count: clusters.len(),
        eigenvalues,
        conductances: cuts.conductances(),
        modularity: cuts.modularity(),
        normalized_cut: cuts.normalized_cut(),
        notes,
    })
}

/// Where the strays begin among the `components`, which come by falling size.
fn first_stray(components: &[Vec<usize>], cluster_count: Option<usize>) -> usize {
    let largest = components[0].len();
    let cluster_count = cluster_count.unwrap_or(ASSUMED_COUNT).max(1);
    let is_stray = |size: usize| {
        // A typical cluster has largest / cluster_count nodes.
        let far_below_typical = size.saturating_mul(cluster_count).saturating_mul(STRAY_RATIO) < largest;
        let tiny = size <= TINY_COMPONENT && 2 * size < largest;
        far_below_typical || tiny
    };
    components.partition_point(|nodes| !is_stray(nodes.len()))
}

fn note_on_strays(strays: &[Vec<usize>], first_label: usize) -> Note {
    let components = counted(strays.len(), "stray component");
    let nodes = counted(strays.iter().map(Vec::len).sum(), "node");
    Note::remark(format!("{components} of {nodes} in all got labels of their own, from {first_label} on"))
}

/// The clusters of the nodes outside the strays, in no particular order.
struct Partition {
    /// The nodes of each cluster.
    clusters: Vec<Vec<usize>>,
    /// The lowest eigenvalues, or none if the components themselves are the clusters.
    eigenvalues: Vec<f64>,
}

/// Divides the nodes of these whole `components` of an undirected graph into clusters.
fn partition(
    graph: &Graph,
    components: &[Vec<usize>],
    options: &ClusterOptions,
    notes: &mut Vec<Note>,
) -> Result<Partition> {
    let mut nodes = components.concat();
    nodes.sort_unstable();
    let n = nodes.len();
    if let Some(count) = options.count {
        if !(1..=n).contains(&count) {
            return Err(Error::Invalid(format!(
                "{n} nodes cannot make {count} clusters; choose a {COUNT} from 1 to {n}"
            )));
        }
        if count < components.len() {
            notes.push(Note::warning(format!(
                "the graph has {} components of some size, and each is a cluster",
                components.len()
            )));
        }
    }

    let components_suffice = match options.count {
        Some(count) => count <= components.len(),
        // They are as many as the eigengap could call for, or they average two nodes or fewer.
        None => components.len() >= eigengap::MAX_CLUSTERS || n <= 2 * components.len(),
    };
    if components_suffice {
        return Ok(Partition { clusters: components.to_vec(), eigenvalues: Vec::new() });
    }

    let mut partition = spectral_partition(&graph.subgraph(&nodes), components.len(), options, notes)?;
    for member in partition.clusters.iter_mut().flatten() {
        *member = nodes[*member];
    }
    Ok(partition)
}

/// Divides a graph without strays by its lowest eigenvectors.
fn spectral_partition(
    graph: &Graph,
    component_count: usize,
    options: &ClusterOptions,
    notes: &mut Vec<Note>,
) -> Result<Partition> {
    let laplacian = graph.laplacian(Laplacian::RandomWalk);
    let lowest_pairs = |count: usize| {
        let resources = options.resources.clone();
        let options = SpectrumOptions { count: Some(count), tolerance: EIGENVECTOR_TOLERANCE, resources };
        Spectrum::with(&laplacian, &options)
    };
    let (spectrum, k) = match options.count {
        Some(count) => (lowest_pairs(count)?, count),
        None => {
            let choice = eigengap::choose(graph.node_count(), component_count, &lowest_pairs)?;
            notes.push(choice.note());
            (choice.spectrum, choice.count)
        }
    };

    let vectors = spectrum.eigenvectors().subcols(0, k);
    let labels = if k == 2 && component_count == 1 {
        let fiedler_vector: Vec<f64> = vectors.col(1).iter().copied().collect();
        labelling::by_sweep_cut(graph, &fiedler_vector)
    } else {
        labelling::by_kmeans(graph, vectors, laplacian.mass(), options.seed)
    };

    let mut clusters = vec![Vec::new(); cuts::label_count(&labels)];
    for (i, label) in labels.into_iter().enumerate() {
        clusters[label].push(i);
    }
    Ok(Partition { clusters, eigenvalues: spectrum.eigenvalues().to_vec() })
}
