//! The options that all readers of graphs share.

use std::path::PathBuf;

use super::format::GraphFormat;
use crate::graph::{Merge, SelfLoops};
use crate::io::MeshFormat;
use crate::resources::Resources;

/// How to read a graph. What is `None` is told from the file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GraphOptions {
    /// The file's format.
    pub format: Option<GraphFormat>,
    /// Its format if it holds a mesh, in place of `format`.
    pub mesh_format: Option<MeshFormat>,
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
    /// How repeated edges are combined. The mean, being the default, gives way to a format's own rule, such as
    /// Matrix Market's sum, unless [`merge_is_chosen`](Self::merge_is_chosen) is set.
    pub merge: Merge,
    /// Holds to `merge` in every format, even if it is the mean.
    pub merge_is_chosen: bool,
    /// How self-loops count.
    pub self_loops: SelfLoops,
    /// A file whose first column orders the nodes and adds isolated ones.
    pub nodes: Option<PathBuf>,
    /// Keeps only the largest component.
    pub largest_component: bool,
    /// Keeps the apostrophe in front of a name that looks like a formula.
    pub raw_names: bool,
    /// The memory limit, for the files and all that is made of them.
    pub resources: Resources,
}

impl GraphOptions {
    /// Whether a format's own rule for repeated edges holds.
    pub(in crate::io) fn leaves_merging_to_format(&self) -> bool {
        self.merge == Merge::default() && !self.merge_is_chosen
    }

    /// Whether repeated edges are added up in a format that prescribes it.
    pub(super) fn allows_adding_repeats(&self) -> bool {
        self.leaves_merging_to_format() && !self.unweighted
    }

    /// Whether a column is named, which only makes sense for an edge list.
    pub(in crate::io) fn chooses_a_column(&self) -> bool {
        let columns = [
            &self.source_column,
            &self.target_column,
            &self.weight_column,
            &self.relation_column,
            &self.time_column,
        ];
        columns.iter().any(|column| column.is_some())
    }
}
