//! Kernels on *panels*: blocks whose few columns are a constant N, so that one row is one or two vector registers.
//!
//! A tall matrix is a list of panels. It can then grow and shrink without copying, and every pass over it is sequential.
//! Sums are taken over fixed runs of rows and added in order, so no result depends on the number of threads.

mod kernels;
mod products;
mod rows;

pub(crate) use products::{inner, transform};
pub(crate) use rows::{RowProducts, column_dots, for_each_row, sum_over_rows};

/// The columns of a full panel. In `f64`, one row fills a cache line.
pub(crate) const WIDE: usize = 8;
