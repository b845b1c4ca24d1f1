//! The first engine: from a Laplacian to its Fourier basis, L = U·Λ·Uᴴ, and what that basis does.
//!
//! ```
//! use spectral_gcn::{Laplacian, Spectrum, faer::Mat, io};
//!
//! let spectrum = Spectrum::full(&io::read_graph("karate")?.laplacian(Laplacian::Normalized))?;
//! // Parseval: the transform keeps a signal's length.
//! let coefficients = spectrum.transform(Mat::ones(34, 1).as_ref())?;
//! assert!((coefficients.squared_norm_l2() - 34.0).abs() < 1e-12);
//! # Ok::<(), spectral_gcn::Error>(())
//! ```

mod assemble;
mod canonical;
mod check;
mod eigenmap;
mod plan;
mod solve;
mod spectrum;
mod transform;
mod twins;

pub use check::Checks;
pub use eigenmap::Eigenmap;
pub(crate) use spectrum::Origin;
pub use spectrum::{Eigenvalues, Spectrum, SpectrumOptions};
