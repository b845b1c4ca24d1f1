//! Spectral clustering (Shi and Malik 2000): k-means on the k lowest eigenvectors of the random-walk
//! Laplacian, with each node weighted by its degree. That is the relaxation of the normalized cut.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::cuts::{Cuts, sweep};
use super::kmeans::kmeans;
use crate::error::{Error, Result, counted};
use crate::fourier::{Spectrum, SpectrumOptions};
use crate::graph::{Graph, Laplacian};
use crate::hash;
use crate::note::{Note, rounded};
use crate::resources::Resources;

const RESTARTS: u64 = 10;
/// The most clusters that the eigengap can call for, in a first look and in a second.
const MOST: [usize; 2] = [12, 48];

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
        return Err(Error::Invalid(
            "some weights are negative, so a cut has no size; give --unweighted, or use embed".into(),
        ));
    }
    let mut notes = Vec::from_iter(
        graph
            .is_directed()
            .then(|| Note::remark("the graph is directed, and its undirected version is used")),
    );
    let (graph, components) = (graph.to_undirected(), graph.components());
    // A stray has under a quarter of a typical cluster's nodes, or is a pair or a triple beside far more.
    let (largest, typical) = (components[0].len(), options.count.unwrap_or(5).max(1));
    let is_stray = |size: usize| {
        size.saturating_mul(typical).saturating_mul(4) < largest || size <= 3 && 2 * size < largest
    };
    let (main, strays) = components.split_at(components.partition_point(|nodes| !is_stray(nodes.len())));
    let mut kept = main.concat();
    kept.sort_unstable();
    if let Some(count) = options.count.filter(|count| !(1..=kept.len()).contains(count)) {
        return Err(Error::Invalid(format!(
            "{} nodes cannot make {count} clusters; choose a -k from 1 to {0}",
            kept.len()
        )));
    }

    let (mut parts, eigenvalues) = match options.count {
        Some(count) if count <= main.len() => (main.to_vec(), Vec::new()),
        None if main.len() >= MOST[1] || kept.len() <= 2 * main.len() => (main.to_vec(), Vec::new()),
        _ => {
            let (labels, eigenvalues) = split(&graph.subgraph(&kept), main.len(), options, &mut notes)?;
            let mut parts = vec![Vec::new(); labels.iter().max().map_or(0, |last| last + 1)];
            kept.iter().zip(labels).for_each(|(&i, label)| parts[label].push(i));
            (parts, eigenvalues)
        }
    };
    if options.count.is_some_and(|count| count < main.len()) {
        notes.push(Note::warning(format!(
            "the graph has {} components of some size, and each is a cluster",
            main.len()
        )));
    }
    if !strays.is_empty() {
        let (count, nodes) =
            (counted(strays.len(), "stray component"), counted(graph.node_count() - kept.len(), "node"));
        notes.push(Note::remark(format!(
            "{count} of {nodes} in all got labels of their own, from {} on",
            parts.len()
        )));
    }
    parts.sort_by_cached_key(|nodes| {
        (Reverse(nodes.len()), nodes.iter().map(|&i| graph.nodes().name(i)).min())
    });
    let mut labels = vec![0; graph.node_count()];
    parts
        .iter()
        .chain(strays)
        .enumerate()
        .for_each(|(label, nodes)| nodes.iter().for_each(|&i| labels[i] = label));
    let cuts = Cuts::of(&graph, &labels);
    let (conductances, modularity, normalized_cut) =
        (cuts.conductances(), cuts.modularity(), cuts.normalized());
    Ok(Clusters { labels, count: parts.len(), eigenvalues, conductances, modularity, normalized_cut, notes })
}

/// The labels of a graph without strays, and its lowest eigenvalues.
fn split(
    graph: &Graph,
    components: usize,
    options: &ClusterOptions,
    notes: &mut Vec<Note>,
) -> Result<(Vec<usize>, Vec<f64>)> {
    let (laplacian, n) = (graph.laplacian(Laplacian::RandomWalk), graph.node_count());
    let lowest = |count: usize| {
        Spectrum::with(
            &laplacian,
            &SpectrumOptions { count: Some(count), tolerance: 1e-6, resources: options.resources.clone() },
        )
    };
    let (spectrum, k) = match options.count {
        Some(count) => (lowest(count)?, count),
        None => {
            let look = |most: usize| -> Result<_> {
                let spectrum = lowest(most.max(components + 1).min(n / 2).max(2) + 1)?;
                let (k, clear) = eigengap(spectrum.eigenvalues(), components.max(2));
                Ok((spectrum, k, clear))
            };
            let (spectrum, k, clear) = match look(MOST[0])? {
                (_, _, false) if n / 2 > MOST[0] => look(MOST[1])?,
                first => first,
            };
            let [below, above] = [k - 1, k].map(|at| rounded(spectrum.eigenvalues()[at]));
            let choice = format!("chose -k {k} at the widest gap in the spectrum, from {below} to {above}");
            notes.push(if clear {
                Note::remark(choice)
            } else {
                Note::warning(format!("{choice}; no gap stands out, so try others"))
            });
            (spectrum, k)
        }
    };
    let vectors = spectrum.eigenvectors().subcols(0, k);
    let labels = if k == 2 && components == 1 {
        sweep(graph, &Vec::from_iter(vectors.col(1).iter().copied()))
    } else {
        // The draws go through the nodes by name, so that their order does not matter.
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by_cached_key(|&i| hash::text(graph.nodes().name(i)));
        let points = faer::Mat::from_fn(n, k, |at, j| vectors[(order[at], j)]);
        let weights: Vec<f64> = order.iter().map(|&i| laplacian.mass()[i]).collect();
        let restart = |restart: u64| {
            let (found, mut labels) =
                (kmeans(points.as_ref(), &weights, k, hash::pair(options.seed, restart)), vec![0; n]);
            order.iter().zip(found).for_each(|(&i, label)| labels[i] = label);
            (Cuts::of(graph, &labels).normalized(), restart, labels)
        };
        let best =
            (0..RESTARTS).into_par_iter().map(restart).min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        best.map(|best| best.2).unwrap_or_default()
    };
    Ok((labels, spectrum.eigenvalues().to_vec()))
}

/// The number of eigenvalues below the widest gap, at least `least`, and whether it is twice any other.
fn eigengap(values: &[f64], least: usize) -> (usize, bool) {
    let gaps = || (least..values.len()).map(|k| (values[k] - values[k - 1], k));
    // Of gaps that differ only by rounding, the first is taken.
    let (widest, k) = gaps().fold((-1.0, least), |best, gap| if gap.0 > best.0 + 1e-9 { gap } else { best });
    (k, gaps().all(|(gap, other)| other == k || 2.0 * gap < widest))
}
