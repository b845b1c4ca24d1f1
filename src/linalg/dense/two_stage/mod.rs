//! The reduction to tridiagonal form in two stages, for eigenvalues alone: to a narrow band, and then by chasing bulges.
//!
//! The first stage runs at the speed of matrix products, where the reduction in one stage waits for memory, and it has
//! less to do if the matrix is banded already. The reflections are not kept. Applying those of the second stage to
//! eigenvectors would cost another 2n³ operations.

mod band;
mod chase;

pub(super) use band::Band;
pub(super) use chase::tridiagonalize;

/// The bandwidth between the two stages. A wider band makes the first stage's matrix products more efficient, but the
/// second stage costs 6n²·`NARROW` operations. At 32, the two square blocks of one of its steps take 16 KiB in `f64`,
/// and stay in the nearest cache.
pub(in crate::linalg::dense) const NARROW: usize = 32;
