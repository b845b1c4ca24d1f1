//! The first engine: from a Laplacian to its Fourier basis, L = U·Λ·Uᴴ, and what that basis does.
//!
//! 1. `plan` splits the graph into components, and folds each class of `twins` into one row.
//! 2. `solve` finds the eigenpairs of one folded component, and `canonical` fixes their signs and rotations.
//! 3. `assemble` merges the components' eigenpairs into one ascending basis.
//! 4. `check` tests the result against the Laplacian.
//!
//! `decompose` runs the first three steps, and `spectrum` is the public interface to all four. `matrices` gives the
//! same for a matrix that is no Laplacian.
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
mod decompose;
mod eigenmap;
mod faint;
#[cfg(feature = "python")]
pub(crate) mod few;
mod gaps;
mod matrices;
mod options;
mod plan;
mod solve;
mod spectrum;
mod transform;
mod twins;

pub use check::Checks;
pub use eigenmap::Eigenmap;
pub(crate) use faint::{Sensitivity, VISIBLE_ERROR, probes};
pub use options::SpectrumOptions;
pub(crate) use spectrum::Origin;
pub use spectrum::{Eigenvalues, Spectrum};
