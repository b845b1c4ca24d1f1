//! Which row of a table belongs to which node.

use super::MISSING;
use super::frame::Frame;
use crate::error::{Error, Result, counted, listed, quoted};
use crate::note::Note;

/// For each node its row, by the names in column `key` or else by order. Rows start at `top`.
pub(super) fn rows(
    frame: &Frame<'_>,
    top: usize,
    key: Option<usize>,
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>> {
    let Some(key) = key else { return by_order(frame, top, "there is no column of nodes", notes) };
    let named: Vec<Option<usize>> =
        (top..frame.height()).map(|row| frame.node(row, key, row - top)).collect();
    if frame.nodes.is_anonymous() && named.iter().all(Option::is_none) {
        return by_order(frame, top, "the names match no node of the matrix", notes);
    }
    let mut rows = vec![None; frame.nodes.len()];
    for (row, &node) in (top..).zip(&named) {
        if node.is_some_and(|node| rows[node].replace(row).is_some()) {
            return Err(frame.error(
                row,
                format!("node {} is repeated; keep one row for it", quoted(&frame.text(row, key))),
            ));
        }
    }
    let unknown = || (top..).zip(&named).filter(|(_, node)| node.is_none()).map(|(row, _)| row);
    let absent = listed(frame.nodes.iter().zip(&rows).filter(|(_, row)| row.is_none()).map(|(name, _)| name));
    let source = frame.grid.layout.source;
    match unknown().next() {
        Some(_) if frame.options.skip_unknown_nodes => {
            notes.push(
                source.remark(format!("skipped {} outside the graph", counted(unknown().count(), "node"))),
            );
        }
        Some(first) => {
            let names = listed(unknown().map(|row| frame.text(row, key)));
            let also =
                if absent.is_empty() { String::new() } else { format!(", and there is no row for {absent}") };
            return Err(frame.error(first, format!(
                "the graph has no node {names}{also}; spell names as the graph does, or add isolated nodes with --nodes"
            )));
        }
        None => {}
    }
    let complete = rows.into_iter().collect::<Option<_>>();
    complete.ok_or_else(|| {
        Error::input(&source.path, format!("there is no row for node {absent}; every node needs a value"))
    })
}

fn by_order(frame: &Frame<'_>, top: usize, reason: &str, notes: &mut Vec<Note>) -> Result<Vec<usize>> {
    let (count, n, source) = (frame.height() - top, frame.nodes.len(), frame.grid.layout.source);
    if count == n {
        notes.push(source.remark(format!("{reason}, so values follow the graph's node order")));
        return Ok((top..top + n).collect());
    }
    let mut rows = frame.grid.layout.rows(frame.grid.layout.sample[0].end);
    while let Some(row) = rows.next_row()?.filter(|_| count < n && !frame.options.transpose) {
        if row.follows_empty_row {
            return Err(
                source.error(row.start - 1, format!("the row is empty, so a value is missing; {MISSING}"))
            );
        }
    }
    let remedy = if (n..=n + 1).contains(&frame.width()) {
        "if the table lies the other way, switch --transpose"
    } else if count == n + 1 && top == 0 && !frame.options.transpose {
        "if the first row is a header, give --signal-header"
    } else {
        "name the column of nodes with --node-column, or give a value for each node"
    };
    Err(Error::input(
        &source.path,
        format!("{reason}, and there are values for {count} nodes where the graph has {n}; {remedy}"),
    ))
}
