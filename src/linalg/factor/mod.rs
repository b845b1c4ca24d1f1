//! Sparse factors B = LDLᴴ of a Hermitian matrix, with a unit lower triangle L and a diagonal D.
//!
//! | File | Its step |
//! |---|---|
//! | `survey` | Guess from one breadth-first search whether the factor will be small |
//! | `order` | Put trees and chains first, and the rest in an order of minimum degree |
//! | `symbolic` | Find where L has entries, so that its size and cost are known before it is computed |
//! | `numeric`, `front` | Compute it by the multifrontal method (Duff and Reid 1983) |
//! | `substitute` | Solve with it, a panel of right-hand sides at a time |
//! | `resistances` | Read the effective resistances of all edges off the factor of a Laplacian |
//!
//! On a planar graph L has O(n log n) entries and costs O(n^1.5). Threads take separate subtrees of the elimination tree.

mod front;
mod numeric;
mod order;
mod resistances;
mod substitute;
mod survey;
mod symbolic;

pub(crate) use front::Diagonal;
pub(crate) use numeric::{Factor, Sum};
pub(crate) use survey::Survey;
pub(crate) use symbolic::FactorPattern;
