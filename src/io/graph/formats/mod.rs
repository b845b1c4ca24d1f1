//! The files that hold one graph, with a module for each format. Edge lists are beside this folder.
//!
//! [`read()`] and [`write()`] choose among the formats. Those that call their nodes by name share the [`collector`].

mod adjacency_list;
mod arrays;
mod collector;
mod gml;
mod matrix_market;
mod metis;
pub(in crate::io) mod node_link;
mod pajek;
mod read;
mod table;
mod write;
mod xml;

pub(in crate::io) use arrays::read_dense;
pub use matrix_market::write_matrix_market;
pub(in crate::io) use read::read;
pub(super) use write::{check, omissions, write};

use crate::graph::Graph;

/// The deepest that XML's elements or GML's lists may be nested. A judgement, far above what a graph needs.
const MOST_NESTING: usize = 100;

/// Whether some edge's weight is not 1.
fn has_weights(graph: &Graph) -> bool {
    graph.edges().any(|(_, _, weight)| weight != 1.0)
}
