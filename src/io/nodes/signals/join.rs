//! Gives each node its row of a table, by name or else by order, and words the errors for a file.

use super::frame::Frame;
use super::{MISSING_VALUE_REMEDY, SIGNAL_HEADER, TRANSPOSE};
use crate::data::join::Join;
use crate::error::{Error, Result, counted, listed, quoted};
use crate::note::Note;
use crate::option::{NODE_COLUMN, NODES};

/// For each node its row of the frame, whose values start at `first_row`.
pub(super) fn row_of_node(
    frame: &Frame<'_>,
    first_row: usize,
    node_column: Option<usize>,
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>> {
    let Some(node_column) = node_column else {
        return by_order(frame, first_row, "there is no column of nodes", notes);
    };
    let join = frame.join(first_row, node_column);
    // The nodes of a bare matrix are only positions, which a table may call by any names.
    if frame.nodes.is_anonymous() && join.named_nodes == 0 {
        return by_order(frame, first_row, "the names match no node of the matrix", notes);
    }
    check(frame, &join, first_row, node_column)?;
    if !join.unknown_rows.is_empty() {
        let skipped = counted(join.unknown_rows.len(), "node");
        notes.push(frame.source().remark(format!("skipped {skipped} outside the graph")));
    }
    Ok(join.row_of_node.into_iter().flatten().map(|row| first_row + row).collect())
}

/// Fails if a node has two rows or none, or if a row names no node and may not be skipped.
fn check(frame: &Frame<'_>, join: &Join, first_row: usize, node_column: usize) -> Result<()> {
    let name_in = |row: usize| frame.text(first_row + row, node_column);
    if let Some(&row) = join.repeated_rows.first() {
        let message = format!("node {} is repeated; keep one row for it", quoted(&name_in(row)));
        return Err(frame.error(first_row + row, message));
    }
    let absent = listed(join.absent_nodes().map(|node| frame.nodes.name(node)));
    if !frame.options.skip_unknown_nodes
        && let Some(&row) = join.unknown_rows.first()
    {
        let unknown = listed(join.unknown_rows.iter().map(|&row| name_in(row)));
        let mut message = format!("the graph has no node {unknown}");
        if !absent.is_empty() {
            message += &format!(", and there is no row for {absent}");
        }
        message += &if has_nodes_across(frame) {
            format!("; the nodes run the other way, so switch {TRANSPOSE}")
        } else {
            format!("; spell names as the graph does, or add isolated nodes with {NODES}")
        };
        return Err(frame.error(first_row + row, message));
    }
    if !absent.is_empty() {
        let message = format!("there is no row for node {absent}; every node needs a value");
        return Err(Error::input(&frame.source().path, message));
    }
    Ok(())
}

/// Whether most of the frame's first row names nodes, as it does if the table lies the other way.
fn has_nodes_across(frame: &Frame<'_>) -> bool {
    let across =
        Join::new((1..frame.width()).map(|column| frame.node(0, column, column - 1)), frame.nodes.len());
    2 * across.named_nodes > frame.nodes.len()
}

/// Takes the rows in the order of the nodes. The `reason` says why names cannot be used.
fn by_order(frame: &Frame<'_>, first_row: usize, reason: &str, notes: &mut Vec<Note>) -> Result<Vec<usize>> {
    let rows = frame.height() - first_row;
    let n = frame.nodes.len();
    if rows == n {
        notes.push(frame.source().remark(format!("{reason}, so values follow the graph's node order")));
        return Ok((first_row..frame.height()).collect());
    }
    if let Some(of_vertices) = frame.nodes.rows_of_vertices(rows) {
        notes.push(
            frame.source().remark(format!("{reason}, so values follow the order of the mesh's vertices")),
        );
        return Ok(of_vertices.into_iter().map(|row| first_row + row).collect());
    }
    if rows < n && !frame.options.transpose {
        refuse_empty_rows(frame)?;
    }
    let remedy = if frame.width() == n || frame.width() == n + 1 {
        format!("if the table lies the other way, switch {TRANSPOSE}")
    } else if rows == n + 1 && first_row == 0 && !frame.options.transpose {
        format!("if the first row is a header, give {SIGNAL_HEADER}")
    } else {
        format!("name the column of nodes with {NODE_COLUMN}, or give a value for each node")
    };
    let message =
        format!("{reason}, and there are values for {rows} nodes where the graph has {n}; {remedy}");
    Err(Error::input(&frame.source().path, message))
}

/// Fails at the first empty line inside the table. Reading passes over those, but where rows are too few, one is
/// likely a missing value.
fn refuse_empty_rows(frame: &Frame<'_>) -> Result<()> {
    let layout = frame.grid.layout;
    let mut rows = layout.rows(layout.sample[0].end);
    while let Some(row) = rows.next_row()? {
        if row.follows_empty_row {
            let message = format!("the row is empty, so a value is missing; {MISSING_VALUE_REMEDY}");
            return Err(frame.source().error(row.start - 1, message));
        }
    }
    Ok(())
}
