//! From a few labels to all, with no training: each class spreads along the edges by one linear system in L.
//!
//! 1. Drop direction and negative edges, and find the nodes that a label can reach (`links`).
//! 2. Cross-validate Poisson learning on the given labels, and let the harmonic solution challenge it (`validation`).
//! 3. Solve the winner's system with all labels, for all classes together (`scores`, `system`).
//! 4. Turn the scores into probabilities that are as sure as the cross-validation was right (`calibration`).
//!
//! That is at most eleven solves, each of O(edges·classes) for a step of conjugate gradients.

mod calibration;
mod links;
mod scores;
mod split;
mod spread;
mod system;
mod validation;

pub use scores::LabelMethod;
pub use split::label_dataset;
pub(crate) use split::{label_split, node_labels};
pub use spread::{LabelOptions, Labelled, label_with};
pub use validation::LabelAccuracy;

use crate::data::Labels;
use crate::error::Result;
use crate::graph::Graph;

/// A label for every node, from the `given` ones, which stay. A node whose component has no label gets none.
///
/// ```
/// use spectral_gcn::{Graph, analysis, nn::Labels};
///
/// let path = Graph::from_edges(5, [(0, 1), (1, 2), (2, 3)])?;
/// let labels = analysis::label(&path, &Labels::new([Some("left"), None, None, Some("right"), None]))?;
/// assert_eq!([labels.name(1), labels.name(2), labels.name(4)], [Some("left"), Some("right"), None]);
/// # Ok::<(), spectral_gcn::Error>(())
/// ```
pub fn label(graph: &Graph, given: &Labels) -> Result<Labels> {
    let labelled = label_with(graph, given, &LabelOptions::default())?;
    Ok(Labels::new((0..graph.node_count()).map(|node| labelled.name(node))))
}
