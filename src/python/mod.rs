//! The native half of the Python package, `spectral_gcn._native`. It takes plain arrays in the graph's order, and
//! `spectral_gcn/` beside it turns Python's many kinds of data into those.

mod arrays;
mod bands;
mod clusters;
mod dataset;
mod eigsh;
mod generate;
mod graph;
mod grid;
mod job;
mod label;
mod laplacian;
mod learning;
mod messages;
mod model;
mod pictures;
mod positional;
mod prepared;
mod response;
mod spectrum;
mod tables;
mod training;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        bands::{band_names, band_order, signal_names},
        clusters::{cluster, summarize_clusters},
        dataset::{PyDataset, download},
        eigsh::{eigsh_of_matrix, eigsh_of_operator},
        generate::generate,
        graph::PyGraph,
        grid::{grid_cells, grid_rows, run_grid_cell},
        job::Job,
        label::label,
        laplacian::PyLaplacian,
        learning::{PyTwoWayMatrix, fingerprint},
        model::{PyModel, PyPrediction},
        pictures::PyScene,
        positional::PyBatch,
        prepared::{PyFilter, PyGraphMatrix},
        response::PyResponse,
        spectrum::PySpectrum,
        tables::{PyJoin, edge_columns, name_column, node_order, table_kind},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
