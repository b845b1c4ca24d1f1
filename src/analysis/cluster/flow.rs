//! Clusters by direction: groups whose edges flow the same way, even if they are no denser inside than between.
//!
//! In the lowest eigenvectors of the magnetic Laplacian, a node's phase advances along the flow (Fanuel, Alaíz and Suykens
//! 2017). A cycle of groups shows in one vector, while k separate communities need k, and further vectors are noise. So
//! k-means is run on several numbers of vectors, and the partition that explains the most of the matrix wins.

use foldhash::HashMap;
use num_complex::Complex64;

use super::labelling::KMeans;
use super::options::ClusterOptions;
use super::partition::Partition;
use super::regularized;
use crate::error::Result;
use crate::graph::{Graph, Laplacian, LaplacianMatrix};
use crate::note::Note;

/// The starts of k-means for each number of vectors. A judgement.
const RESTARTS: u64 = 4;

/// Divides a graph without strays into `count` clusters.
pub(super) fn partition(
    graph: &Graph,
    charge: f64,
    count: usize,
    options: &ClusterOptions,
    notes: &mut Vec<Note>,
) -> Result<Partition> {
    let laplacian = graph.magnetic_laplacian(Laplacian::Normalized, charge)?;
    notes.extend_from_slice(laplacian.notes());
    let vectors = regularized::eigenvectors(&laplacian, count, &options.resources)?;
    let kmeans = KMeans { count, weights: laplacian.mass(), seed: options.seed, restarts: RESTARTS };
    let cost = |labels: &[usize]| -explained(&laplacian, labels, count);

    let mut candidates = Vec::new();
    // The powers of two, and the count itself.
    for used in (1..=count).filter(|&used| used.is_power_of_two() || used == count) {
        options.resources.report("grouping by direction", used as f64 / count as f64)?;
        let points = regularized::directions(vectors.subcols(0, used));
        let labels = kmeans.best(graph.nodes(), points.as_ref(), &cost);
        candidates.push((cost(&labels), labels));
    }
    let best = candidates.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    Ok(Partition::new(best.map(|(_, labels)| labels).unwrap_or_default()))
}

/// Σ |Hₐᵦ|² / (volume of a · volume of b), where Hₐᵦ adds up the Hermitian matrix between two clusters. It is the squared
/// norm of what the normalized matrix keeps when each cluster is averaged. Edges in opposite directions partly cancel in
/// it, so it is high where the flow between each two clusters goes one way.
fn explained(laplacian: &LaplacianMatrix<Complex64>, labels: &[usize], count: usize) -> f64 {
    let mut volumes = vec![0.0; count];
    for (&label, degree) in labels.iter().zip(laplacian.mass()) {
        volumes[label] += degree;
    }
    let mut between: HashMap<[usize; 2], Complex64> = HashMap::default();
    for (i, j, entry) in laplacian.edges().entries() {
        *between.entry([labels[i], labels[j]]).or_default() += entry;
    }
    let mut terms: Vec<f64> =
        between.iter().map(|(&[a, b], sum)| sum.norm() / volumes[a] * (sum.norm() / volumes[b])).collect();
    // A map's order differs from run to run, and the sum must not.
    terms.sort_unstable_by(f64::total_cmp);
    terms.iter().sum()
}
