//! Linear systems with a positive definite matrix: by conjugate gradients on any operator, and faster for a `network`'s.

pub(crate) mod conjugate_gradients;
pub(crate) mod elimination;
pub(crate) mod network;
pub(crate) mod simultaneous;
pub(crate) mod small;
mod system;

pub use system::{Solution, SolveOptions, solve, solve_with};
