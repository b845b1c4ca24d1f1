//! The native half of the Python package, `spectral_gcn._native`. It takes plain arrays in the graph's order, and
//! `spectral_gcn/` beside it turns Python's many kinds of data into those.

mod analysis;
mod arrays;
mod eigsh;
mod filter;
mod generate;
mod graph;
mod job;
mod laplacian;
mod messages;
mod nn;
mod pictures;
mod spectrum;
mod tables;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        analysis::clusters::{cluster, summarize_clusters},
        analysis::label::label,
        analysis::positional::PyBatch,
        eigsh::{eigsh_of_matrix, eigsh_of_operator},
        filter::bands::{band_names, band_order, signal_names},
        filter::learning::{PyTwoWayMatrix, fingerprint},
        filter::prepared::{PyFilter, PyGraphMatrix},
        filter::response::PyResponse,
        filter::rows::{PyLocalRows, chebyshev_series, divide_rows, merge_rows},
        generate::generate,
        graph::PyGraph,
        job::Job,
        laplacian::PyLaplacian,
        nn::dataset::{PyDataset, download},
        nn::grid::{grid_cells, grid_rows, run_grid_cell},
        nn::model::{PyModel, PyPrediction},
        pictures::PyScene,
        spectrum::PySpectrum,
        tables::{PyJoin, edge_columns, name_column, node_order, table_kind},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
