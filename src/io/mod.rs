//! Files to values and values to files. Nothing outside this module opens one.
//!
//! Readers take `-` for standard input and unpack gzip and bzip2. Writers replace a file only once the new
//! one is complete.
//!
//! ```
//! use spectral_gcn::{Laplacian, Spectrum, io};
//!
//! let laplacian = io::read_graph("data/karate.csv")?.laplacian(Laplacian::Normalized);
//! let file = std::env::temp_dir().join("karate-basis.npz");
//! io::write_basis(&file, &Spectrum::lowest(&laplacian, 5)?)?;
//! assert_eq!(io::read_basis(&file, &laplacian)?.eigenvalues().len(), 5);
//! # Ok::<(), spectral_gcn::Error>(())
//! ```

mod array;
#[cfg(feature = "download")]
mod cache;
mod datasets;
mod export;
mod files;
mod graph;
#[doc(hidden)]
pub mod guard;
mod mesh;
mod nodes;
mod operator;
mod read;
mod store;
mod text;

pub use datasets::catalogue::Published;
pub use export::dataset::write_dataset;
pub use export::picture::{write_figure, write_report};
pub use export::table::{Cell, Table, TableFormat, TableOptions};
pub use graph::convert::{WriteOptions, write_graph, write_graph_with};
pub use graph::format::GraphFormat;
pub use graph::formats::write_matrix_market;
pub use graph::options::GraphOptions;
pub use mesh::MeshFormat;
pub use nodes::categories::{
    read_colouring_with, read_labels, read_labels_with, read_membership, read_membership_with, read_splits,
    read_splits_with, read_targets, read_targets_with,
};
pub use nodes::coefficients::{Coefficients, read_coefficients, read_coefficients_with};
pub use nodes::gains::{read_gains, read_gains_with};
pub use nodes::mapped::{MappedSignals, map_features};
pub use nodes::pairs::read_pairs_with;
pub use nodes::signals::{
    SignalOptions, Signals, read_features, read_features_with, read_points, read_points_with, read_samples,
    read_samples_with, read_signals, read_signals_with, read_tags_with,
};
pub use operator::read_matrix_with;
pub use read::{convert_to_sgraph, read_dataset, read_dataset_with, read_graph, read_graph_with};
pub use store::basis::{read_basis, read_basis_with, write_basis, write_basis_with};
pub use store::journal::Journal;
pub use store::model::{read_model, read_model_with, read_model_within, write_model};
#[cfg(feature = "download")]
pub use {cache::download, files::download::DownloadOptions};
#[cfg(feature = "python")]
pub(crate) use {
    graph::memory::from_entries,
    store::basis::{decode_basis, encode_basis},
    store::model::{decode_model, encode_model},
};
