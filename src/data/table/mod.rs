//! What a table means, whether it comes from a file or is a DataFrame in memory.
//!
//! - [`headings`]: the usual names of columns.
//! - [`edge_columns`]: which columns of an edge list hold the source, the target and the weight.
//! - [`matrix`]: whether a table that is about square is an adjacency matrix or an edge list.
//! - [`node_column`]: which column of a table of values names the nodes.
//! - [`name_order`]: the order of an edge list's nodes.
//!
//! A file's reader has to guess where the header ends and the values start. A DataFrame says so itself, and
//! `data_frame` applies these rules with that knowledge.

#[cfg(feature = "python")]
pub(crate) mod data_frame;
pub(crate) mod edge_columns;
pub(crate) mod headings;
pub(crate) mod matrix;
pub(crate) mod name_order;
pub(crate) mod node_column;
