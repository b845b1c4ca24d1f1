//! Matrices, kernels and solvers. Nothing here knows about graphs.
//!
//! Each room uses only those above it in this list:
//!
//! | Room | Its job |
//! |---|---|
//! | `sparse` | The one CSR type, and the orders of its rows |
//! | `recurrence` | Products with it, and many of them in a row |
//! | `operator` | The trait that stands for any matrix, and Chebyshev series of one |
//! | `learning` | The same on a framework's own arrays, with what its gradients need |
//! | `panel` | Kernels on blocks of a few columns |
//! | `factor` | Sparse LDLᴴ factors |
//! | `multigrid` | An approximate inverse in linear time |
//! | `solve` | Linear systems, by either of those or by plain conjugate gradients |
//! | `dense` | All eigenpairs, in O(n³) |
//! | `lowest` | The lowest eigenpairs of an operator |

mod block;
mod buffer;
mod chunks;
pub(crate) mod dense;
pub(crate) mod factor;
mod finite;
#[cfg(feature = "python")]
pub(crate) mod learning;
pub(crate) mod lowest;
mod multigrid;
pub(crate) mod operator;
mod orthogonalize;
mod pages;
mod panel;
mod parts;
mod precompiled;
mod precondition;
mod prefetch;
mod products;
mod real;
pub(crate) mod recurrence;
mod scalar;
mod simd;
pub(crate) mod solve;
pub(crate) mod sparse;
mod strips;

pub use block::Block;
pub(crate) use block::CACHE_LINE;
pub(crate) use buffer::Buffer;
pub(crate) use finite::{check_signals, finite};
pub(crate) use orthogonalize::inner;
pub(crate) use pages::{reserved, reuse_freed_pages, sparse_zeros, tabulate, zeroed, zeros};
pub(crate) use parts::{Parts, TILE_ROWS, tiles};
pub(crate) use precompiled::Precompiled;
pub(crate) use products::{power_of_two, product, rotate_by_factor, scale_rows, threads_for};
pub(crate) use real::{Real, dot, in_tiles, multiply, sum_tiles, update_and_sum_tiles};
pub use scalar::{Element, Scalar};
#[cfg(test)]
use simd::FORCED;
use simd::arch;
pub(crate) use simd::vectorized;
pub(crate) use sparse::Csr;
pub use sparse::SparseMatrix;
pub(crate) use strips::Strips;
