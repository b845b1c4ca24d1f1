//! Spectral graph analysis: Laplacians, the graph Fourier transform, convolution and filters.
//!
//! ```
//! use spectral_gcn::{Laplacian, Spectrum, io};
//!
//! let graph = io::read_graph("data/karate.csv")?;
//! let x = io::read_signals("data/karate-signal.csv", graph.nodes())?.values;
//! let spectrum = Spectrum::full(&graph.laplacian(Laplacian::Normalized))?;
//! let coefficients = spectrum.transform(x.as_ref())?;
//! assert!((spectrum.inverse(coefficients.as_ref())? - &x).norm_max() < 1e-12);
//! # Ok::<(), spectral_gcn::Error>(())
//! ```
//!
//! Signals are [`faer`] matrices with a row per node and a column per signal. The library never
//! prints: it returns [`Note`]s, and reports progress through [`Resources`]. It runs on the current
//! rayon thread pool.

pub mod analysis;
mod data;
mod error;
mod filter;
mod fourier;
mod graph;
mod hash;
pub mod io;
mod linalg;
mod named;
pub mod nn;
mod note;
pub mod operator;
mod option;
pub mod plot;
#[cfg(feature = "python")]
mod python;
mod resources;

pub use error::{Error, Result};
pub use faer;
pub use filter::{Density, DensityOptions, FilterOptions, Filtered, Method, PreparedFilter, Response};
pub use fourier::{Checks, Eigenmap, Eigenvalues, Spectrum, SpectrumOptions};
pub use graph::{
    Generated, Generator, Graph, GraphBuilder, KnnOptions, Laplacian, LaplacianMatrix, Merge, Mesh, Metric,
    Nodes, Operator, ResistanceOptions, Resistances, SelfLoops,
};
#[doc(hidden)]
pub use linalg::dense::probe as dense_probe;
pub use linalg::{Element, Scalar, SparseMatrix};
pub use note::{Note, Noted};
pub use num_complex::Complex64;
pub use option::Mention;
pub use resources::Resources;
