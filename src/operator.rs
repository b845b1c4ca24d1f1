//! The engines on your own matrix.
//!
//! Anything that implements [`LinearOperator`] can be used: a [`SparseMatrix`](crate::SparseMatrix) made
//! [`from_csr`](crate::SparseMatrix::from_csr), a closure in an [`FnOperator`], or a type of your own.
//!
//! | To get | Call |
//! |---|---|
//! | g(M)x | [`Response::prepare_operator`](crate::Response::prepare_operator) |
//! | The lowest eigenpairs | [`lowest`] |
//! | Those of Ax = λMx, with a mass matrix | [`lowest_generalized`] |
//! | A histogram of all eigenvalues | [`Density::of_operator`](crate::Density::of_operator) |
//! | M⁻¹b | [`solve`] |
//!
//! Each first tests on random vectors that the operator is symmetric, and those that rely on its bound test that too.
//!
//! ```
#![doc = include_str!("../docs/examples/own_operator.rs")]
//! ```

pub use crate::linalg::Block;
pub use crate::linalg::lowest::{
    LowestOptions, LowestPairs, lowest, lowest_generalized, lowest_generalized_with, lowest_with,
};
pub use crate::linalg::operator::{FnOperator, LinearOperator};
pub use crate::linalg::recurrence::{Recurrence, Step};
pub use crate::linalg::solve::{Solution, SolveOptions, solve, solve_with};
