//! The recurrence for a framework that learns: on the caller's own row-major arrays, with any square matrix M.
//!
//! | Operation | Result | Its gradient for the signals |
//! |---|---|---|
//! | `product` | MX | `product` with Mᵀ |
//! | `sweep` | Σₖ TₖX·diag(cₖ), and the moments ⟨Z, TₖX⟩ of each column | `sweep` with Mᵀ, whose moments are the gradient for c |
//! | `terms` | Each TₖX | `combine` with Mᵀ |
//! | `combine` | Σₖ TₖZₖ | `terms` with Mᵀ |
//!
//! Tₖ stands for Tₖ(M). The four are closed under differentiation, and none keeps a term for the way back.
//!
//! The columns are taken a *panel* at a time, in blocks that are reused as *spares*. A *pass* makes the panel's next term, one
//! *tile* of rows after another, and each tile's *visitor* uses the new rows while they are in the cache.

mod matrix;
mod stack;
mod sweep;

pub(crate) use matrix::{Operand, TwoWayMatrix};
pub(crate) use sweep::Sweep;
