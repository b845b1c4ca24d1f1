//! The options that all readers of graphs share.

use std::path::PathBuf;

use super::format::GraphFormat;
use crate::graph::{Merge, SelfLoops};
use crate::resources::Resources;

/// How to read a graph. What is `None` is told from the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GraphOptions {
    /// The file's format.
    pub format: Option<GraphFormat>,
    /// Whether the first row is a header.
    pub header: Option<bool>,
    /// The column of sources, by its name or its number from 1.
    pub source_column: Option<String>,
    /// The column of targets.
    pub target_column: Option<String>,
    /// The column of weights, or the edges' attribute that holds them.
    pub weight_column: Option<String>,
    /// An edge list's column of types.
    pub relation_column: Option<String>,
    /// An edge list's column of times. The data set's task is then to tell the edges' signs.
    pub time_column: Option<String>,
    /// The time that one snapshot spans.
    pub period: Option<f64>,
    /// Gives every edge the weight 1.
    pub unweighted: bool,
    /// Whether edges have a direction.
    pub directed: Option<bool>,
    /// How repeated edges are combined.
    pub merge: Merge,
    /// How self-loops count.
    pub self_loops: SelfLoops,
    /// A file whose first column orders the nodes and adds isolated ones.
    pub nodes: Option<PathBuf>,
    /// Keeps only the largest component.
    pub largest_component: bool,
    /// Keeps the apostrophe in front of a name that looks like a formula.
    pub raw_names: bool,
    /// The memory limit, which a file must not declare or unpack to more than.
    pub resources: Resources,
}
