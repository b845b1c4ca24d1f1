//! The files that hold one graph, with a module for each format. Edge lists are beside this folder.
//!
//! [`read()`] and [`write()`] choose among the formats. Those that call their nodes by name share the [`collector`].

mod adjacency_list;
mod arrays;
mod collector;
mod gml;
pub(in crate::io) mod matrix_market;
mod metis;
pub(in crate::io) mod node_link;
mod pajek;
mod read;
pub(super) mod sif;
mod table;
mod write;
mod xml;

pub(in crate::io) use arrays::read_dense;
pub use matrix_market::write_matrix_market;
pub(super) use read::long_edge_list;
pub(in crate::io) use read::read;
pub(super) use write::{check, holds_attributes, omissions, write};

use crate::graph::Graph;

/// The deepest that XML's elements or GML's lists may be nested. A judgement, far above what a graph needs.
const MOST_NESTING: usize = 100;

/// Whether a text is a whole number that an `f64` would round, as it would a long identifier.
fn is_long_integer(text: &str) -> bool {
    const LARGEST_EXACT: u64 = 1 << f64::MANTISSA_DIGITS;
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let is_integer = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_integer && !digits.parse::<u64>().is_ok_and(|number| number <= LARGEST_EXACT)
}

/// Whether some edge's weight is not 1.
fn has_weights(graph: &Graph) -> bool {
    graph.edges().any(|(_, _, weight)| weight != 1.0)
}
