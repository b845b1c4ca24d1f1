//! Spectral clustering (Shi and Malik 2000): k-means on the k lowest eigenvectors of the random-walk Laplacian, with each
//! node weighted by its degree. That is the relaxation of the normalized cut. Two clusters come from a sweep cut.

use super::cuts::Cuts;
use super::options::ClusterOptions;
use super::partition::Partition;
use super::{eigengap, labelling};
use crate::error::Result;
use crate::fourier::{Spectrum, SpectrumOptions};
use crate::graph::{Graph, Laplacian};
use crate::note::Note;

/// The tolerance of the eigenvectors. They are only rounded to labels, so six digits are judged to be plenty.
pub(super) const EIGENVECTOR_TOLERANCE: f64 = 1e-6;
/// How often k-means is started afresh, since it only finds a local minimum. Ten is the convention.
const RESTARTS: u64 = 10;

/// Divides an undirected graph without strays. Unless the count is given, the widest eigengap sets it.
pub(super) fn partition(
    graph: &Graph,
    component_count: usize,
    options: &ClusterOptions,
    notes: &mut Vec<Note>,
) -> Result<Partition> {
    let lowest_pairs = |count: usize| lowest_pairs(graph, count, options);
    let (spectrum, count) = match options.count {
        Some(count) => (lowest_pairs(count)?, count),
        None => {
            let choice = eigengap::choose(graph.node_count(), component_count, &lowest_pairs)?;
            notes.push(choice.note());
            (choice.spectrum, choice.count)
        }
    };
    notes.extend_from_slice(&spectrum.doubts);
    let labels = labels(graph, &spectrum, count, options.seed, RESTARTS);
    Ok(Partition { eigenvalues: spectrum.eigenvalues().to_vec(), ..Partition::new(labels) })
}

pub(super) fn lowest_pairs(graph: &Graph, count: usize, options: &ClusterOptions) -> Result<Spectrum> {
    let resources = options.resources.clone();
    let options = SpectrumOptions { count: Some(count), tolerance: EIGENVECTOR_TOLERANCE, resources };
    Spectrum::with(&graph.laplacian(Laplacian::RandomWalk), &options)
}

/// `count` clusters from as many of the `spectrum`'s vectors.
pub(super) fn labels(
    graph: &Graph,
    spectrum: &Spectrum,
    count: usize,
    seed: u64,
    restarts: u64,
) -> Vec<usize> {
    let vectors = spectrum.eigenvectors().subcols(0, count);
    if count == 2 && spectrum.eigenvalues()[1] > 0.0 {
        let fiedler_vector: Vec<f64> = vectors.col(1).iter().copied().collect();
        return labelling::by_sweep_cut(graph, &fiedler_vector);
    }
    let laplacian = graph.laplacian(Laplacian::RandomWalk);
    let kmeans = labelling::KMeans { count, weights: laplacian.mass(), seed, restarts };
    kmeans.best(graph.nodes(), vectors, &|labels| Cuts::of(graph, labels).normalized_cut())
}
