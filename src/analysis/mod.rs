//! The jobs that people do with a spectrum: denoising, clustering, and laying a graph out.
//!
//! ```
//! use spectral_gcn::{Laplacian, analysis, faer::mat, io};
//!
//! let clusters = analysis::cluster(&io::read_graph("karate")?, 2)?;
//! assert!(clusters.modularity > 0.35);
//!
//! let path = spectral_gcn::Graph::from_edges(3, [(0, 1), (1, 2)])?.laplacian(Laplacian::Combinatorial);
//! let filled = analysis::denoise(&path, mat![[1.0], [f64::NAN], [3.0]].as_ref())?;
//! assert!((filled[(1, 0)] - 2.0).abs() < 1e-9);
//! # Ok::<(), spectral_gcn::Error>(())
//! ```

mod cluster;
mod denoise;
mod label;
mod layout;
mod network;
#[cfg(feature = "python")]
pub(crate) mod positional;

#[cfg(feature = "python")]
pub(crate) use cluster::divide_weighted_nodes;
pub use cluster::{
    Agreement, ClusterOptions, ClusterSummary, Clusters, Objective, cluster, cluster_with, summarize_clusters,
};
pub use denoise::{DenoiseOptions, Denoised, Holdout, Suspect, denoise, denoise_with, rms_error};
pub use label::{LabelAccuracy, LabelMethod, LabelOptions, Labelled, label, label_dataset, label_with};
pub(crate) use label::{label_split, node_labels};
pub use layout::{Layout, layout, layout_with};
