//! Sparse matrices in compressed rows (CSR), and the orders in which their rows can be put.
//!
//! There is one such type, [`Csr`]: a [`Pattern`] with values. The public [`SparseMatrix`] is a `Csr` that is known
//! to be square and to have its columns in order. Products with them are in `recurrence`.

mod breadth_first;
mod csr;
mod matrix;
pub(crate) mod order;
mod pattern;

pub(crate) use breadth_first::BreadthFirst;
pub(crate) use csr::{Csr, add_up_repeats};
pub use matrix::SparseMatrix;
pub(crate) use pattern::Pattern;
