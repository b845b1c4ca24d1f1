//! A file whose first column gives the order of a graph's nodes, and may add isolated ones.

use std::path::Path;

use foldhash::HashSet;

use crate::error::{Error, Result, counted, listed, quoted};
use crate::graph::{Graph, Nodes};
use crate::io::text::formula::unguard;
use crate::io::text::{Row, Separator, Source, TableLayout, folded, is_text};
use crate::note::Note;

const HEADERS: [&str; 7] = ["node", "nodes", "nodeid", "id", "name", "vertex", "label"];

/// The graph with its nodes in the order of the file at `path`, and each one's former place.
pub(in crate::io) fn apply(
    graph: &Graph,
    path: &Path,
    raw_names: bool,
    notes: &mut Vec<Note>,
) -> Result<(Graph, Vec<Option<usize>>)> {
    let (source, known) = (Source::open(path)?, graph.nodes());
    let is_node = |cell: &str| known.position(unguard(cell, raw_names)).is_some();
    // In a bare list of names, "New York" is one name.
    let whole_lines = source.text.split(['\n', '\r']).take(100).any(|line| is_node(line.trim()));
    let separator = if whole_lines { Separator::Byte(0) } else { TableLayout::separator(&source) };
    let is_header = |row: &Row<'_>| HEADERS.contains(&folded(row.cell(0)).as_str()) && !is_node(row.cell(0));
    let layout = TableLayout::find(&source, separator, is_header, |_, row| Ok(is_node(row.cell(0))), notes)?;

    let first = &layout.sample[0];
    let column = if first.cell(0).is_empty() { 1 } else { 0 };
    let above_numbers =
        is_text(first.cell(0)) && known.iter().all(|name| !is_text(name)) && !known.is_anonymous();
    let mut rows =
        layout.rows(if is_header(first) || above_numbers || column == 1 { first.end } else { first.start });
    let (mut names, mut seen) = (Vec::new(), HashSet::default());
    while let Some(row) = rows.next_row()? {
        let name = unguard(row.cell(column), raw_names);
        if name.is_empty() || !seen.insert(name.to_owned()) {
            return Err(source.error(
                row.start,
                format!("the name {} is empty or listed twice; list each node once", quoted(name)),
            ));
        }
        names.push(name.to_owned());
    }

    let mut former: Vec<Option<usize>> =
        names.iter().enumerate().map(|(i, name)| known.position_near(name, i)).collect();
    if known.is_anonymous() && names.len() == known.len() && former.iter().all(Option::is_none) {
        notes.push(source.remark("these names are given to the matrix's rows, in order"));
        former = (0..names.len()).map(Some).collect();
    } else if former.iter().flatten().count() < known.len() {
        let absent = listed(known.iter().filter(|name| !seen.contains(*name)));
        return Err(Error::input(
            path,
            format!("the list lacks the graph's nodes {absent}; add them to its first column"),
        ));
    } else if names.len() > known.len() {
        let new = listed(names.iter().zip(&former).filter(|(_, old)| old.is_none()).map(|(name, _)| name));
        notes.push(
            source.remark(format!("added {}: {new}", counted(names.len() - known.len(), "isolated node"))),
        );
    }
    Ok((graph.rearranged(Nodes::from_distinct(names), &former), former))
}
