//! Files to values and values to files. Nothing outside this module opens one.
//!
//! Readers take `-` for standard input and unpack gzip. Writers replace a file only once the new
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

mod atomic;
mod attributes;
mod basis;
mod bundle;
mod categories;
mod coefficients;
mod compressed;
mod convert;
mod datasets;
#[cfg(feature = "download")]
mod download;
mod draft;
mod edges;
mod entries;
mod formats;
mod formula;
mod gains;
mod graph;
mod input;
mod journal;
#[cfg(feature = "python")]
mod memory;
mod model;
mod node_list;
mod npy;
mod picture;
mod signals;
mod table;
mod text;

use std::path::Path;

pub use basis::{read_basis, read_basis_with, write_basis, write_basis_with};
pub use categories::{
    read_labels, read_labels_with, read_membership, read_membership_with, read_splits, read_splits_with,
};
pub use coefficients::{Coefficients, read_coefficients};
pub use convert::{WriteOptions, write_graph, write_graph_with};
pub use datasets::catalogue::Published;
pub use datasets::tables::write_dataset;
#[cfg(feature = "download")]
pub use download::{DownloadOptions, download};
pub use formats::{GraphFormat, write_matrix_market};
pub use gains::read_gains;
pub use graph::{GraphOptions, read_dataset, read_dataset_with, read_graph, read_graph_with};
pub use journal::Journal;
pub use model::{read_model, read_model_with, write_model};
pub use picture::{write_figure, write_report};
pub use signals::{
    SignalOptions, Signals, read_features, read_features_with, read_points, read_points_with, read_samples,
    read_samples_with, read_signals, read_signals_with,
};
pub use table::{Cell, Table, TableFormat, TableOptions};
#[cfg(feature = "python")]
pub(crate) use {
    basis::{decode_basis, encode_basis},
    edges::header::usual_columns,
    memory::from_entries,
    model::{decode_model, encode_model},
};

/// A file's extension in lower case. `past_gzip` looks at the one before `.gz`.
fn extension(path: &Path, past_gzip: bool) -> String {
    let last = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if past_gzip && last == "gz" { extension(&path.with_extension(""), false) } else { last }
}
