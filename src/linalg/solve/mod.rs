//! Linear systems with a positive definite matrix: directly by a sparse factor, or by iteration on any operator.

pub(crate) mod cholesky;
pub(crate) mod conjugate_gradients;
pub(crate) mod elimination;
pub(crate) mod simultaneous;
pub(crate) mod small;
mod system;

pub use system::{Solution, SolveOptions, solve, solve_with};
