//! Householder reflections, and the reduction to tridiagonal form in one stage that is made of them.

mod hermitian;
mod reduce;
mod reflect;
mod unitary;

pub(super) use hermitian::Hermitian;
pub(super) use reduce::Reduction;
pub(super) use reflect::{BlockReflector, Reflector, make_reflector};
pub(super) use unitary::Unitary;
