//! A graph whose entries are in memory already, by the rules of one from a file.

use std::path::Path;

use super::entries::Entries;
use crate::error::{Error, Result, quoted};
use crate::graph::{Graph, Nodes};
use crate::io::GraphOptions;
use crate::note::Noted;

/// Builds a graph from rows, columns and weights. They are edges with or without direction or, if `directed` is
/// `None`, the entries of a matrix, which is directed unless it is symmetric.
pub(crate) fn from_entries(
    nodes: Nodes,
    given: impl ExactSizeIterator<Item = (usize, usize, f64)>,
    directed: Option<bool>,
    options: &GraphOptions,
) -> Result<Noted<Graph>> {
    let mut entries = Entries::with_capacity(given.len(), false);
    for (i, j, weight) in given {
        if i.max(j) >= nodes.len() {
            // A negative index has wrapped round to a huge one, and is shown as it was given.
            let index = i.max(j) as isize;
            let n = nodes.len();
            return Err(Error::Invalid(format!("an edge has the index {index}, and there are {n} nodes")));
        }
        if !weight.is_finite() {
            let source = quoted(nodes.name(i));
            let target = quoted(nodes.name(j));
            return Err(Error::Invalid(format!(
                "the edge from {source} to {target} has the weight {weight}"
            )));
        }
        entries.push([i as u32, j as u32], weight);
    }
    let draft = match directed {
        Some(directed) => entries.into_edges(nodes, directed, options),
        None => entries.into_draft(nodes, options),
    };
    let mut notes = Vec::new();
    // Messages call it "the graph" where they would name a file.
    let graph = draft.finish(Path::new("the graph"), options, &mut notes)?.into_graph();
    Ok(Noted { value: graph, notes })
}
