//! The native half of the Python package, `spectral_gcn._native`. It takes plain arrays in the graph's order, and
//! `spectral_gcn/` beside it turns Python's many kinds of data into those.

mod arrays;
mod dataset;
mod graph;
mod job;
mod laplacian;
mod model;
mod response;
mod spectrum;
mod tables;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        dataset::{PyDataset, download},
        graph::PyGraph,
        job::Job,
        laplacian::PyLaplacian,
        model::PyModel,
        response::PyResponse,
        spectrum::PySpectrum,
        tables::{PyJoin, edge_columns, name_column, node_order, table_kind},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
