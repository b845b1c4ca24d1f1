//! The lowest pairs of a real *pencil*, Ax = λMx, by methods that need an inverse of A. M is often the identity.
//!
//! | File | Its part |
//! |---|---|
//! | `matrices` | A and M with their rows in one order, and orthonormal vectors in the inner product xᵀMy |
//! | `locked` | The pairs that have been found and checked |
//! | `lanczos` | One run of block Lanczos on (A − σM)⁻¹M, which finds the eigenvalues nearest σ |
//! | `shift_invert` | Such runs from the bottom of the spectrum, and then slice by slice |
//! | `lobpcg`, `start` | The same pairs where there is only a rough inverse, from multigrid |
//!
//! All vectors stay in that one order, as panels, from the start to the answer.

mod lanczos;
mod lobpcg;
mod locked;
mod matrices;
mod shift_invert;
mod start;

pub(super) use lobpcg::{by_lobpcg, vectors_for_lobpcg};
pub(super) use matrices::Pencil;
pub(super) use shift_invert::{by_shift_invert, vectors_for_shift_invert};
