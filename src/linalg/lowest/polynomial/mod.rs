//! The lowest eigenpairs of any Hermitian operator B ≥ 0, real or complex, from its products alone.
//!
//! The method is Chebyshev-filtered subspace iteration (Zhou, Saad, Tiago and Chelikowsky 2006):
//!
//! 1. Start from a block of vectors that is wider than k. It then has room for the whole multiplicity of a repeated
//!    eigenvalue, which methods that start from one vector or a narrow block have not. The vectors are random, or come
//!    from `block_lanczos`, in which case they are as a rule right already.
//! 2. Choose a polynomial that favours the low end of the spectrum (`schedule`). It is in B at first. If the gaps turn
//!    out so small that a Cholesky factor is cheaper, it is in (B + σI)⁻¹ from then on.
//! 3. Multiply the vectors that have not converged by it (`filter`, `mixed_precision`).
//! 4. Take the best vectors in the block's span, by Rayleigh–Ritz (`subspace`).
//! 5. Go back to 2 until k have converged, and the next is known not to share the last one's eigenvalue (`iteration`).
//!
//! If that costs too large a share of what all pairs would, the dense solver takes over (`direct`).

mod block_lanczos;
mod counter;
mod direct;
mod filter;
mod iteration;
mod mixed_precision;
mod schedule;
mod subspace;

pub(super) use counter::EigenvalueCounter;
pub(super) use iteration::solve;
pub(super) use subspace::{column_norms, subtract_scaled_columns};
