//! The lowest k eigenpairs of a Hermitian operator, in O(n·k) memory.
//!
//! | Part | Its job |
//! |---|---|
//! | `request` | What is asked for |
//! | `polynomial` | Chebyshev filters, which need only products |
//! | `pencil` | Shift-invert Lanczos and LOBPCG, which need an inverse, exact or rough |
//! | `method` | The rule that chooses among the three |
//! | `checked`, `generalized` | The public functions, for Ax = λx and Ax = λMx |

mod checked;
mod generalized;
mod method;
mod pencil;
mod polynomial;
mod request;

pub(crate) use checked::split_warning;
pub use checked::{LowestOptions, LowestPairs, lowest, lowest_with};
pub use generalized::{lowest_generalized, lowest_generalized_with};
pub(crate) use method::{Found, solve};
pub(crate) use request::{Request, fineness, peak_bytes, prefers_dense};
