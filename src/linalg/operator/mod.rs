//! The seam under the engines: all that they need to know of a matrix.

mod checks;
mod closure;
mod linear;
pub(crate) mod series;

pub(crate) use checks::{check_bound, check_hermitian};
pub use closure::FnOperator;
pub use linear::LinearOperator;
pub(crate) use linear::{Bounded, apply_operator};
