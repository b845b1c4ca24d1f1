//! Householder reflections, and the reduction to tridiagonal form in one stage that is made of them.
//!
//! - `reflect` makes one reflection, and groups several into a block that is applied by matrix products.
//! - `hermitian` stores the matrix that is being reduced, and multiplies it by a vector.
//! - `reduce` brings that matrix to tridiagonal form.
//! - `unitary` keeps the reduction's reflections, and applies their product to eigenvectors afterwards.

mod hermitian;
mod reduce;
mod reflect;
mod unitary;

pub(super) use hermitian::Hermitian;
pub(super) use reduce::Reduction;
pub(super) use reflect::{BlockReflector, Reflector, make_reflector};
