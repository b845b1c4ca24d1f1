//! A graph whose entries are in memory already, by the rules of one from a file.

use std::path::Path;

use super::entries::Entries;
use crate::error::{Error, Result, quoted};
use crate::graph::{Graph, Nodes};
use crate::io::GraphOptions;
use crate::note::Noted;

/// The entries are edges with or without direction or, if `directed` is `None`, those of a matrix.
pub(crate) fn from_entries(
    nodes: Nodes,
    given: impl ExactSizeIterator<Item = (usize, usize, f64)>,
    directed: Option<bool>,
    options: &GraphOptions,
) -> Result<Noted<Graph>> {
    let (mut entries, mut notes) = (Entries::with_capacity(given.len(), false), Vec::new());
    for (i, j, weight) in given {
        if i.max(j) >= nodes.len() {
            let (index, n) = (i.max(j) as isize, nodes.len());
            return Err(Error::Invalid(format!("an edge has the index {index}, and there are {n} nodes")));
        } else if !weight.is_finite() {
            let [source, target] = [i, j].map(|node| quoted(nodes.name(node)));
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
    Ok(Noted { value: draft.finish(Path::new("the graph"), options, &mut notes)?.into_graph(), notes })
}
