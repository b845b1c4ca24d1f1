//! Filters y = g(L)x: a response g, which knows no graph, and the two engines that apply it.
//!
//! The basis gives U g(Λ) Uᴴx in O(n³), and a polynomial of degree K comes near it in O(K·edges).
//!
//! ```
//! use spectral_gcn::{Laplacian, Response, Spectrum, faer::Mat, io};
//!
//! let laplacian = io::read_graph("karate")?.laplacian(Laplacian::Normalized);
//! let (heat, x) = (Response::heat(2.0), Mat::<f64>::identity(34, 1));
//! let exact = heat.apply_in(&Spectrum::full(&laplacian)?, x.as_ref())?;
//! assert!((heat.apply(&laplacian, x.as_ref())? - exact).norm_max() < 1e-8);
//! # Ok::<(), spectral_gcn::Error>(())
//! ```

mod apply;
pub(crate) mod band_names;
mod bank;
mod chebyshev;
mod choice;
mod density;
mod graded;
#[cfg(feature = "python")]
pub(crate) mod local_rows;
mod options;
mod parse;
mod polynomial;
mod prepared;
mod propagation;
mod resolvent;
mod response;
pub(crate) mod series;
mod target;
mod walk_form;

pub use apply::Filtered;
pub use density::{Density, DensityOptions};
pub use options::{FilterOptions, Method};
pub use prepared::PreparedFilter;
pub(crate) use propagation::Propagation;
pub use response::Response;
