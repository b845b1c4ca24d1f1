//! The second engine: three-term recurrences such as Chebyshev's, Tₖ₊₁x = 2X·Tₖx − Tₖ₋₁x.
//!
//! A [`Recurrence`] is a list of passes over two blocks. Each pass is one [`Step`], which overwrites the term before
//! last with the next one. Any operator can run it step by step. A [`ScaledCsr`] has faster ways:
//!
//! | File | Its part |
//! |---|---|
//! | `kernel` | One step on a tile of rows, with the sums held in registers |
//! | `gather` | The unchecked reads of the neighbours' signals |
//! | `stencil_runs` | One step on a grid |
//! | `blocking` | One signal on a large graph without locality |
//! | `tiling` | Several passes on one trip through memory |
//!
//! No value depends on which of them runs, or on the number of threads.

mod blocking;
mod gather;
mod kernel;
mod passes;
mod products;
mod scaled;
mod stencil_runs;
#[cfg(test)]
mod tests;
mod tiling;

pub(crate) use kernel::RowFactors;
pub(crate) use passes::{Affine, Progress, Visitor, no_visitors, visitor};
pub use passes::{Recurrence, Step};
pub(crate) use scaled::ScaledCsr;

/// The most signals that go through the recurrence together. In `f64` they are two cache lines for each node, and
/// their sums still fit the vector registers.
pub(crate) const PANEL: usize = 16;
