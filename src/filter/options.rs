//! How to apply a filter.

use crate::named::named_enum;
use crate::resources::Resources;

named_enum! {
    /// Which engine applies a filter.
    #[derive(Default)]
    pub enum Method {
        /// The cheaper one that meets the tolerance, or for strong smoothing by `tikhonov` or `ppr`, a linear solver.
        #[default]
        Auto = "auto",
        /// U g(Λ) Uᴴx, in the Fourier basis.
        Exact = "exact",
        /// A polynomial of L, by K products with the sparse matrix.
        Chebyshev = "chebyshev",
    }
}

/// How to apply a filter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FilterOptions {
    /// The engine.
    pub method: Method,
    /// A polynomial of this degree, whatever its error. It reaches this many hops.
    pub degree: Option<usize>,
    /// The largest error allowed in a gain, where no degree is given; 1e-8 by default.
    pub tolerance: f64,
    /// The memory limit, the progress callback and the way to cancel.
    pub resources: Resources,
}

impl Default for FilterOptions {
    fn default() -> Self {
        Self { method: Method::Auto, degree: None, tolerance: 1e-8, resources: Resources::default() }
    }
}
